//! No client can make the others wait. How long they do wait is for the benchmark.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use crate::support::*;

fn aliases(count: usize, field: &str) -> String {
    (0..count).map(|n| format!("a{n}: {field} ")).collect()
}

fn connect(client: &Client) -> TcpStream {
    let stream = TcpStream::connect(client.address).unwrap();
    stream.set_read_timeout(Some(HOUR / 60)).unwrap();
    stream
}

fn is_healthy(stream: &mut TcpStream) -> bool {
    let mut reply = [0; 1000];
    let sent = stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n");
    sent.and_then(|()| stream.read(&mut reply)).is_ok() && reply.starts_with(b"HTTP/1.1 200")
}

#[test]
fn aliases_of_one_field_share_its_statements() {
    let site = Site::with(&["--cache-mb=0"]);
    site.admin.live_with(json!({ "title": "Zebra", "tags": ["a"] }));
    for field in [
        "tags(locale: \"en\") { name }",
        "locales { count }",
        "article(id: 1) { body }",
        "articleBySlug(slug: \"zebra\") { status }",
        "articles { totalCount nodes { title } }",
        "search(query: \"zebra\") { nodes { snippetHtml } }",
        "changes { nodes { type } }",
        "shortLinks { totalCount }",
        "pins { count }",
    ] {
        let statements =
            |count| site.statements(|| drop(site.admin.run(&format!("{{ {} }}", aliases(count, field))).unwrap()));
        assert_eq!(statements(10), statements(1), "{field}");
    }
    let reply = site.anyone.post(json!({ "query": "{ a: article(id: 1) { id } b: article(id: 2) { id } }" })).json();
    assert_eq!(reply["data"], json!({ "a": { "id": "1" }, "b": null }));
}

#[test]
fn a_reply_is_whole_whichever_lane_it_grows_into_and_a_mutation_runs_once() {
    let site = Site::new();
    let (id, body) = (site.admin.live("Long"), "x".repeat(50_000));
    let update =
        format!("mutation {{ updateArticle(id: {id}, input: {{body: \"{body}\"}}) {{ {} }} }}", aliases(30, "body"));
    assert_eq!(site.admin.run(&update).unwrap()["a29"], body);
    assert_eq!(site.database.count("revisions"), 2);
    for count in [10, 30, 300] {
        let read = site.anyone.read(&id, &aliases(count, "body"));
        assert_eq!(read.as_object().unwrap().values().filter(|own| **own == body).count(), count);
    }
}

#[test]
fn unread_replies_hold_up_only_strangers_large_ones_and_only_until_they_go() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Long", "body": "x".repeat(50_000) }));
    let query = |count| format!("{{ article(id: {id}) {{ {} }} }}", aliases(count, "body"));
    let unread = [800, 801].map(|count| {
        let mut stream = site.anyone.begin(&query(count)).finish();
        stream.read_exact(&mut [0; 12]).unwrap();
        stream
    });
    let codes =
        together([(&site.anyone, 300), (&site.anyone, 30), (&site.admin.key("READER"), 300)], |(client, count)| {
            client.run(&query(count)).code()
        });
    assert_eq!(codes, ["RATE_LIMITED", "ok", "ok"]);
    drop(unread);
    assert_eq!(site.anyone.run(&query(300)).code(), "ok");
}

#[test]
fn an_address_has_30_wrong_passwords_and_10_sign_ups_unless_it_has_a_staff_key() {
    let site = Site::with(&["--rate-limit=6000", "--signup=true", "--trusted-proxies=127.0.0.1"]);
    let [guesser, neighbour] =
        ["203.0.113.1", "203.0.113.2"].map(|address| site.anyone.with("x-forwarded-for", address));
    let front_end = site.admin.key("READER").with("x-forwarded-for", "203.0.113.1");
    let sign_in = |client: &Client, email: &str| {
        client.mutate("signIn", json!({ "email": email, "password": PASSWORD }), "token")
    };

    assert_eq!(tally(&together(0..35, |_| sign_in(&neighbour, ADMIN)), "ok"), 35);
    let guesses = together(0..40, |n| sign_in(&guesser, &format!("{n}@example.com")));
    assert_eq!([tally(&guesses, "UNAUTHENTICATED"), tally(&guesses, "RATE_LIMITED")], [30, 10]);
    assert_eq!(
        [&guesser, &neighbour, &front_end].map(|client| sign_in(client, ADMIN).code()),
        ["RATE_LIMITED", "ok", "ok"]
    );
    site.clock.advance(HOUR / 4);
    assert_eq!(sign_in(&guesser, ADMIN).code(), "ok");

    let sign_ups = |prefix: &str| {
        let one = |n| {
            format!(
                "a{n}: signUp(input: {{email: \"{prefix}{n}@example.com\", name: \"N\", password: {PASSWORD:?}}}) {{ token }} "
            )
        };
        format!("mutation {{ {} }}", (0..12).map(one).collect::<String>())
    };
    assert_eq!((guesser.run(&sign_ups("a")).code(), site.database.count("accounts")), ("RATE_LIMITED".into(), 11));
    assert_eq!(front_end.run(&sign_ups("b")).code(), "ok");
}

#[test]
fn an_idle_connection_outlasts_a_silent_or_slow_one_and_then_ends() {
    let (site, brief) = (Site::new(), Site::with(&["--idle-seconds=1"]));
    let [mut idle, mut slow, mut silent, mut briefly_idle] =
        [&site, &site, &site, &brief].map(|site| connect(&site.anyone));
    assert!([&mut idle, &mut slow, &mut briefly_idle].into_iter().all(is_healthy));
    slow.write_all(b"GET /hea").unwrap();
    for ended in [&mut briefly_idle, &mut silent, &mut slow] {
        assert_eq!(ended.read(&mut [0; 1000]).unwrap(), 0);
    }
    assert!(is_healthy(&mut idle));
}

#[cfg(unix)]
#[test]
fn idle_connections_give_way_when_descriptors_run_short() {
    let database = Database::new();
    let server = Process::run(&database, &mut limited(&database, "ulimit -n 64"));
    let mut held = Vec::new();
    for _ in 0..150 {
        let mut stream = connect(&server.anyone);
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        assert!(is_healthy(&mut stream));
        held.push(stream);
    }
    assert!(!is_healthy(&mut held[0]));
}
