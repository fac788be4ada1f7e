//! The two promises: programs written against a release keep working, and what it stored opens whole.
//! Each folder here is one release. CONTRIBUTING.md says how to add the next.

mod schema;
mod site;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use perene::Clock;

use crate::support::*;

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/released")).unwrap();
    let folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

fn engine(database: &Database) -> &'static str {
    if database.is_postgres() { "postgres" } else { "sqlite" }
}

/// A database as `release` left it.
pub fn stored_by(release: &Path) -> Database {
    let database = Database::new();
    if database.is_postgres() {
        database.execute(&fs::read_to_string(release.join("postgres.sql")).unwrap());
    } else {
        fs::copy(release.join("sqlite.db"), database.folder.path().join("perene.db")).unwrap();
    }
    copy_folder(&release.join(format!("{}.media", engine(&database))), &database.folder.path().join("media"));
    database
}

fn copy_folder(from: &Path, to: &Path) {
    for file in walkdir::WalkDir::new(from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let copy = to.join(file.path().strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file.path(), copy).unwrap();
    }
}

fn restored(backup: &Path) -> Database {
    let database = Database::new();
    succeeds(perene(&database).arg("restore").arg(backup).output().unwrap());
    database
}

/// `then` holds the API keys and the answers that [`site::answers`] gave.
fn assert_same_as(then: &Value, database: Database) {
    let site = Site::on(Arc::new(database), Clock::default(), &[]);
    let summaries = site::import(&site);
    assert!(summaries[0].contains("\n0 created, 0 updated, 1 unchanged, 1 skipped"), "{summaries:?}");
    assert!(summaries[1].starts_with("0 created, 0 updated, 2 unchanged"), "{summaries:?}");
    let now = site::answers(&site, &then["keys"]);
    for (question, answer) in then["answers"].as_object().unwrap() {
        assert_eq!(now[question], *answer, "{question}");
    }
    assert_eq!(site.admin.article(&site.admin.live("Orchard"))["slug"], "orchard-2");
    site.admin.rename("1", "After the upgrade");
    assert_eq!(site.anyone.whereabouts("orchard"), "MOVED after-the-upgrade");
}

fn recorded(release: &Path, engine: &str) -> Value {
    serde_json::from_slice(&fs::read(release.join(format!("{engine}.json"))).unwrap()).unwrap()
}

#[test]
fn a_released_database_opens_and_answers_as_it_did() {
    for release in releases() {
        let database = stored_by(&release);
        assert_same_as(&recorded(&release, engine(&database)), database);
    }
}

#[test]
fn a_released_backup_of_either_engine_restores_and_answers_as_it_did() {
    for release in releases() {
        for engine in ["sqlite", "postgres"] {
            assert_same_as(&recorded(&release, engine), restored(&release.join(format!("{engine}.backup"))));
        }
    }
}

#[test]
fn a_command_that_only_reads_leaves_a_released_database_as_it_is_and_its_backup_is_whole() {
    for release in releases() {
        let database = stored_by(&release);
        let (migrations, run) =
            (database.count("seaql_migrations"), |words: &[&str]| perene(&database).args(words).output().unwrap());
        fs::write(database.folder.path().join("links.csv"), "code,url\nsale,https://example.com/\n").unwrap();
        for words in [
            &["import", "links", "links.csv", "--dry-run"][..],
            &["export", "links", "out.csv"],
            &["export", "markdown", "out"],
            &["account", "list"],
        ] {
            assert!(fails(run(words)).contains("perene serve"), "{words:?}");
        }
        succeeds(run(&["backup", "backup"]));
        assert_eq!(database.count("seaql_migrations"), migrations);
        assert_same_as(&recorded(&release, engine(&database)), restored(&database.folder.path().join("backup")));
    }
}

#[test]
fn released_commands_flags_and_variables_remain() {
    let now = command_line(&Database::sqlite(), &[]);
    for release in releases() {
        let then = fs::read_to_string(release.join("command-line.txt")).unwrap();
        assert_eq!(then.lines().filter(|word| !now.contains(*word)).collect::<Vec<_>>(), [""; 0]);
    }
}

/// With `RECORD_RELEASE=NAME`, it also keeps the site as that release's fixture for this engine.
#[test]
fn todays_site_answers_the_same_after_a_restore() {
    let site = Site::with(&["--webhook-allow-private=true"]);
    let keys = site::fill(&site);
    let then = json!({ "keys": keys, "answers": site::answers(&site, &keys) });
    let backup = site.database.folder.path().join("backup");
    succeeds(site.command(&["backup", backup.to_str().unwrap()]));
    if let Ok(name) = std::env::var("RECORD_RELEASE") {
        record(&name, &site.database, &then, &backup);
    }
    assert_same_as(&then, restored(&backup));
}

fn record(name: &str, database: &Database, then: &Value, backup: &Path) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/released").join(name);
    let file = |ending: &str| folder.join(format!("{}.{ending}", engine(database)));
    fs::create_dir_all(&folder).unwrap();
    fs::write(file("json"), then.to_string()).unwrap();
    fs::copy(backup, file("backup")).unwrap();
    copy_folder(&database.folder.path().join("media"), &file("media"));
    fs::write(folder.join("schema.graphql"), succeeds(perene(database).arg("schema").output().unwrap())).unwrap();
    let words: String = command_line(database, &[]).into_iter().map(|word| word + "\n").collect();
    fs::write(folder.join("command-line.txt"), words).unwrap();
    if database.is_postgres() {
        let dump = succeeds(Command::new("pg_dump").args(["--no-owner", "--inserts", &database.url]).output().unwrap());
        let is_sql = |line: &&str| {
            !line.starts_with("--") && !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict")
        };
        fs::write(file("sql"), dump.lines().filter(is_sql).collect::<Vec<_>>().join("\n")).unwrap();
    } else {
        database.execute(&format!("VACUUM INTO '{}'", file("db").display()));
    }
}

/// Every subcommand with its own flags, and every setting.
fn command_line(database: &Database, command: &[&str]) -> BTreeSet<String> {
    let help = succeeds(perene(database).args(command).arg("--help").output().unwrap());
    let own = if command.is_empty() { &help } else { help.split("Settings:").next().unwrap() };
    let words = own.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    let named = words.filter(|word| ["--", "PERENE_", "DATABASE_"].iter().any(|start| word.starts_with(start)));
    let mut found: BTreeSet<_> = named.map(|word| [command, &[word]].concat().join(" ")).collect();
    let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let names =
        listed.lines().filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    for name in names.filter(|name| *name != "help") {
        found.extend(command_line(database, &[command, &[name]].concat()));
    }
    found
}
