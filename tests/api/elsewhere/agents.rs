//! The official client and the conformance suite are in tests/clients.

use super::*;

fn send(client: &Client, message: Value) -> Reply {
    client.with("content-type", "application/json").send(reqwest::Method::POST, "/api/mcp", &message.to_string())
}

fn call(client: &Client, name: &str, arguments: Value) -> Result<Value, String> {
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    let result = send(client, message).json()["result"].take();
    let said = text(&result["content"][0]["text"]);
    if result["isError"] == true { Err(said) } else { Ok(serde_json::from_str(&said).unwrap()) }
}

#[test]
fn only_a_key_is_let_in_and_no_page_of_another_site() {
    let site = Site::new();
    let (key, ping) = (site.admin.key("READER"), json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }));
    let callers = [
        &site.anyone,
        &site.admin,
        &key.with("origin", "https://example.net"),
        &key.with("mcp-protocol-version", "1999"),
        &key,
    ];
    assert_eq!(callers.map(|client| send(client, ping.clone()).status), [401, 401, 403, 400, 200]);
    let others = [json!([ping]), json!(7), json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })];
    assert_eq!((others.map(|own| send(&key, own).status), key.get("/api/mcp").status), ([400, 400, 202], 405));
}

#[test]
fn each_tool_has_its_keys_rights_and_none_changes_what_readers_see() {
    let site = Site::new();
    let (id, [admin, reader]) = (coffee(&site), ["ADMIN", "READER"].map(|role| site.admin.key(role)));
    site.admin.translate(&id, "de", "Kaffee");
    site.admin.update(&id, json!({ "summary": "Newer." })).unwrap();
    call(&admin, "create_draft", json!({ "title": "Secret beans", "body": "Soon.", "kind": "PAGE" })).unwrap();
    call(
        &admin,
        "propose",
        json!({ "id": 1, "locale": "de", "title": "Geheim", "note": "Shorter", "expectedVersion": 1 }),
    )
    .unwrap();
    assert_eq!(
        staged(&site, &id, "title outdated keyName"),
        json!([{ "title": "Geheim", "outdated": true, "keyName": "test" }])
    );
    for (name, arguments, secret) in [
        ("search", json!({ "query": "beans" }), "Secret"),
        ("list_articles", json!({}), "Secret"),
        ("list_articles", json!({ "status": "DRAFT" }), "Secret"),
        ("read_article", json!({ "url": "/de/kaffee" }), "Geheim"),
        ("read_article", json!({ "id": "2" }), "Soon"),
        ("list_tasks", json!({}), "Shorter"),
    ] {
        assert_eq!(
            [&admin, &reader].map(|key| format!("{:?}", call(key, name, arguments.clone())).contains(secret)),
            [true, false],
            "{name}"
        );
    }
    for (arguments, refusal) in [
        (
            json!({ "id": id, "locale": "en", "title": "A", "expectedVersion": 1 }),
            "CONFLICT: This translation is at version 2",
        ),
        (json!({ "id": id, "locale": "fr", "title": "A" }), "VALIDATION_FAILED: body"),
        (json!({ "id": id, "locale": "en", "publish": true }), "VALIDATION_FAILED: publish"),
        (json!({ "id": id }), "VALIDATION_FAILED: locale"),
    ] {
        assert!(call(&admin, "propose", arguments).unwrap_err().starts_with(refusal), "{refusal}");
    }
    assert_eq!(
        (site.anyone.titles(json!({ "locale": "de" })), tasks(&site)),
        (vec!["Kaffee".into()], vec!["SUBMITTED".into()])
    );
}
