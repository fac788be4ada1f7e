use crate::support::*;

#[test]
fn metrics_are_for_admins_and_their_labels_are_bounded() {
    let site = Site::new();
    assert_eq!([&site.anyone, &site.account("EDITOR")].map(|client| client.get("/metrics").status), [401, 403]);
    for number in 0..5 {
        site.anyone.get(&format!("/unknown{number}"));
    }
    assert_eq!(site.metric(r#"perene_http_requests_total{route="link",status="404"}"#), 5);
    assert!(!site.admin.get("/metrics").body.contains("unknown"));
}

#[test]
fn a_bug_shows_the_client_a_request_id_and_the_log_its_cause() {
    let database = Database::new();
    let server = Process::run(&database, perene(&database).env("PERENE_LOG_FORMAT", "json"));
    database.execute("ALTER TABLE slugs RENAME TO misplaced");
    let reply = server.anyone.post(json!({ "query": r#"{ articleBySlug(slug: "a") { status } }"# }));
    let (id, error) = (reply.header("x-request-id"), reply.json()["errors"][0].clone());
    assert_eq!(error["extensions"], json!({ "code": "INTERNAL", "requestId": id }));
    assert!(text(&error["message"]).contains(&id) && !reply.body.contains("slugs"), "{reply:?}");
    let logged: Value = serde_json::from_str(server.log().lines().find(|line| line.contains(&id)).unwrap()).unwrap();
    assert!(text(&logged["cause"]).contains("slugs"));
}

#[test]
fn a_forwarded_header_from_an_untrusted_proxy_is_warned_of_once() {
    let database = Database::new();
    let server = Process::start(&database);
    for _ in 0..3 {
        server.anyone.with("x-forwarded-for", "203.0.113.1").get("/abcd");
    }
    assert_eq!(server.log().matches("PERENE_TRUSTED_PROXIES").count(), 1);
    assert!(!server.log().contains("203.0.113.1"));
}

#[test]
fn expired_tokens_and_old_quota_rows_are_cleaned_up() {
    let site = Site::with(&["--links-per-hour=5"]);
    site.admin.key("AUTHOR").shorten("https://example.com/");
    assert_eq!([site.database.count("tokens"), site.database.count("quota_spends")], [2, 1]);
    let site = site.restart(&[], |clock| clock.advance(HOUR * 24 * 31));
    // The key stays, and so does the session that the restart signed in with.
    eventually(|| [site.database.count("tokens"), site.database.count("quota_spends")], [2, 0]);
}

#[test]
fn a_database_from_a_newer_release_is_refused() {
    let database = Database::new();
    drop(Process::start(&database));
    database.execute("INSERT INTO seaql_migrations (version, applied_at) VALUES ('9999_future', 0)");
    for words in [&["serve"][..], &["backup", "out"], &["account", "list"]] {
        assert!(fails(perene(&database).args(words).output().unwrap()).contains("newer release"), "{words:?}");
    }
}
