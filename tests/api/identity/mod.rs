//! Links to set a password, locking out and leaving. Single sign-on is tested in tests/clients, with a real provider.

use std::{fs, sync::Arc};

use crate::{
    console::{Page, sign_in},
    support::*,
};

mod mail;
mod second_factor;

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
        assert_eq!(reset(&site.anyone, &first).code(), "UNAUTHENTICATED");
        assert_eq!(site.anyone.get(&format!("/admin/password?token={second}")).status, 200);
        assert_eq!(tally(&together(0..4, |_| reset(&site.anyone, &second)), "ok"), 1);
        assert_eq!((works(&person), works(&key)), (false, keeps_keys));
        assert!(works(&site.anyone.sign_in(&person.email, NEW)));
    }
    let (person, token) = (site.account("AUTHOR"), link(&site, &site.admin.id));
    assert!(!works(&site.anyone.with_token(&token)));
    assert_eq!(person.mutate("createPasswordLink", json!({ "accountId": person.id }), "url").code(), "FORBIDDEN");
    site.clock.advance(HOUR * 73);
    assert_eq!(reset(&site.anyone, &token).code(), "UNAUTHENTICATED");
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

#[test]
fn a_lock_out_ends_the_password_links_that_the_account_made_for_others() {
    let site = Site::new();
    let (stolen, colleague) = (site.account("ADMIN"), site.account("EDITOR"));
    let made = stolen.mutate("createPasswordLink", json!({ "accountId": site.admin.id }), "url").unwrap();
    let honest = link(&site, &colleague.id);
    site.admin.mutate("lockOutAccount", json!({ "id": stolen.id }), "id").unwrap();
    let planted = text(&made["url"]).split("token=").nth(1).unwrap().to_owned();
    assert_eq!([planted, honest].map(|token| reset(&site.anyone, &token).code()), ["UNAUTHENTICATED", "ok"]);
}

#[test]
fn a_stranger_at_the_same_address_cannot_shut_a_known_browser_out() {
    let site = Site::new();
    let enter = |client: &Client, password: &str| {
        Page::open(client, "/admin/sign-in").button("Sign in").send(client, &[("email", ADMIN), ("password", password)])
    };
    let cookies = enter(&site.anyone, PASSWORD).header("set-cookie");
    let mark = regex::Regex::new(r"perene_known_\w+=\w+").unwrap().find(&cookies).unwrap().as_str().to_owned();
    for _ in 0..10 {
        assert_eq!(enter(&site.anyone, "a wrong guess").status, 401);
    }
    let forged = format!("{}0", &mark);
    let browsers = ["", &forged, &mark].map(|cookie| site.anyone.with("cookie", cookie));
    assert_eq!(browsers.map(|browser| enter(&browser, PASSWORD).status), [429, 429, 303]);
}

#[test]
fn a_password_that_a_refusal_dropped_is_asked_for_again() {
    let site = Site::new();
    let (person, browser) = (site.account("AUTHOR"), sign_in(&site, ADMIN));
    let page = Page::open(&browser, &format!("/admin/accounts?edit={}", person.id));
    let refused = page.press("Save", &[("email", "no address"), ("password", NEW)]);
    let without = refused.press("Save", &[("email", &person.email)]);
    assert!(without.status == 400 && without.html.contains("Type the password again"), "{}", without.says());
    assert_eq!(without.press("Save", &[("password", NEW)]).status, 200);
    assert!(works(&site.anyone.sign_in(&person.email, NEW)));
}
