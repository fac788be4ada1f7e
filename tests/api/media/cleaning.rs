//! Files that release 2d6c9bc stored with their metadata.

use std::{fs, path::Path};

use crate::{released::stored_by, support::*};

const PLACE: &str = "+48.8500+002.2900/";

/// The released site, with the key of its GIF.
fn released() -> (Database, String) {
    let database = stored_by(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/released/2d6c9bc"));
    let key = database.column("SELECT key FROM media WHERE name = 'map.gif'").remove(0);
    (database, key)
}

fn original(database: &Database, key: &str) -> Vec<u8> {
    fs::read(database.folder.path().join("media").join(key).join("original")).unwrap()
}

fn is_located(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).contains(PLACE)
}

fn served(server: &Process, key: &str) -> Vec<u8> {
    let reply = server.anyone.get(&format!("/media/{key}/map.gif"));
    assert!(reply.status == 200 && reply.bytes.starts_with(b"GIF8") && reply.bytes.ends_with(b";"), "{reply:?}");
    reply.bytes
}

#[test]
fn two_servers_clean_a_stored_file_once_and_it_stays_the_same_file() {
    let (database, key) = released();
    let located = original(&database, &key);
    assert!(is_located(&located));
    let servers = together(0..2, |_| Process::start(&database));
    assert!(together(0..8, |at| served(&servers[at % 2], &key)).iter().all(|bytes| !is_located(bytes)));
    eventually(|| database.column("SELECT key FROM media WHERE digest IS NOT NULL AND NOT is_cleaned").len(), 0);
    assert!(!is_located(&original(&database, &key)));
    assert_eq!(database.column("SELECT kind FROM events WHERE kind = 'media.cleaned'").len(), 1);
    assert!(text(&servers[0].admin().upload("again.gif", &located).json()["url"]).contains(&key));
    succeeds(perene(&database).args(["backup", "b"]).output().unwrap());
}

#[test]
fn a_trial_of_the_upgrade_serves_it_clean_and_leaves_the_live_sites_original_alone() {
    let ((live, key), trial) = (released(), Database::new());
    let (located, backup) = (original(&live, &key), live.folder.path().join("b"));
    let on_the_live_store = || {
        let mut command = perene(&trial);
        command.env("PERENE_MEDIA_STORE", live.folder.path().join("media"));
        command
    };
    succeeds(perene(&live).arg("backup").arg(&backup).output().unwrap());
    succeeds(on_the_live_store().arg("restore").arg(&backup).output().unwrap());
    let clean = served(&Process::run(&trial, &mut on_the_live_store()), &key);
    assert!(!is_located(&clean) && original(&live, &key) == located);

    // The trial takes over a store whose original the live site has cleaned meanwhile.
    assert_eq!(served(&Process::start(&live), &key), clean);
    succeeds(on_the_live_store().arg("take-over").output().unwrap());
    assert_eq!(served(&Process::run(&trial, &mut on_the_live_store()), &key), clean);
    succeeds(on_the_live_store().args(["backup", "b"]).output().unwrap());
}

#[test]
fn a_stored_file_that_is_cut_short_is_not_taken_for_clean_and_an_upload_mends_it() {
    let (database, key) = released();
    let located = original(&database, &key);
    fs::write(database.folder.path().join("media").join(&key).join("original"), &located[..20]).unwrap();
    let server = Process::start(&database);
    assert_eq!(server.anyone.get(&format!("/media/{key}/map.gif")).status, 503);
    assert!(text(&server.admin().upload("again.gif", &located).json()["url"]).contains(&key));
    assert!(!is_located(&served(&server, &key)));
    succeeds(perene(&database).args(["backup", "b"]).output().unwrap());
}
