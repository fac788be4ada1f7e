//! Beside the programs that stand in front of Perene and behind it.
#![cfg(unix)]

use std::{collections::HashSet, fs, io::Read, net::TcpStream, process::Command};

use crate::support::*;

#[test]
#[ignore = "needs nginx"]
fn nginx_reuses_a_connection_that_lay_idle_for_longer_than_headers_may_take() {
    let site = Site::new();
    let nginx = Neighbour::nginx(
        &format!("upstream perene {{ server {}; keepalive 8; }}", site.anyone.address),
        r#"location / { proxy_pass http://perene; proxy_http_version 1.1; proxy_set_header Connection ""; }"#,
    );
    let ask = || nginx.client.post(json!({ "query": "{ __typename }" })).status;
    together(0..8, |_| ask());
    let held = established_to(site.anyone.address.port());
    // A connection that says nothing is closed at the limit for headers, which the idle ones must outlast.
    assert_eq!(TcpStream::connect(site.anyone.address).unwrap().read(&mut [0]).unwrap(), 0);
    eventually(|| established_to(site.anyone.address.port()).is_superset(&held), true);
    assert_eq!((held.is_empty(), ask()), (false, 200));
}

/// The near ends of the connections to a port. While other tests connect, one reading may repeat or skip a row.
fn established_to(port: u16) -> HashSet<String> {
    let table = fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[2].ends_with(&format!(":{port:04X}")) && row[3] == "01").map(|row| row[1].into()).collect()
}

#[test]
#[ignore = "needs nginx and openssl"]
fn a_webhook_over_https_is_delivered_only_under_an_authority_that_the_system_trusts() {
    let (database, receiver) = (Database::new(), StandIn::new(|_| Some((200, ""))));
    let folder = database.folder.path();
    succeeds(Command::new("sh").args(["-c", CERTIFICATES]).current_dir(folder).output().unwrap());
    let tls = format!("ssl_certificate {0}/server.crt; ssl_certificate_key {0}/server.key;", folder.display());
    let nginx = Neighbour::nginx_listening("ssl", &tls, &format!("location / {{ proxy_pass {}; }}", receiver.url));

    for (authority, error) in [("other.crt", Some("certificate")), ("authority.crt", None)] {
        let mut command = perene(&database);
        let server = Process::run(
            &database,
            command.arg("--webhook-allow-private").env("SSL_CERT_FILE", folder.join(authority)),
        );
        let url = format!("https://localhost:{}/hook", nginx.client.address.port());
        let id =
            server.admin().mutate("createWebhook", json!({ "url": url }), "webhook { id }").unwrap()["webhook"]["id"]
                .take();
        let tried = server.admin().mutate("testWebhook", json!({ "id": id }), "lastError").unwrap();
        assert_eq!(tried["lastError"].as_str().map(|own| own.contains("certificate")), error.map(|_| true), "{tried}");
        assert_eq!(receiver.received().len(), usize::from(error.is_none()));
    }
}

#[test]
#[ignore = "needs prlimit"]
fn a_full_disk_says_so_and_the_server_is_ready_again_once_there_is_room() {
    let database = Database::sqlite();
    drop(Process::start(&database));
    let server = Process::run(&database, &mut limited(&database, "trap '' XFSZ; ulimit -S -f 3000"));
    let admin = server.admin();
    let id = admin.live("Stored");
    let refused = (0..200)
        .map(|_| admin.create(json!({ "title": "Long", "body": "x".repeat(50_000) })))
        .find(Result::is_err)
        .unwrap();
    assert!(refused.code() == "UNAVAILABLE" && refused.message().contains("disk is full"), "{refused:?}");
    let ready = server.anyone.get("/readyz");
    assert_eq!((ready.status, ready.body.as_str()), (503, "The database's disk is full.\n"));
    assert_eq!(server.anyone.article(&id)["title"], "Stored");
    eventually(|| server.log().contains("looking for room"), true);
    assert_eq!(server.anyone.get("/readyz").status, 503);

    succeeds(Command::new("prlimit").args([&format!("--pid={}", server.id()), "--fsize=unlimited"]).output().unwrap());
    eventually(|| server.anyone.get("/readyz").status, 200);
    assert_eq!((admin.create(json!({ "title": "Room" })).code(), database.count("webhooks")), ("ok".into(), 0));
}

#[test]
fn another_programs_migrations_are_not_called_a_newer_release() {
    let database = Database::new();
    fs::write(database.folder.path().join("perene.db"), "").unwrap();
    database.execute(
        "CREATE TABLE seaql_migrations (version VARCHAR PRIMARY KEY, applied_at BIGINT NOT NULL);
         INSERT INTO seaql_migrations VALUES ('m20220101_000001_users', 1)",
    );
    assert!(fails(perene(&database).output().unwrap()).contains("another program's migrations"));
}
