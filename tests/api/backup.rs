use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use perene::Clock;

use crate::support::*;

/// Tables that are rebuilt, and so not backed up.
const DERIVED: &[&str] = &[
    "state",
    "seaql_migrations",
    "sqlite_",
    "search_index",
    "disk_probes",
    "filter_keys",
    "unindexed_articles",
    "click_writers",
    "submissions",
    "mails",
    "media_strays",
    "redirect_stems",
    "text_links",
    "unread_texts",
    "search_weights",
    "tag_terms",
    "derived_versions",
];

fn backup(database: &Database) -> PathBuf {
    let file = database.folder.path().join("backup.jsonl");
    succeeds(perene(database).arg("backup").arg(&file).output().unwrap());
    file
}

fn restore(database: &Database, file: &PathBuf) -> std::process::Output {
    perene(database).arg("restore").arg(file).output().unwrap()
}

#[test]
fn a_backup_goes_to_sqlite_and_back_unchanged_and_never_reuses_an_id() {
    let site = Site::with(&["--demo"]);
    let id = site.admin.live_with(json!({ "title": "Quotes \" and\u{2028}lines", "body": "a\r\n\\n\t😀" }));
    let deleted = site.admin.upsert(&id, "fr", json!({ "title": "Parti" })).unwrap()["id"].clone();
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "fr" }), "id").unwrap();
    site.admin.delete("1", Some(&id)).unwrap();
    let (original, token) = (backup(&site.database), site.admin.headers.clone());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&original).unwrap().permissions()) & 0o777, 0o600);

    let (sqlite, home) = (Database::sqlite(), Database::new());
    succeeds(restore(&sqlite, &original));
    succeeds(restore(&home, &backup(&sqlite)));
    assert_eq!(fs::read_to_string(backup(&home)).unwrap(), fs::read_to_string(&original).unwrap());
    let restored = Site::on(Arc::new(home), Clock::default(), &[]);
    let old_session = Client { headers: token, ..restored.anyone.clone() };
    assert_eq!(old_session.article(&id), site.admin.article(&id));
    assert_eq!(restored.anyone.whereabouts("hello-world"), site.anyone.whereabouts("hello-world"));
    let next = old_session.upsert(&id, "de", json!({ "title": "Neu" })).unwrap()["id"].clone();
    assert!(text(&next).parse::<i64>().unwrap() > text(&deleted).parse().unwrap());
}

#[test]
fn a_backup_is_loaded_at_its_own_migration_so_that_later_ones_can_move_its_data() {
    let target = Database::new();
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/released/563ecd0/sqlite.backup");
    succeeds(restore(&target, &released.into()));
    let fingerprints = target.column("SELECT fingerprint FROM imports");
    let file = fs::read_to_string(released).unwrap();
    // The article that was edited since keeps its own, and the other's was made anew.
    assert_eq!([fingerprints.len(), fingerprints.iter().filter(|kept| file.contains(*kept)).count()], [2, 1]);
}

#[test]
fn a_backup_knows_every_table_and_column() {
    let site = Site::new();
    let in_database = site.database.column(if site.database.is_postgres() {
        "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public'"
    } else {
        "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    });
    let expected: BTreeSet<_> =
        in_database.into_iter().filter(|name| !DERIVED.iter().any(|table| name.starts_with(table))).collect();
    let file = fs::read_to_string(backup(&site.database)).unwrap();
    let lines = file.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let in_backup = lines.filter(|line| line.get("table").is_some()).flat_map(|heading| {
        each(&heading["columns"], "").into_iter().map(move |column| format!("{}.{column}", text(&heading["table"])))
    });
    assert_eq!(in_backup.collect::<BTreeSet<_>>(), expected);
}

#[test]
fn a_bad_backup_or_a_used_database_is_refused_and_nothing_is_left_behind() {
    let site = Site::with(&["--demo"]);
    let (good, target) = (backup(&site.database), Database::new());
    let (whole, bad) = (fs::read_to_string(&good).unwrap(), target.folder.path().join("bad"));
    for (content, cause) in [
        (whole[..whole.trim_end().rfind('\n').unwrap() + 1].to_owned(), "cut off"),
        (whole[..whole.len() - 10].to_owned(), "cut off"),
        (whole.replace("Grind", "Grund"), "damaged"),
        (whole.replacen("\"version\":2", "\"version\":999", 1), "newer release"),
        ("SQLite format 3".to_owned(), "not a backup"),
    ] {
        fs::write(&bad, content).unwrap();
        assert!(fails(restore(&target, &bad)).contains(cause), "{cause}");
        assert_eq!(target.count("accounts"), 0);
    }
    assert!(fails(restore(&site.database, &good)).contains("not empty"));
    assert!(fails(site.command(&["backup", bad.to_str().unwrap()])).contains("not a backup"));
    assert!(fails(perene(&target).args(["backup", "out"]).output().unwrap()).contains("empty"));
}

#[test]
fn a_backup_taken_under_writes_is_consistent() {
    let (site, done) = (Site::new(), AtomicBool::new(false));
    let file = thread::scope(|scope| {
        let _done = Raise(&done);
        for _ in 0..3 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    site.admin.rename(&site.admin.live("Busy"), "Renamed");
                }
            });
        }
        eventually(|| site.database.count("articles") > 10, true);
        backup(&site.database)
    });
    let target = Database::new();
    succeeds(restore(&target, &file));
    assert_eq!(target.count("articles"), target.count("translations"));
    assert_eq!(target.count("slugs"), target.count("translations") + target.count("slug_history"));
    assert_eq!(target.count("slugs"), target.count("revisions"));
}

#[test]
fn a_sqlite_site_that_never_had_a_link_is_restored_on_either_engine() {
    let (site, target) = (Site::on(Arc::new(Database::sqlite()), Clock::default(), &[]), Database::new());
    succeeds(restore(&target, &backup(&site.database)));
    let restored = Site::on(Arc::new(target), Clock::default(), &[]);
    assert_eq!(restored.anyone.visit(&restored.admin.shorten("https://example.com/")), "https://example.com/");
}

#[test]
fn a_backup_removes_what_an_interrupted_one_left_and_spares_one_that_runs() {
    let site = Site::new();
    let [abandoned, running] =
        [".perene-backup-a", ".perene-backup-b"].map(|name| site.database.folder.path().join(name));
    fs::write(&abandoned, "{").unwrap();
    let held = fs::File::create(&running).unwrap();
    held.lock().unwrap();
    backup(&site.database);
    assert_eq!([abandoned.exists(), running.exists()], [false, true]);
}

#[test]
fn a_copy_for_testing_calls_nobody_and_takes_no_token_of_the_original() {
    let (site, hook, target) =
        (Site::with(&["--webhook-allow-private=true"]), StandIn::new(|_| Some((200, ""))), Database::new());
    site.admin.mutate("createWebhook", json!({ "url": hook.url }), "secret").unwrap();
    let (key, draft) = (site.admin.key("EDITOR"), site.admin.draft("Secret"));
    let preview = site.admin.mutate("createPreviewToken", json!({ "articleId": draft }), "url").unwrap();
    succeeds(perene(&target).args(["restore", "--as-copy"]).arg(backup(&site.database)).output().unwrap());

    let copy = Site::on(Arc::new(target), Clock::default(), &["--webhook-allow-private=true"]);
    assert_eq!(copy.admin.run("{ webhooks { paused } }").unwrap(), json!([{ "paused": true }]));
    for client in [&site.admin, &key] {
        assert_eq!(
            Client { address: copy.anyone.address, ..client.clone() }.run("{ viewer { id } }").code(),
            "UNAUTHENTICATED"
        );
    }
    assert_eq!([&site, &copy].map(|site| site.anyone.fetch(&preview["url"]).status), [200, 404]);
}
