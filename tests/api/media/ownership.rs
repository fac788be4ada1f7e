//! Two databases on one store.

use std::fs;

use super::{
    delete, png, stored,
    stores::{Store, on_both},
};
use crate::support::*;

on_both!(a_restored_database_erases_nothing_until_it_takes_over, a_restore_claims_an_empty_store);

/// A site with three pictures, and where its backup is.
fn backed_up(store: &Store) -> (Database, [Value; 3], std::path::PathBuf) {
    let database = Database::new();
    let server = store.serve(&database);
    let (files, backup) =
        ([1, 2, 3].map(|n| stored(&server.admin(), "a.png", &png(n))), database.folder.path().join("b"));
    succeeds(store.command(&database).arg("backup").arg(&backup).output().unwrap());
    drop(server);
    (database, files, backup)
}

fn a_restored_database_erases_nothing_until_it_takes_over(store: fn() -> Store) {
    let (store, trial) = (store(), Database::new());
    let (live, files, backup) = backed_up(&store);
    let restored = store.command(&trial).arg("restore").arg(&backup).output().unwrap();
    assert!(restored.status.success() && String::from_utf8_lossy(&restored.stderr).contains("erases none"));
    let (on_live, on_trial) = (store.serve(&live), store.serve(&trial));
    assert_eq!([&on_live, &on_trial].map(|server| server.log().contains("erases none")), [false, true]);

    stored(&on_trial.admin(), "new.png", &png(4));
    assert_eq!((delete(&on_trial.admin(), &files[0]), store.objects()), ("ok".into(), 4));
    assert_eq!([&on_live, &on_trial].map(|server| server.anyone.fetch(&files[0]["url"]).status), [200, 410]);
    succeeds(store.command(&live).arg("backup").arg(&backup).output().unwrap());

    succeeds(store.command(&trial).arg("take-over").output().unwrap());
    assert_eq!((delete(&on_live.admin(), &files[1]), store.objects()), ("ok".into(), 4));
    delete(&on_trial.admin(), &files[2]);
    assert_eq!(on_live.anyone.fetch(&files[2]["url"]).status, 503);
}

fn a_restore_claims_an_empty_store(store: fn() -> Store) {
    let (used, empty) = (store(), store());
    let (_live, files, backup) = backed_up(&used);
    for (store, flags) in [(&empty, &[][..]), (&used, &["--take-over"])] {
        let database = Database::new();
        succeeds(store.command(&database).arg("restore").arg(&backup).args(flags).output().unwrap());
        assert_eq!((delete(&store.serve(&database).admin(), &files[0]), store.objects()), ("ok".into(), 2));
    }
}

#[test]
fn a_copy_of_the_file_beside_it_owns_nothing_and_a_folder_that_moves_whole_still_does() {
    let database = Database::sqlite();
    let at = |name: &str| database.folder.path().join(name);
    let serve = |file: &str| {
        let url = format!("sqlite://{}", at(file).display());
        Process::run(&database, perene(&database).env_remove("PERENE_MEDIA_STORE").env("DATABASE_URL", url))
    };
    fs::create_dir(at("here")).unwrap();
    let mut server = serve("here/perene.db");
    let file = stored(&server.admin(), "a.png", &png(9));
    server.signal("TERM");
    server.wait();
    fs::copy(at("here/perene.db"), at("here/trial.db")).unwrap();
    assert_eq!(delete(&serve("here/trial.db").admin(), &file), "ok");

    fs::rename(at("here"), at("there")).unwrap();
    let moved = serve("there/perene.db");
    assert_eq!((moved.anyone.fetch(&file["url"]).status, delete(&moved.admin(), &file)), (200, "ok".into()));
    assert_eq!(fs::read_dir(at("there/media")).unwrap().count(), 1);
}
