use std::{io::Write, process::Stdio};

use crate::support::*;

fn with_input(database: &Database, words: &[&str], input: &str) -> bool {
    let mut child =
        perene(database).args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{input}").ok();
    child.wait().unwrap().success()
}

#[test]
fn the_first_admins_password_is_printed_once_and_never_logged() {
    let database = Database::new();
    let start =
        || Process::run(&database, perene(&database).env_remove("PERENE_ADMIN_PASSWORD").env("PERENE_LOG", "debug"));
    let first = start();
    let password = first.banner.split('"').nth(1).unwrap().to_owned();
    let token = first.anyone.sign_in(ADMIN, &password).headers[0].1.clone();
    assert!(!first.log().contains(&password) && !first.log().contains(&token["Bearer ".len()..]));
    drop(first);
    assert!(!start().banner.contains("password"));
}

#[test]
fn accounts_and_keys_are_made_without_a_server() {
    let database = Database::new();
    assert!(!with_input(&database, &["account", "create", "bo@example.com", "--role", "author"], PASSWORD));
    assert!(with_input(&database, &["account", "create", ADMIN], "a passphrase to be replaced"));
    assert!(!with_input(&database, &["account", "password", ADMIN], "short"));
    assert!(with_input(&database, &["account", "password", ADMIN], PASSWORD));
    let key = |words: &[&str]| {
        let printed = perene(&database).args(["key", "create", ADMIN]).args(words).output().unwrap().stdout;
        String::from_utf8(printed).unwrap()
    };
    let (reader, author) = (key(&[]), key(&["--role", "AUTHOR"]));
    let server = Process::start(&database);
    let create = |token: &str| server.anyone.with_token(token.trim_end()).create(json!({ "title": "T" })).code();
    assert_eq!([create(&reader), create(&author)], ["FORBIDDEN", "ok"]);
    assert_eq!(server.admin().run("{ viewer { role } }").unwrap()["role"], "ADMIN");
}

#[test]
fn commands_say_when_the_database_is_empty_or_the_account_disabled() {
    let database = Database::new();
    for words in [
        &["backup", "out"][..],
        &["export", "links", "out"],
        &["key", "create", ADMIN],
        &["account", "password", ADMIN],
    ] {
        assert!(fails(perene(&database).args(words).output().unwrap()).contains("database is empty"), "{words:?}");
    }
    assert!(!database.folder.path().join("out").exists());
    let site = Site::new();
    let author = site.account("AUTHOR");
    site.admin.update_account(&author.id, json!({ "disabled": true })).unwrap();
    assert!(fails(site.command(&["key", "create", &author.email])).contains("is disabled"));
}

#[test]
#[cfg(unix)]
fn a_sqlite_file_is_made_only_by_a_command_that_writes_and_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let database = Database::sqlite();
    let mode = |name| Some(database.folder.path().join(name).metadata().ok()?.permissions().mode() & 0o777);
    fails(perene(&database).args(["backup", "out"]).output().unwrap());
    assert_eq!(mode("perene.db"), None);
    let _server = Process::run(&database, &mut limited(&database, "umask 0"));
    assert_eq!(["perene.db", "perene.db-wal", "perene.db-shm"].map(mode), [Some(0o600); 3]);
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named_without_its_secret() {
    let database = Database::new();
    for (name, value) in [
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/db"),
        ("DATABASE_URL", "sqlite://no/such/folder/perene.db"),
        ("PERENE_LISTEN", "8000"),
        ("PERENE_PUBLIC_URL", "lk.example.com"),
        ("PERENE_ARTICLE_URL", "https://example.com/blog"),
        ("PERENE_ARTICLE_URL", "pt_br=https://example.com/{slug}"),
        ("PERENE_ADMIN_PASSWORD", "hunter2"),
        ("PERENE_SIGNUP", "maybe"),
        ("PERENE_LOG", "inof"),
        ("PERENE_SLUG_STYLE", "latin"),
        ("PERENE_RATE_LIMIT", "-1"),
        ("PERENE_TRUSTED_PROXIES", "10.0.0.0/33"),
        ("PERENE_CORS_ORIGINS", "example.com"),
        ("PERENE_GRAPHIQL_ASSETS", "nowhere"),
    ] {
        let output = perene(&database).env(name, value).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains(name) && !message.contains("hunter2"),
            "{name}: {message}"
        );
    }
}

#[test]
fn every_setting_is_in_the_manual() {
    let help = String::from_utf8(perene(&Database::sqlite()).arg("--help").output().unwrap().stdout).unwrap();
    let names = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_uppercase() && c != '_');
        words.filter(|word| word.starts_with("PERENE_")).map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names(include_str!("../../docs/settings.md")), names(&help));
}

#[test]
fn the_compose_file_passes_every_setting_through_and_the_manual_lists_each() {
    let help = succeeds(perene(&Database::sqlite()).arg("--help").output().unwrap());
    let names: Vec<_> =
        help.split("[env:").skip(1).filter_map(|rest| rest.trim_start().split(['=', ']']).next()).collect();
    let lacks = |file: &str| names.iter().copied().filter(|name| !file.contains(name)).collect::<Vec<_>>();
    // The image fixes the first, and holds no folder for the second.
    assert_eq!(lacks(include_str!("../../deploy/compose.yaml")), ["PERENE_LISTEN", "PERENE_GRAPHIQL_ASSETS"]);
    assert_eq!(lacks(include_str!("../../docs/settings.md")), [""; 0]);
}
