//! Backups of files that are deleted meanwhile, lost or damaged.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use super::{delete, pdf, stored};
use crate::support::*;

fn original(site: &Site, file: &Value) -> PathBuf {
    site.database.folder.path().join("media").join(text(&file["url"]).rsplit('/').nth(1).unwrap()).join("original")
}

fn restored(backup: PathBuf) -> Site {
    let database = Database::new();
    succeeds(perene(&database).arg("restore").arg(backup).output().unwrap());
    Site::on(database.into(), Default::default(), &[])
}

#[test]
fn files_that_are_deleted_during_a_backup_are_in_it_whole_or_as_deleted() {
    let (site, done) = (Site::new(), AtomicBool::new(false));
    let files: Vec<_> =
        (0..40).map(|_| pdf(300_000)).map(|bytes| (stored(&site.admin, "a.pdf", &bytes), bytes)).collect();
    let has_begun = || {
        let mut entries = fs::read_dir(&site.database.folder).unwrap().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".perene-backup-"))
    };
    thread::scope(|scope| {
        let _done = Raise(&done);
        scope.spawn(|| {
            while !has_begun() && !done.load(Ordering::Relaxed) {
                thread::yield_now();
            }
            files.iter().rev().for_each(|(file, _)| assert_eq!(delete(&site.admin, file), "ok"));
        });
        succeeds(site.command(&["backup", "b"]));
    });
    let copy = restored(site.database.folder.path().join("b"));
    for (file, bytes) in &files {
        let reply = copy.anyone.fetch(&file["url"]);
        assert!(reply.status == 410 || reply.bytes == *bytes, "{}", reply.status);
    }
}

#[test]
fn a_lost_or_damaged_original_is_named_replaces_no_good_backup_and_is_mended_by_an_upload() {
    let site = Site::new();
    let at = |name| site.database.folder.path().join(name);
    let files = ["sound.pdf", "lost.pdf", "cut.pdf", "changed.pdf"].map(|name| {
        let bytes = pdf(5000);
        (stored(&site.admin, name, &bytes), bytes)
    });
    succeeds(site.command(&["backup", "b"]));
    let good = fs::read(at("b")).unwrap();
    fs::remove_file(original(&site, &files[1].0)).unwrap();
    fs::write(original(&site, &files[2].0), &files[2].1[..1000]).unwrap();
    fs::write(original(&site, &files[3].0), pdf(5000)).unwrap();

    for _ in 0..2 {
        let said = fails(site.command(&["backup", "b"]));
        assert_eq!(
            ["sound", "lost", "cut", "changed"].map(|name| said.contains(&format!("{name}.pdf"))),
            [false, true, true, true]
        );
        assert!(fs::read(at("b")).unwrap() == good);
    }
    let copy = restored(at("b.incomplete"));
    assert_eq!(
        files.each_ref().map(|(file, bytes)| copy.anyone.fetch(&file["url"]).bytes == *bytes),
        [true, false, false, false]
    );

    for site in [&site, &copy] {
        for (file, bytes) in &files {
            assert_eq!(site.admin.upload("again.pdf", bytes).json()["id"], file["id"]);
            assert!(site.anyone.fetch(&file["url"]).bytes == *bytes);
        }
        succeeds(site.command(&["backup", "b"]));
    }
}
