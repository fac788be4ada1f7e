use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use sha2::{Digest, Sha256};

use crate::support::*;

const SALE: &str = "https://example.com/sale";

/// Reads until the reply comes from the cache. A reader's request first makes the server catch up with the log, so
/// that no poll empties the cache afterwards.
pub fn warm(site: &Site, read: impl Fn()) {
    site.admin.key("READER").run("{ __typename }").unwrap();
    eventually(|| site.statements(&read), 0);
}

#[test]
fn a_read_after_a_write_is_never_stale_under_concurrent_readers() {
    let (site, done) = (Site::new(), AtomicBool::new(false));
    let (id, code) = (site.admin.live("Busy"), site.admin.shorten(SALE));
    let slow = (0..20).map(|n| format!("a{n}: article(id: {id}) {{ body }}")).collect::<String>();
    let read = || (text(&site.anyone.run(&format!("{{ {slow} }}")).unwrap()["body"]), site.anyone.visit(&code));
    let stale = thread::scope(|scope| {
        let _done = Raise(&done);
        for _ in 0..3 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    read();
                }
            });
        }
        (0..40).map(|number| format!("{SALE}/{number}")).find(|value| {
            for value in ["https://example.com/passing", value] {
                site.admin.update(&id, json!({ "body": value })).unwrap();
                site.admin.update_link(&code, json!({ "destination": value })).unwrap();
            }
            read() != (value.clone(), value.clone())
        })
    });
    assert_eq!(stale, None);
}

#[test]
fn every_write_that_the_public_can_notice_reaches_the_cache() {
    let site = Site::new();
    let id = site.admin.live("Old");
    site.admin.rename(&id, "New");
    site.admin.unpublish(&id).unwrap();
    let selection = "status canonicalSlug article { author { name } }";
    let read = |client: &Client| client.query("articleBySlug", json!({ "slug": "old" }), selection).unwrap();
    let writes: [&dyn Fn() -> Answer; 8] = [
        &|| site.admin.tombstone("old"),
        &|| site.admin.update(&id, json!({ "title": "Old" })),
        &|| site.admin.delete(&id, None),
        &|| site.admin.restore(&id),
        &|| site.admin.publish(&id),
        &|| site.admin.update_account(&site.admin.id, json!({ "name": "Renamed" })),
        &|| site.admin.update(&id, json!({ "slug": "own" })),
        &|| site.admin.publish_at(&id, &after(HOUR)),
    ];
    for (number, write) in writes.into_iter().enumerate() {
        warm(&site, || drop(read(&site.anyone)));
        let before = read(&site.anyone);
        write().unwrap();
        assert_ne!(read(&site.anyone), before, "write {number}");
    }
}

#[test]
fn pins_clicks_sign_ins_links_and_drafts_leave_replies_cached() {
    let site = Site::new();
    let id = site.admin.live("Stays");
    let read = || assert_eq!(site.anyone.whereabouts("stays"), "CURRENT stays");
    // Retried, because a busy machine can delay the poll, and the cache is then bypassed.
    eventually(
        || {
            warm(&site, read);
            site.account("READER").pin(&id).unwrap();
            site.anyone.visit(&site.admin.shorten(SALE));
            site.admin.rename(&site.admin.draft("Draft"), "Still a draft");
            site.statements(read)
        },
        0,
    );
}

#[test]
fn another_process_follows_and_bypasses_its_cache_when_it_cannot_tell() {
    let site = Site::new();
    let (id, code) = (site.admin.live("Shared"), site.admin.shorten(SALE));
    let other = Process::start(&site.database);
    let read = |client: &Client| [text(&client.article(&id)["title"]), client.visit(&code)];
    assert_eq!(read(&other.anyone), ["Shared", SALE]);
    site.admin.rename(&id, "Changed");
    site.admin.switch(&code, false).unwrap();
    eventually(|| read(&other.anyone), ["Changed", "404"]);

    site.admin.switch(&code, true).unwrap();
    warm(&site, || drop(read(&site.anyone.with("purpose", "prefetch"))));
    site.database.execute("ALTER TABLE events RENAME COLUMN id TO unreadable");
    site.database.execute("UPDATE revisions SET title = 'Unannounced'; UPDATE links SET active = FALSE");
    eventually(|| read(&site.anyone), ["Unannounced", "404"]);
}

#[test]
fn a_flood_of_distinct_queries_and_unknown_codes_leaves_hot_entries() {
    let site = Site::with(&["--cache-mb=1"]);
    let (id, code) =
        (site.admin.live_with(json!({ "title": "Hot", "body": "x".repeat(10_000) })), site.admin.shorten(SALE));
    let hot = || drop((site.anyone.read(&id, "title"), site.anyone.with("purpose", "prefetch").visit(&code)));
    warm(&site, hot);
    let flood = |number: usize| {
        drop((site.anyone.read(&id, &format!("a{number}: body")), site.anyone.visit(&format!("x{number}"))))
    };
    (0..300).for_each(flood);
    eventually(|| site.metric("perene_cache_trusted"), 1);
    assert_eq!(site.statements(hot), 0);
    assert!(site.statements(|| (100..150).for_each(flood)) > 100, "three megabytes of replies fit in one");
}

#[test]
fn public_gets_carry_an_etag_and_all_else_is_private() {
    let site = Site::with(&["--cdn-max-age=60"]);
    let id = site.admin.live("Tagged");
    let graphql = format!("/graphql?query=%7Barticle(id:{id})%7Bbody%7D%7D");
    for (number, path) in [&graphql, "/articles/by-slug/tagged"].into_iter().enumerate() {
        let first = site.anyone.get(path);
        assert_eq!(
            [first.header("cache-control"), first.header("vary")],
            ["public, max-age=0, s-maxage=60", "Authorization, Accept"]
        );
        let knowing = site.anyone.with("if-none-match", &format!("\"other\", W/{}", first.header("etag")));
        assert_eq!((knowing.get(path).status, knowing.get(path).header("etag")), (304, first.header("etag")));
        site.admin.update(&id, json!({ "body": number.to_string() })).unwrap();
        assert_eq!(knowing.get(path).status, 200);
    }
    let failing = site.anyone.get_graphql(&[("query", "{ pins { count } }")]);
    for reply in [site.admin.get(&graphql), site.anyone.post(json!({ "query": "{ __typename }" })), failing] {
        assert_eq!([reply.header("cache-control"), reply.header("etag")], ["private, no-store", ""]);
    }
}

#[test]
fn replies_to_staff_are_never_shared() {
    let site = Site::new();
    let id = site.admin.draft("Private");
    for _ in 0..2 {
        assert_eq!([&site.admin, &site.anyone].map(|client| client.article(&id) != NULL), [true, false]);
        assert_eq!(
            [&site.admin, &site.anyone].map(|client| client.get("/articles/by-slug/private").status),
            [200, 404]
        );
    }
}

#[test]
fn persisted_queries_work_over_get_and_post() {
    let site = Site::new();
    let query = "{ __typename }";
    let hash: String = Sha256::digest(query).iter().map(|byte| format!("{byte:02x}")).collect();
    let extensions = json!({ "persistedQuery": { "version": 1, "sha256Hash": hash } });
    let by_get = || site.anyone.get_graphql(&[("extensions", &extensions.to_string())]).json();
    let not_found =
        json!({ "message": "PersistedQueryNotFound", "extensions": { "code": "PERSISTED_QUERY_NOT_FOUND" } });
    assert_eq!(site.anyone.post(json!({ "query": "{ viewer { id } }", "extensions": extensions })).status, 400);
    assert_eq!(by_get()["errors"][0], not_found);
    site.anyone.post(json!({ "query": query, "extensions": extensions }));
    for reply in [by_get(), site.anyone.post(json!({ "extensions": extensions })).json()] {
        assert_eq!(reply, json!({ "data": { "__typename": "Query" } }));
    }
}

#[test]
fn look_ups_that_arrive_together_each_get_their_own_answer() {
    let site = Site::with(&["--cache-mb=0"]);
    for number in 0..12 {
        site.admin.translate(&site.admin.live(&format!("Post {number}")), "fr", &format!("Billet {number}"));
    }
    site.admin.draft("Post 12");
    let asked = (0..14).flat_map(|number| [(number, None), (number, Some("fr"))]).cycle().take(112);
    together(asked, |(number, locale)| {
        let expected = match locale {
            _ if number >= 12 => "null".into(),
            Some(_) => format!("MOVED billet-{number}"),
            None => format!("CURRENT post-{number}"),
        };
        assert_eq!(site.anyone.whereabouts_in(&format!("post-{number}"), locale), expected);
    });
}

#[test]
fn a_reply_has_one_etag_and_its_304_the_same_one_and_the_same_vary() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "Long", "body": "word ".repeat(900) }));
    let [long, short] = ["/graphql?query={article(id:1){body}}", "/graphql?query={article(id:1){id}}"];
    for path in ["/feeds/en.xml", "/sitemap.xml", "/articles/by-slug/long", long, short] {
        for client in [&site.anyone, &site.anyone.with("accept-encoding", "gzip")] {
            let told = |reply: &Reply| {
                (reply.headers.get_all("etag").iter().count(), reply.header("etag"), reply.header("vary"))
            };
            let first = client.get(path);
            let again = client.with("if-none-match", &first.header("etag")).get(path);
            assert_eq!((told(&first).0, again.status, told(&again)), (1, 304, told(&first)), "{path}");
        }
    }
}
