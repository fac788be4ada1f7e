#![cfg(unix)]

use std::{
    io::Read,
    net::{Shutdown, TcpStream},
    process::Command,
    sync::{Arc, Barrier, Mutex},
    thread,
};

use reqwest::Method;

use crate::support::*;

const SALE: &str = "https://example.com/sale";

const MODEL: &str = "type Note @page { count: Int }";

/// A file, a typed article that names it, a task, a redirect, a move and a new model. Returns the article's id once all
/// are acknowledged.
fn write_of_every_kind(admin: &Client) -> Option<String> {
    let file = admin.try_send(Method::POST, "/media?name=a.pdf", format!("%PDF-1.4 {}", rand::random::<u64>())).ok()?;
    let id = text(
        &admin
            .create(json!({ "title": "Durable", "body": file.json()["url"], "type": "Note", "values": { "count": 7 } }))
            .ok()?["id"],
    );
    admin.mutate("requestTranslation", json!({ "articleId": id, "locale": "fr" }), "state").ok()?;
    admin.redirect(&format!("/old/{id}"), &format!("/new/{id}")).ok()?;
    admin.move_under(&id, Some("1")).ok()?;
    admin.update("1", json!({ "title": format!("Top {id}") })).ok()?;
    admin.set_model(&format!("\"Changed for {id}\" {MODEL}")).ok()?;
    Some(id)
}

#[test]
fn acknowledged_writes_survive_kill_9() {
    let (database, acknowledged) = (Database::new(), Mutex::new(Vec::new()));
    for round in 1..=3 {
        let server = Process::start(&database);
        let admin = server.admin();
        if round == 1 {
            admin.page("Top", None);
            admin.set_model(MODEL).unwrap();
        }
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    while let Some(id) = write_of_every_kind(&admin) {
                        acknowledged.lock().unwrap().push(id);
                    }
                });
            }
            eventually(|| acknowledged.lock().unwrap().len() > round * 6, true);
            server.signal("KILL");
        });
    }
    let server = Process::start(&database);
    let admin = server.admin();
    let tasks = database.column("SELECT CAST(article_id AS TEXT) FROM tasks");
    for id in acknowledged.into_inner().unwrap() {
        let article = admin.read(&id, "slug body fields { ... on NoteFields { count } }");
        assert!(
            text(&article["slug"]).starts_with(&format!("{}/", admin.slug("1"))) && article["fields"]["count"] == 7,
            "{article}"
        );
        assert_eq!(admin.whereabouts(&text(&article["slug"])), format!("CURRENT {}", text(&article["slug"])));
        assert_eq!(admin.fetch(&article["body"]).status, 200);
        assert!(admin.resolve(&format!("/old/{id}")).ends_with(&format!("/new/{id}")) && tasks.contains(&id), "{id}");
    }
    assert_eq!(database.count("articles"), database.count("translations"));
}

#[test]
fn sigterm_finishes_the_request_in_flight_writes_the_clicks_and_exits_0() {
    let database = Database::new();
    let mut server = Process::start(&database);
    let admin = server.admin();
    let code = admin.shorten(SALE);
    let held = database.block_writers();
    let stream = admin.begin(r#"mutation { createArticle(input: {title: "Last", body: "B"}) { slug } }"#).finish();
    together(0..10, |_| server.anyone.visit(&code));
    server.signal("TERM");
    eventually(|| TcpStream::connect(server.anyone.address).is_err(), true);
    drop(held);
    assert!(std::io::read_to_string(stream).unwrap().contains(r#""slug":"last""#));
    assert_eq!(server.wait().code(), Some(0));
    assert_eq!(Process::start(&database).admin().link(&code)["clicks"], 10);
}

#[test]
fn a_client_that_hangs_up_does_not_leave_a_mutation_half_done() {
    // The look-up of the destination holds the mutation between its fields, from one meeting to the next.
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    let web_risk = StandIn::new(move |_| {
        tokio::task::block_in_place(|| [theirs.wait(), theirs.wait()]);
        Some((200, "{}"))
    });
    let site = Site::with(&["--web-risk-key=k", &format!("--web-risk-url={}", web_risk.url)]);
    let id = site.admin.live("Before");
    assert_eq!(site.anyone.whereabouts("before"), "CURRENT before");
    let fields = [
        format!(r#"updateArticle(id: {id}, input: {{title: "After"}}) {{ id }}"#),
        format!(r#"createShortLink(input: {{destination: "{SALE}"}}) {{ id }}"#),
        format!("pinArticle(articleId: {id}) {{ created }}"),
    ];
    let mut stream = site.admin.begin(&format!("mutation {{ {} }}", fields.join(" "))).finish();
    meeting.wait();
    let closed = stream.shutdown(Shutdown::Write).and_then(|()| stream.read(&mut [0]));
    meeting.wait();
    assert_eq!(closed.unwrap(), 0, "the server lets the connection go, unanswered");
    eventually(|| site.admin.pins(), [id]);
    assert_eq!(site.anyone.whereabouts("before"), "MOVED after");
}

#[test]
fn reads_and_redirects_go_on_while_the_writer_is_blocked() {
    let site = Site::with(&["--cache-mb=0"]);
    let (code, _) = (site.admin.shorten(SALE), site.admin.live("Readable"));
    let held = site.database.block_writers();
    assert_eq!(site.anyone.visit(&code), SALE);
    let blocked = site.admin.create(json!({ "title": "Blocked" }));
    assert!(blocked.code() == "UNAVAILABLE" && !blocked.message().contains("lock"), "{blocked:?}");
    assert_eq!([site.anyone.visit(&code), site.anyone.whereabouts("readable")], [SALE, "CURRENT readable"]);
    drop(held);
    eventually(|| site.admin.link(&code)["clicks"].clone(), 2);
    assert_eq!(site.database.count("articles"), 1);
}

#[test]
fn a_write_that_fails_halfway_changes_nothing() {
    let site = Site::new();
    let id = site.admin.live("Whole");
    site.database.execute(if site.database.is_postgres() {
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
         CREATE TRIGGER fail BEFORE INSERT ON revisions EXECUTE FUNCTION fail()"
    } else {
        "CREATE TRIGGER fail BEFORE INSERT ON revisions BEGIN SELECT RAISE(ABORT, 'disk_full'); END"
    });
    let failed = site.admin.update(&id, json!({ "title": "Half" }));
    assert!(failed.is_err() && !failed.message().contains("disk_full"), "{failed:?}");
    assert_eq!(["whole", "half"].map(|slug| site.admin.whereabouts(slug)), ["CURRENT whole", "null"]);
    assert_eq!(site.admin.article(&id)["slugHistory"], json!([]));
}

#[test]
fn a_full_disk_refuses_writes_keeps_reads_and_loses_nothing() {
    let database = Database::sqlite();
    let unlimited = perene(&database);
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 4000; exec \"$0\""]).arg(unlimited.get_program());
    limited.envs(unlimited.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let server = Process::run(&database, &mut limited);
    let admin = server.admin();
    let create = |admin: &Client| admin.create(json!({ "title": "Big", "body": "x".repeat(50_000) }));
    let stored = (0..500).take_while(|_| create(&admin).is_ok()).count();
    assert_eq!([create(&admin).code(), admin.whereabouts("big")], ["UNAVAILABLE", "CURRENT big"]);
    drop(server);
    create(&Process::start(&database).admin()).unwrap();
    assert_eq!(database.count("articles"), stored + 1);
}

#[test]
fn two_processes_start_together_and_keep_every_rule() {
    let database = Database::new();
    let servers = together(0..2, |_| Process::run(&database, perene(&database).env("PERENE_LINKS_PER_HOUR", "7")));
    assert_eq!(database.count("accounts"), 1);
    let admins = [servers[0].admin(), servers[1].admin()];
    let clients = || admins.iter().cycle().take(16);
    let ids = together(clients(), |client| client.live("Same"));
    assert_eq!(database.count("slugs"), 16);
    let pins = together(clients().zip(&ids), |(client, id)| client.pin(id));
    assert_eq!((tally(&pins, "ok"), tally(&pins, INVALID)), (10, 6));
    let links = together(clients(), |client| client.create_link(json!({ "destination": SALE })));
    assert_eq!((tally(&links, "ok"), tally(&links, "RATE_LIMITED")), (7, 9));
}
