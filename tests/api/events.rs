use std::{
    io::read_to_string,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use perene::Clock;

use crate::support::*;

const SALE: &str = "https://example.com/sale";

/// Oldest first.
fn events(client: &Client, filter: Value) -> Vec<Value> {
    let selection = "nodes { type actor { id } keyName articleId locale details }";
    let page = client.query("events", json!({ "filter": filter, "first": 100 }), selection).unwrap();
    page["nodes"].as_array().unwrap().iter().rev().cloned().collect()
}

fn types(client: &Client, filter: Value) -> String {
    each(&events(client, filter).into(), "/type").join(" ")
}

fn changes(client: &Client, arguments: Value) -> (Vec<String>, String) {
    let selection = r#"nodes { type articleId article(locale: "fr") { title } } pageInfo { endCursor }"#;
    let page = client.query("changes", arguments, selection).unwrap();
    let told = page["nodes"].as_array().unwrap().iter().map(|change| {
        format!(
            "{} {} {}",
            text(&change["type"]),
            text(&change["articleId"]),
            change["article"]["title"].as_str().unwrap_or("-")
        )
    });
    (told.collect(), text(&page["pageInfo"]["endCursor"]))
}

#[test]
fn each_write_is_one_event_and_doing_it_again_is_none() {
    let site = Site::new();
    let (admin, author) = (&site.admin, site.account("AUTHOR"));
    let (id, code) = (admin.live("First"), author.shorten(SALE));
    site.anyone.mutate("reportShortLink", json!({ "code": code, "reason": "Odd" }), "").unwrap();
    let (place, text) = (format!(r#"articleId: {id}, locale: "fr""#), r#"input: {title: "Un", body: "B"}"#);
    for (kind, call) in [
        ("translation.saved", format!(r#"updateArticle(id: {id}, input: {{title: "Second"}})"#)),
        ("article.updated", format!(r#"updateArticle(id: {id}, input: {{tags: ["a"], authorId: {}}})"#, author.id)),
        ("article.updated", format!(r#"publishArticle(id: {id}, at: "2020-01-01T00:00:00Z")"#)),
        ("slug.tombstoned", r#"tombstoneSlug(slug: "first")"#.into()),
        ("slug.added", format!(r#"addOldSlug(articleId: {id}, slug: "first")"#)),
        ("translation.staged", format!("stageTranslation({place}, {text})")),
        ("translation.discarded", format!("discardStagedTranslation({place})")),
        ("translation.saved", format!("upsertTranslation({place}, {text})")),
        ("translation.deleted", format!("deleteTranslation({place})")),
        ("article.scheduled", format!(r#"publishArticle(id: {id}, at: "2199-01-01T00:00:00Z")"#)),
        ("article.unpublished", format!("unpublishArticle(id: {id})")),
        ("article.published", format!("publishArticle(id: {id})")),
        ("link.updated", format!(r#"updateShortLink(code: "{code}", input: {{label: "L", destination: "{SALE}"}})"#)),
        ("link.deactivated", format!(r#"deactivateShortLink(code: "{code}")"#)),
        ("link.activated", format!(r#"activateShortLink(code: "{code}")"#)),
        ("report.resolved", "resolveAbuseReport(id: 1)".into()),
        ("host.blocked", r#"blockHost(host: "example.net")"#.into()),
        ("account.updated", format!("updateAccount(id: {}, input: {{role: EDITOR}})", author.id)),
    ] {
        let before = types(admin, NULL);
        admin.run(&format!("mutation {{ {call} {{ __typename }} }}")).unwrap();
        admin.run(&format!("mutation {{ {call} {{ __typename }} }}")).ok();
        assert_eq!(types(admin, NULL), format!("{before} {kind}"), "{call}");
    }
}

#[test]
fn an_event_says_who_acted_through_what_and_which_values_changed() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let (id, code) = (author.draft("Old"), author.shorten(SALE));
    author.rename(&id, "New");
    let moved = |from: Value, to: Value| json!({ "from": from, "to": to });
    let details = json!({ "title": moved("Old".into(), "New".into()), "slug": moved("old".into(), "new".into()), "version": moved(1.into(), 2.into()) });
    let saved = json!({ "type": "translation.saved", "actor": { "id": author.id }, "keyName": null, "articleId": id, "locale": "en", "details": details });
    assert_eq!(events(&author, json!({ "articleId": id })).pop().unwrap(), saved);

    author.key("AUTHOR").update_link(&code, json!({ "destination": "https://example.com/b" })).unwrap();
    let repointed = events(&author, json!({ "linkId": "1" })).pop().unwrap();
    assert_eq!(repointed["keyName"], "test");
    assert_eq!(repointed["details"], json!({ "destination": moved(SALE.into(), "https://example.com/b".into()) }));

    author.publish_at(&id, &after(HOUR)).unwrap();
    site.clock.advance(HOUR);
    eventually(|| types(&author, json!({ "since": after(HOUR / 2) })), "article.published");
    assert_eq!(events(&author, NULL).pop().unwrap()["actor"], NULL);
}

#[test]
fn each_role_sees_its_share_and_nobody_a_secret_or_a_name() {
    let site = Site::new();
    let [reader, author, editor] = ["READER", "AUTHOR", "EDITOR"].map(|role| site.account(role));
    let own = author.live_with(json!({ "title": "Own", "body": "Confidential." }));
    editor
        .create_link(json!({ "articleId": own }))
        .and(editor.mutate("blockHost", json!({ "host": "example.net" }), "host"))
        .unwrap();
    site.admin.mutate("createWebhook", json!({ "url": "https://example.com/confidential" }), "secret").unwrap();
    reader.key("READER").pin(&own).unwrap();
    let own_events = "article.created translation.saved article.published";
    assert_eq!(types(&author, NULL), own_events);
    assert_eq!(types(&editor, NULL), format!("{own_events} link.created host.blocked"));
    assert_eq!(types(&site.admin, json!({ "accountId": reader.id })), "account.created");
    for (client, code) in
        [(&reader, "FORBIDDEN"), (&editor.key("READER"), "FORBIDDEN"), (&site.anyone, "UNAUTHENTICATED")]
    {
        assert_eq!(client.run("{ events { nodes { id } } }").code(), code);
    }
    let personal =
        json!({ "name": "Confidential", "email": "confidential@example.com", "password": "a confidential password" });
    site.admin.update_account(&author.id, personal).unwrap();
    assert_eq!(
        types(&site.admin, json!({ "accountId": author.id })),
        "account.created session.started password.changed account.updated"
    );
    let stored = site.database.column("SELECT details FROM events").concat().to_lowercase();
    assert!(!["confidential", "whsec_", "perene_", "@"].iter().any(|secret| stored.contains(secret)), "{stored}");
}

#[test]
fn changes_tell_what_the_public_could_notice_and_a_cursor_goes_on_from_an_empty_page() {
    let site = Site::new();
    let (author, mut cursor) = (site.account("AUTHOR"), None);
    let mut news = || {
        let (told, end) = changes(&site.anyone, json!({ "after": cursor }));
        cursor = Some(end);
        told
    };
    let never = author.draft("Never public");
    site.admin.mutate("addOldSlug", json!({ "articleId": never, "slug": "legacy" }), "id").unwrap();
    author.delete(&never, None).unwrap();
    assert_eq!(news(), [""; 0]);
    let id = author.live("News");
    author.translate(&id, "fr", "Nouvelles");
    assert_eq!(news(), ["article.published 2 Nouvelles", "article.updated 2 Nouvelles"]);
    assert_eq!(news(), [""; 0]);
    site.admin.update_account(&author.id, json!({ "name": "New by-line" })).unwrap();
    assert_eq!(news(), ["article.updated 2 Nouvelles"]);

    let (none_yet, end) = changes(&site.anyone, json!({ "since": after(HOUR / 2) }));
    site.clock.advance(HOUR);
    author.unpublish(&id).unwrap();
    author.rename(&id, "Hidden");
    assert_eq!((none_yet.len(), news()), (0, vec!["article.unpublished 2 -".to_owned()]));
    for arguments in [json!({ "since": after(HOUR / 2) }), json!({ "after": end, "since": after(HOUR * 9) })] {
        assert_eq!(changes(&author, arguments).0, ["article.unpublished 2 -"]);
    }
}

#[test]
fn a_poller_misses_nothing_that_two_servers_write() {
    let first = Site::with(&["--cache-mb=0"]);
    let (second, done) = (Site::on(first.database.clone(), Clock::default(), &[]), AtomicBool::new(false));
    let poll = || {
        let (mut seen, mut cursor) = (Vec::new(), None);
        loop {
            let was_done = done.load(Ordering::Relaxed);
            let (told, end) = changes(&first.anyone, json!({ "after": cursor }));
            if was_done && told.is_empty() {
                return seen;
            }
            seen.extend(told.iter().map(|change| change.split(' ').nth(1).unwrap().to_owned()));
            cursor = Some(end);
        }
    };
    let (mut made, mut seen) = thread::scope(|scope| {
        let (poller, writing) = (scope.spawn(poll), Raise(&done));
        let made = together([&first, &second].repeat(3), |site| [(); 5].map(|()| site.admin.live("Post"))).concat();
        drop(writing);
        (made, poller.join().unwrap())
    });
    made.sort();
    seen.sort();
    assert_eq!(seen, made);
}

#[test]
fn a_write_has_the_rights_that_its_caller_has_under_the_lock() {
    let site = Site::new();
    let other = site.account("ADMIN");
    let demoted = format!("mutation {{ a: updateAccount(id: {0}, input: {{role: READER}}) {{ id }}", other.id);
    let answer =
        other.run(&format!("{demoted} b: updateAccount(id: {}, input: {{role: ADMIN}}) {{ id }} }}", other.id));
    assert_eq!(
        (answer.code(), other.run("{ viewer { role } }").unwrap()),
        ("FORBIDDEN".into(), json!({ "role": "READER" }))
    );

    let (other, id) = (site.account("ADMIN"), site.admin.draft("Draft"));
    let writes = [
        format!("updateAccount(id: {}, input: {{disabled: false}})", other.id),
        format!("publishArticle(id: {id})"),
        format!("pinArticle(articleId: {id})"),
        format!(r#"createShortLink(input: {{destination: "{SALE}"}})"#),
        r#"createApiKey(name: "late")"#.into(),
    ];
    let held = writes.map(|call| other.begin(&format!("mutation {{ {call} {{ __typename }} }}")));
    site.admin.update_account(&other.id, json!({ "disabled": true })).unwrap();
    for request in held {
        let reply = read_to_string(request.finish()).unwrap();
        assert!(reply.contains("UNAUTHENTICATED"), "{reply}");
    }
}

#[test]
fn a_preview_ends_with_its_key_a_new_password_or_its_account_and_outlives_a_sign_out() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let id = author.draft("Draft");
    let preview = |client: &Client| {
        client.mutate("createPreviewToken", json!({ "articleId": id }), "token").unwrap()["token"].take()
    };
    let works = |token: &Value| site.anyone.query("preview", json!({ "token": token }), "title").unwrap() != NULL;
    let (by_key, by_session) = (preview(&author.key("AUTHOR")), preview(&author));
    assert!(works(&by_key));
    let key = author.run("{ viewer { apiKeys { id } } }").unwrap()["apiKeys"][0]["id"].take();
    author.mutate("revokeApiKey", json!({ "id": key }), "").and(author.mutate("signOut", json!({}), "")).unwrap();
    assert_eq!([works(&by_key), works(&by_session)], [false, true]);

    let sign_in = || site.anyone.sign_in(&author.email, PASSWORD);
    sign_in().mutate("changePassword", json!({ "current": PASSWORD, "new": PASSWORD }), "token").unwrap();
    assert!(!works(&by_session));
    for change in [json!({ "password": PASSWORD }), json!({ "disabled": true })] {
        let token = preview(&sign_in());
        site.admin
            .update_account(&author.id, change)
            .and(site.admin.update_account(&author.id, json!({ "disabled": false })))
            .unwrap();
        assert!(!works(&token));
    }
}
