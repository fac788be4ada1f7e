use crate::support::*;

const NEW_PASSWORD: &str = "another long passphrase";

fn try_sign_in(client: &Client, email: &str, password: &str) -> Answer {
    client.mutate("signIn", json!({ "email": email, "password": password }), "token")
}

fn status(client: &Client) -> u16 {
    client.post(json!({ "query": "{ __typename }" })).status
}

#[test]
fn a_session_ends_on_sign_out_or_after_30_days_and_a_key_when_revoked() {
    let site = Site::new();
    let (first, second) = (site.admin.clone(), site.anyone.sign_in(ADMIN, PASSWORD));
    let (key, revoked) = (first.key("ADMIN"), first.key("READER"));
    let newest = first.run("{ viewer { apiKeys { id } } }").unwrap()["apiKeys"][0]["id"].clone();
    assert_eq!(site.account("EDITOR").mutate("revokeApiKey", json!({ "id": newest }), "").code(), "NOT_FOUND");
    first.mutate("revokeApiKey", json!({ "id": newest }), "").and(first.run("mutation { signOut }")).unwrap();
    site.clock.advance(HOUR * 24 * 29);
    assert_eq!([&first, &second, &key, &revoked].map(status), [401, 200, 200, 401]);
    site.clock.advance(HOUR * 24);
    assert_eq!([&second, &key].map(status), [401, 200]);
    assert_eq!(second.run("{ __typename }").code(), "UNAUTHENTICATED");
}

#[test]
fn tokens_and_passwords_are_stored_only_as_hashes() {
    let site = Site::new();
    let token = text(&try_sign_in(&site.anyone, ADMIN, PASSWORD).unwrap()["token"]);
    assert!(
        site.database.column("SELECT hash FROM tokens").iter().all(|hash| !hash.contains(&token[token.len() - 20..]))
    );
    assert!(site.database.column("SELECT password_hash FROM accounts")[0].starts_with("$argon2id$"));
}

#[test]
fn a_key_has_the_lower_role_and_never_reaches_credentials() {
    let site = Site::new();
    let editor = site.account("EDITOR");
    assert_eq!(editor.run(r#"mutation { createApiKey(name: "up", role: ADMIN) { token } }"#).code(), "FORBIDDEN");
    let key = editor.key("EDITOR");
    key.draft("Allowed");
    site.admin.update_account(&editor.id, json!({ "role": "READER" })).unwrap();
    assert_eq!(key.create(json!({ "title": "No" })).code(), "FORBIDDEN");
    let admin_key = site.admin.key("ADMIN");
    for mutation in [
        r#"createApiKey(name: "more") { token }"#,
        "revokeApiKey(id: 1)",
        r#"changePassword(current: "x", new: "another long passphrase") { token }"#,
        r#"updateAccount(id: 1, input: {name: "X"}) { id }"#,
        r#"createAccount(input: {email: "x@example.com", name: "X", password: "another long passphrase", role: ADMIN}) { id }"#,
    ] {
        assert_eq!(admin_key.run(&format!("mutation {{ {mutation} }}")).code(), "FORBIDDEN", "{mutation}");
    }
}

#[test]
fn a_new_password_ends_sessions_and_disabling_also_stops_keys() {
    let site = Site::new();
    let reader = site.account("READER");
    let key = reader.key("READER");
    let change = |current| reader.mutate("changePassword", json!({ "current": current, "new": NEW_PASSWORD }), "token");
    assert_eq!(change("not my passphrase at all").code(), "UNAUTHENTICATED");
    let fresh = reader.with_token(&text(&change(PASSWORD).unwrap()["token"]));
    assert_eq!([&reader, &fresh, &key].map(status), [401, 200, 200]);
    site.admin.update_account(&reader.id, json!({ "disabled": true })).unwrap();
    assert_eq!([&fresh, &key].map(status), [401, 401]);
    assert_eq!(try_sign_in(&site.anyone, &reader.email, NEW_PASSWORD).code(), "UNAUTHENTICATED");
}

#[test]
fn sign_up_is_closed_until_opened_and_makes_readers() {
    let sign_up = |site: &Site, email, name, password| {
        let input = json!({ "email": email, "name": name, "password": password });
        site.anyone.mutate("signUp", json!({ "input": input }), "account { role email }")
    };
    assert_eq!(sign_up(&Site::new(), "a@example.com", "A", PASSWORD).code(), "FORBIDDEN");
    let site = Site::with(&["--signup"]);
    assert_eq!(
        sign_up(&site, "nobody", " ", "short").fields(),
        ["email:invalid", "name:required", "password:too_short"]
    );
    let account = sign_up(&site, " Ána@Example.com ", "Ána", PASSWORD).unwrap()["account"].clone();
    assert_eq!(account, json!({ "role": "READER", "email": "Ána@Example.com" }));
    assert_eq!(sign_up(&site, "ána@example.COM", "Ána", PASSWORD).code(), "CONFLICT");
    assert_eq!(
        site.anyone.sign_in("ÁNA@example.com ", PASSWORD).run("{ accounts { nodes { id } } }").code(),
        "FORBIDDEN"
    );
    assert_eq!(each(&site.admin.run("{ accounts { nodes { name } } }").unwrap()["nodes"], "/name"), ["Ána", "Admin"]);
}

#[test]
fn guessing_is_cut_off_for_one_account_from_one_address_whether_or_not_it_exists() {
    let site = Site::with(&["--trusted-proxies=127.0.0.1"]);
    assert_eq!(try_sign_in(&site.anyone, "a\0@example.com", "x"), try_sign_in(&site.anyone, "nobody@example.com", "x"));
    let guesser = site.anyone.with("x-forwarded-for", "203.0.113.1");
    for email in [ADMIN, "unknown@example.com"] {
        let race = together(0..14, |_| try_sign_in(&guesser, email, "a wrong guess"));
        assert_eq!((tally(&race, "UNAUTHENTICATED"), tally(&race, "RATE_LIMITED")), (10, 4));
    }
    assert_eq!(try_sign_in(&guesser, ADMIN, PASSWORD).code(), "RATE_LIMITED");
    assert_eq!(tally(&together(0..14, |_| try_sign_in(&site.anyone, ADMIN, PASSWORD)), "ok"), 14);
    site.clock.advance(HOUR / 4);
    try_sign_in(&guesser, ADMIN, PASSWORD).unwrap();
}

#[test]
fn a_new_password_lifts_the_lock_that_a_forgotten_one_caused() {
    let site = Site::new();
    let forgetful = site.account("AUTHOR");
    together(0..10, |_| try_sign_in(&site.anyone, &forgetful.email, "a wrong guess"));
    assert_eq!(try_sign_in(&site.anyone, &forgetful.email, PASSWORD).code(), "RATE_LIMITED");
    site.admin.update_account(&forgetful.id, json!({ "password": "a passphrase to remember" })).unwrap();
    try_sign_in(&site.anyone, &forgetful.email, "a passphrase to remember").unwrap();
}

#[test]
fn the_last_admin_stays_even_under_a_race() {
    let site = Site::new();
    assert_eq!(
        site.admin.update_account(&site.admin.id, json!({ "disabled": true })).fields(),
        ["disabled:not_allowed"]
    );
    let admins = [site.admin.clone(), site.account("ADMIN"), site.account("ADMIN"), site.account("ADMIN")];
    let race = together(&admins, |admin| admin.update_account(&admin.id, json!({ "role": "EDITOR" })));
    assert_eq!((tally(&race, "ok"), tally(&race, INVALID)), (3, 1));
}
