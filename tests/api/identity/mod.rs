//! Links to set a password, mail, locking out and leaving. Single sign-on is tested in tests/clients, with a real provider.

use std::{fs, sync::Arc};

use crate::support::*;

const NEW: &str = "another long passphrase";

fn link(site: &Site, id: &str) -> String {
    text(&site.admin.mutate("createPasswordLink", json!({ "accountId": id }), "url").unwrap()["url"])
        .split("token=")
        .nth(1)
        .unwrap()
        .into()
}

fn reset(client: &Client, token: &str) -> Answer {
    client.mutate("resetPassword", json!({ "token": token, "password": NEW }), "token")
}

fn works(client: &Client) -> bool {
    client.run("{ viewer { id } }").is_ok()
}

#[test]
fn a_link_works_once_even_for_many_at_once_and_ends_what_it_should() {
    let site = Site::new();
    for (role, keeps_keys) in [("READER", false), ("AUTHOR", true)] {
        let person = site.account(role);
        let (key, [first, second]) = (person.key("READER"), [(); 2].map(|()| link(&site, &person.id)));
        assert_eq!(site.anyone.get(&format!("/admin/password?token={first}")).status, 200);
        assert_eq!(tally(&together(0..4, |_| reset(&site.anyone, &first)), "ok"), 1);
        assert_eq!(
            (reset(&site.anyone, &second).code(), works(&person), works(&key)),
            ("UNAUTHENTICATED".into(), false, keeps_keys)
        );
        assert!(works(&site.anyone.sign_in(&person.email, NEW)));
    }
    let (person, token) = (site.account("AUTHOR"), link(&site, &site.admin.id));
    assert!(!works(&site.anyone.with_token(&token)));
    assert_eq!(person.mutate("createPasswordLink", json!({ "accountId": person.id }), "url").code(), "FORBIDDEN");
    site.clock.advance(HOUR * 73);
    assert_eq!(reset(&site.anyone, &token).code(), "UNAUTHENTICATED");
}

#[test]
#[ignore = "needs aiosmtpd"]
fn mail_goes_through_starttls_three_times_an_hour_and_names_stay_text() {
    let (database, smtp) = (
        Database::new(),
        "exec aiosmtpd -n -l $(cat config) --tlscert server.crt --tlskey server.key -c aiosmtpd.handlers.Mailbox",
    );
    let folder = database.folder.path().display().to_string();
    let neighbour =
        Neighbour::start(&format!("{CERTIFICATES} && cp authority.crt {folder} && {smtp} {folder}/box"), |address| {
            address.to_string()
        });
    let mut command = perene(&database);
    command.env("PERENE_SMTP_URL", format!("smtp://localhost:{}?tls=required", neighbour.client.address.port()));
    command.envs([
        ("PERENE_MAIL_FROM", "cms@example.com"),
        ("SSL_CERT_FILE", "authority.crt"),
        ("PERENE_PASSWORD_URL", "https://a.example/{token}"),
    ]);
    let servers = [(); 2].map(|()| Process::run(&database, &mut command));
    let mails = || -> Vec<_> {
        fs::read_dir(format!("{folder}/box/new"))
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect()
    };

    let input = json!({ "email": "new@example.com", "name": "A\r\nBcc: <x@example.net>", "role": "AUTHOR" });
    servers[0].admin().mutate("createAccount", json!({ "input": input }), "id").unwrap();
    eventually(|| mails().len(), 1);
    let mail = mails().remove(0).replace("\r\n", "\n").replace("=\n", "");
    assert!(mail.contains("X-RcptTo: new@example.com\n") && !mail.contains("\nBcc"), "{mail}");
    reset(&servers[1].anyone, regex::Regex::new(r"perene_password_\w+").unwrap().find(&mail).unwrap().as_str())
        .unwrap();

    let ask = |at: usize| {
        servers[at % 2].anyone.mutate(
            "requestPasswordReset",
            json!({ "email": if at < 6 { ADMIN } else { "no@example.com" } }),
            "",
        )
    };
    assert_eq!(tally(&together(0..8, ask), "ok"), 8);
    eventually(|| database.column("SELECT 'due' FROM mails WHERE next_attempt_at IS NOT NULL").len(), 0);
    assert_eq!(mails().len(), 4);
}

#[test]
fn a_mail_waits_for_a_server_that_is_down() {
    let site = Site::with(&[&format!("--smtp-url=smtp://{}", free_address()), "--mail-from=cms@example.com"]);
    site.anyone.mutate("requestPasswordReset", json!({ "email": ADMIN }), "").unwrap();
    let state = || (site.database.column("SELECT CAST(attempts AS TEXT) FROM mails"), site.database.count("tokens"));
    eventually(state, (vec!["1".into()], 1));
    site.clock.advance(HOUR / 60);
    eventually(state, (vec!["2".into()], 1));
}

#[test]
fn locking_out_ends_everything_at_once_on_every_server() {
    let site = Site::new();
    let (other, stolen) = (Site::on(Arc::clone(&site.database), site.clock.clone(), &[]), site.account("EDITOR"));
    let (key, code, token) = (stolen.key("EDITOR"), stolen.shorten("https://example.com/"), link(&site, &stolen.id));
    let [planted, innocent] = [site.admin.draft("Planted"), stolen.draft("Innocent")];
    stolen.publish_at(&planted, &after(HOUR)).and(site.admin.publish_at(&innocent, &after(HOUR))).unwrap();
    key.run("{ viewer { id } }").unwrap();
    eventually(
        || stolen.run("{ viewer { apiKeys { lastUsedOn } } }").unwrap()["apiKeys"][0]["lastUsedOn"].is_string(),
        true,
    );

    let lock_out = |id: &str| {
        site.admin.key("ADMIN").mutate(
            "lockOutAccount",
            json!({ "id": id, "linksSince": "2020-01-01T00:00:00Z" }),
            "id",
        )
    };
    assert_eq!([lock_out(&stolen.id).code(), lock_out(&site.admin.id).code()], ["ok", INVALID]);
    assert!(
        succeeds(site.command(&["account", "list"])).contains(&format!("{}\teditor\tdisabled\t0 keys", stolen.email))
    );
    assert!(succeeds(site.command(&["account", "enable", &stolen.email])).contains("no password"));
    assert_eq!([stolen, key].map(|client| works(&Client { address: other.anyone.address, ..client })), [false; 2]);
    assert_eq!([reset(&other.anyone, &token).code(), site.anyone.visit(&code)], ["UNAUTHENTICATED", "404"]);
    assert_eq!([planted, innocent].map(|id| text(&site.admin.article(&id)["status"])), ["DRAFT", "SCHEDULED"]);
}

#[test]
fn leaving_erases_the_person_even_from_a_backup_and_keeps_the_work() {
    let site = Site::new();
    let (author, heir) = (site.account("AUTHOR"), site.account("EDITOR"));
    author.mutate("renameViewer", json!({ "name": "Unmistakable" }), "id").unwrap();
    author.mutate("setBio", json!({ "accountId": author.id, "locale": "en", "bio": "Unmistakable" }), "id").unwrap();
    let (id, delete) = (author.live("Kept"), |client: &Client, heir: Option<&str>| {
        client.mutate("deleteAccount", json!({ "id": author.id, "giveArticlesTo": heir }), "")
    });
    let by_line = || site.anyone.read(&id, "author { id }")["author"]["id"].clone();
    assert_eq!((by_line(), delete(&author, None).fields()), (json!(author.id), vec!["giveArticlesTo:required".into()]));
    assert_eq!(
        [&author, &heir, &site.admin.key("ADMIN"), &site.admin, &site.admin].map(|client| delete(
            client,
            Some(&heir.id)
        )
        .code()),
        ["FORBIDDEN", "FORBIDDEN", "FORBIDDEN", "ok", "NOT_FOUND"]
    );
    assert_eq!((by_line(), works(&author)), (json!(heir.id), false));
    succeeds(site.command(&["backup", "b"]));
    let backup = fs::read_to_string(site.database.folder.path().join("b")).unwrap();
    assert!(backup.contains("Deleted account") && !backup.contains("Unmistakable") && !backup.contains(&author.email));
}
