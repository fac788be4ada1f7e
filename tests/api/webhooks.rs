use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU16, Ordering::Relaxed},
    },
    time::Duration,
};

use crate::support::*;

const PRIVATE: &[&str] = &["--webhook-allow-private"];

fn hook(client: &Client, url: &str) -> Answer {
    client.mutate("createWebhook", json!({ "url": url }), "secret webhook { id }")
}

fn state(admin: &Client) -> Value {
    admin.run("{ webhooks { pending lastError } }").unwrap()[0].clone()
}

/// Each event's type and the slugs of its addresses.
fn events(receiver: &StandIn) -> Vec<String> {
    let describe = |event: Value| format!("{} {}", text(&event["type"]), each(&event["data"]["urls"], "").join(" "));
    let received =
        receiver.received().into_iter().map(|request| describe(serde_json::from_str(&request.body).unwrap()));
    received.map(|event| event.replace("https://www.example.com/en/", "")).collect()
}

#[test]
fn what_the_public_can_notice_is_sent_signed_and_nothing_else() {
    let (site, receiver) = (Site::with(PRIVATE), StandIn::new(|_| Some((204, ""))));
    let (admin, secret) = (&site.admin, text(&hook(&site.admin, &receiver.url).unwrap()["secret"]));
    admin.delete(&admin.draft("Never seen"), None).unwrap();
    let (id, heir) = (admin.draft("Working"), admin.live("Heir"));
    admin.rename(&id, "One");
    admin.publish(&id).and(admin.publish(&id)).unwrap();
    admin.rename(&id, "Two");
    assert_eq!(admin.update(&id, json!({ "tags": ["rolled back"], "slug": "heir" })).code(), "CONFLICT");
    admin.unpublish(&id).unwrap();
    admin.rename(&id, "Hidden");
    admin.delete(&id, Some(&heir)).unwrap();
    let expected = [
        "article.published heir",
        "article.published one",
        "article.updated two one",
        "article.unpublished two one",
        "article.deleted one two",
        "article.updated heir one two",
    ];
    eventually(|| events(&receiver), expected);
    for request in receiver.received() {
        standardwebhooks::Webhook::new(&secret).unwrap().verify(request.body.as_bytes(), &request.headers).unwrap();
    }
    admin.publish_at(&admin.draft("Later"), &after(HOUR)).unwrap();
    site.clock.advance(HOUR);
    eventually(|| events(&receiver).split_off(6), ["article.published later"]);
}

#[test]
fn a_failure_is_retried_ever_slower_for_a_day_and_a_redirect_is_a_failure() {
    let (site, receiver) = (Site::with(PRIVATE), StandIn::new(|_| Some((307, ""))));
    hook(&site.admin, &receiver.url).unwrap();
    site.admin.live("News");
    let (mut waits, failed) = (Vec::new(), json!("The endpoint answered 307 Temporary Redirect."));
    loop {
        eventually(|| state(&site.admin)["lastError"].take(), failed.clone());
        let Some(next) = site.database.column("SELECT CAST(next_attempt_at / 1000 AS TEXT) FROM deliveries").pop()
        else {
            break;
        };
        let sent_at: u64 =
            receiver.received().last().unwrap().headers["webhook-timestamp"].to_str().unwrap().parse().unwrap();
        let wait = next.parse::<u64>().unwrap() - sent_at;
        // The attempt's own duration is the remainder.
        waits.push(wait - wait % 5);
        site.database.execute("UPDATE webhooks SET last_error = NULL");
        site.clock.advance(Duration::from_secs(wait + 1));
    }
    assert_eq!(waits, (0..15).map(|failures| 5 << failures).collect::<Vec<u64>>());
    let received = receiver.received();
    assert_eq!(received.len(), 16);
    assert!(
        received
            .iter()
            .all(|request| request.uri == "/" && request.headers["webhook-id"] == received[0].headers["webhook-id"])
    );
}

#[test]
fn a_slow_endpoint_holds_up_no_other_and_two_servers_send_each_event_once() {
    let site = Site::with(PRIVATE);
    let _second = Process::run(&site.database, perene(&site.database).args(PRIVATE));
    let (slow, quick) = (StandIn::new(|_| None), StandIn::new(|_| Some((200, ""))));
    hook(&site.admin, &slow.url).and(hook(&site.admin, &quick.url)).unwrap();
    together(0..20, |_| site.admin.live("News"));
    eventually(|| state(&site.admin)["pending"].clone(), 0);
    let ids: HashSet<_> = quick.received().iter().map(|request| request.headers["webhook-id"].clone()).collect();
    assert_eq!((ids.len(), quick.received().len()), (20, 20));
    assert!(slow.received().len() < 20);
}

#[cfg(unix)]
#[test]
fn an_event_in_flight_outlives_kill_9() {
    let (database, answers) = (Arc::new(Database::new()), Arc::new(AtomicBool::new(false)));
    let switch = answers.clone();
    let receiver = StandIn::new(move |_| switch.load(Relaxed).then_some((200, "")));
    let mut server = Process::run(&database, perene(&database).args(PRIVATE));
    hook(&server.admin(), &receiver.url).unwrap();
    server.admin().live("News");
    eventually(|| receiver.received().len(), 1);
    server.signal("KILL");
    server.wait();
    answers.store(true, Relaxed);
    let site = Site::on(database, Default::default(), PRIVATE);
    site.clock.advance(HOUR / 60);
    eventually(|| state(&site.admin), json!({ "pending": 0, "lastError": null }));
    assert_eq!(receiver.received()[1].body, receiver.received()[0].body);
}

#[test]
fn a_private_address_is_refused_at_creation_and_again_at_delivery() {
    let (site, receiver) = (Site::with(PRIVATE), StandIn::new(|_| Some((200, ""))));
    assert_eq!(hook(&site.account("EDITOR"), &receiver.url).code(), "FORBIDDEN");
    let id = hook(&site.admin, &receiver.url).unwrap()["webhook"]["id"].clone();
    let site = site.restart(&[], |_| {});
    assert_eq!(hook(&site.admin, &receiver.url).fields(), ["url:not_allowed"]);
    site.admin.live("News");
    eventually(|| state(&site.admin)["lastError"].as_str().is_some_and(|error| error.contains("not public")), true);
    assert!(receiver.received().is_empty());
    site.admin.mutate("deleteWebhook", json!({ "id": id }), "").unwrap();
    assert_eq!(site.database.count("deliveries"), 0);
}

#[test]
fn an_article_that_loses_an_old_slug_is_announced_with_it() {
    let (site, receiver) = (Site::with(PRIVATE), StandIn::new(|_| Some((204, ""))));
    site.admin.rename(&site.admin.live("One"), "Two");
    hook(&site.admin, &receiver.url).unwrap();
    site.admin.mutate("addOldSlug", json!({ "articleId": site.admin.draft("Hidden"), "slug": "one" }), "id").unwrap();
    eventually(|| events(&receiver), ["article.updated two one"]);
}

/// A receiver whose status the test can change.
fn answering(status: u16) -> (StandIn, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(status));
    let read = status.clone();
    (StandIn::new(move |_| Some((read.load(Relaxed), ""))), status)
}

fn send_test(admin: &Client) -> Value {
    admin.mutate("testWebhook", json!({ "id": 1 }), "paused attempts { type status }").unwrap()
}

#[test]
fn a_410_pauses_the_webhook_and_drops_its_queue_until_a_test_succeeds() {
    let (site, (receiver, status)) = (Site::with(PRIVATE), answering(410));
    hook(&site.admin, &receiver.url).unwrap();
    site.admin.live("Unheard");
    eventually(
        || site.admin.run("{ webhooks { paused pending } }").unwrap(),
        json!([{ "paused": true, "pending": 0 }]),
    );
    site.admin.live("Not queued");
    assert_eq!(
        (state(&site.admin)["pending"].take(), send_test(&site.admin)["paused"].take()),
        (json!(0), json!(true))
    );

    status.store(200, Relaxed);
    let tried = [("webhook.test", 200), ("webhook.test", 410), ("article.published", 410)];
    let attempts = tried.map(|(kind, status)| json!({ "type": kind, "status": status }));
    assert_eq!(send_test(&site.admin), json!({ "paused": false, "attempts": attempts }));
    let kinds = site.database.column("SELECT kind FROM events WHERE kind LIKE 'webhook%' ORDER BY id");
    assert_eq!(kinds, ["webhook.created", "webhook.paused", "webhook.resumed"]);
    assert_eq!((0..20).map(|_| send_test(&site.admin)["attempts"].as_array().unwrap().len()).max(), Some(20));
    assert_eq!(site.account("EDITOR").mutate("testWebhook", json!({ "id": 1 }), "id").code(), "FORBIDDEN");
}

#[test]
fn retry_after_holds_back_all_of_a_webhooks_events_until_its_time_or_a_test() {
    let (site, (busy, status), other) = (Site::with(PRIVATE), answering(429), StandIn::new(|_| Some((200, ""))));
    hook(&site.admin, &busy.url).and(hook(&site.admin, &other.url)).unwrap();
    site.admin.live("First");
    eventually(|| site.database.column("SELECT url FROM webhooks WHERE quiet_until IS NOT NULL").len(), 1);
    site.clock.advance(Duration::from_secs(500));
    for count in [2, 3] {
        site.admin.live("Later");
        eventually(|| other.received().len(), count);
    }
    assert_eq!(busy.received().len(), 1);

    site.clock.advance(Duration::from_secs(100));
    eventually(|| site.database.count("webhook_attempts"), 5);
    status.store(200, Relaxed);
    send_test(&site.admin);
    eventually(|| site.database.count("deliveries"), 0);
}

#[test]
fn deleting_is_sent_for_a_once_public_article_that_was_scheduled_and_renamed() {
    let (site, receiver) = (Site::with(PRIVATE), StandIn::new(|_| Some((204, ""))));
    let (admin, id) = (&site.admin, site.admin.live("Known"));
    admin.publish_at(&id, &after(HOUR)).unwrap();
    admin.rename(&id, "Hidden");
    hook(admin, &receiver.url).and(admin.delete(&id, None)).unwrap();
    eventually(|| events(&receiver), ["article.deleted known"]);
}
