use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering::SeqCst},
};

use super::*;
use crate::console::{Page, sign_in};

/// DeepL and the chat API as their docs describe them. It fails with the status that it is given, unless that is 200.
fn translator(kind: &str) -> (Site, StandIn, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(200));
    let wanted = status.clone();
    let stand_in = StandIn::new(move |request| {
        let sent: Value = serde_json::from_str(&request.body).unwrap();
        let (scheme, reply) = match request.uri.as_str() {
            "/v2/translate" => {
                let texts = each(&sent["text"], "");
                let is_known = ["DE", "PT-BR", "ZH-HANT", "NB", "EN-GB"].contains(&&*text(&sent["target_lang"]));
                if texts.len() > 50
                    || request.body.len() > 128 << 10
                    || sent["tag_handling"] != "xml"
                    || sent["source_lang"] != "EN"
                    || !is_known
                {
                    return Some((400, "{}"));
                }
                (
                    "DeepL-Auth-Key",
                    json!({ "translations": Vec::from_iter(texts.iter().map(|own| json!({ "text": capitals(own) }))) }),
                )
            }
            _ => {
                let content = capitals(&text(&sent["messages"][1]["content"])).replace(r#"GARBLE <g id="1">"#, "");
                (
                    "Bearer",
                    json!({ "choices": [{ "finish_reason": "stop", "message": { "content": format!("<think>So.</think>\n{content}") } }] }),
                )
            }
        };
        let is_ours = request.headers["authorization"] == format!("{scheme} a-secret");
        Some(if is_ours { (wanted.load(SeqCst), &*reply.to_string().leak()) } else { (403, "{}") })
    });
    let flags = [format!("--translator={kind}"), format!("--translator-url={}", stand_in.url)];
    (Site::with(&[&flags[0], &flags[1], "--translator-key=a-secret", "--translator-model=small"]), stand_in, status)
}

fn ask(client: &Client, id: &str, locale: &str) -> Answer {
    client.mutate("requestTranslation", json!({ "articleId": id, "locale": locale, "byMachine": true }), "state")
}

fn note(site: &Site) -> String {
    text(&site.admin.query("tasks", json!({}), "nodes { note }").unwrap()["nodes"][0]["note"])
}

#[test]
fn a_draft_waits_for_a_person_and_only_what_changed_is_sent_again() {
    for kind in ["deepl", "openai"] {
        let (site, stand_in, _) = translator(kind);
        let (id, editor) = (coffee(&site), site.account("EDITOR"));
        site.admin.mutate("requestTranslation", json!({ "articleId": id, "locale": "de" }), "state").unwrap();
        ask(&editor.key("EDITOR"), &id, "de").unwrap();
        eventually(|| tasks(&site), ["SUBMITTED"]);
        assert_eq!(
            staged(&site, &id, "body byMachine keyName editor { id }"),
            json!([{ "body": IN_CAPITALS, "byMachine": true, "keyName": "test", "editor": { "id": editor.id } }])
        );
        assert!(sign_in(&site, ADMIN).get("/admin/articles/1/de").body.contains("Translated by machine"));
        let again = json!({ "articleId": id, "locale": "de", "input": { "title": "COFFEE", "body": IN_CAPITALS } });
        assert_eq!(site.admin.mutate("stageTranslation", again, "byMachine").unwrap()["byMachine"], false);
        assert_eq!([ask(&editor, &id, "de"), ask(&editor, &id, "en")].map(|own| own.code()), ["CONFLICT", INVALID]);
        apply(&site, &id);

        site.admin.update(&id, json!({ "body": BODY.replace("slowly", "gently") })).unwrap();
        let before = stand_in.received().len();
        Page::open(&sign_in(&site, ADMIN), "/admin/articles/1/en").press("Draft all by machine", &[]);
        eventually(|| tasks(&site), ["SUBMITTED"]);
        let [sent] = &stand_in.received()[before..] else { panic!("{:?}", stand_in.received()) };
        assert!(sent.body.contains("Pour gently.") && !sent.body.contains("Grind"));
    }
    let site = Site::new();
    assert_eq!(ask(&site.admin, &coffee(&site), "de").code(), "UNAVAILABLE");
}

#[test]
fn a_long_text_goes_in_batches_and_each_language_by_deepls_name() {
    let (site, stand_in, _) = translator("deepl");
    let id = site.admin.live_with(
        json!({ "title": "Long", "body": (0..120).map(|number| format!("Line {number}.\n\n")).collect::<String>() }),
    );
    for locale in ["pt", "zh-TW", "no", "en-AU"] {
        ask(&site.admin, &id, locale).unwrap();
    }
    eventually(|| tasks(&site), ["SUBMITTED"; 4]);
    assert_eq!(stand_in.received().len(), 4 * 3);
}

#[test]
fn a_passing_failure_is_tried_again_and_any_other_returns_the_task_with_its_cause() {
    let (site, stand_in, status) = translator("openai");
    let id = site.admin.live("Tea");
    let waits =
        || site.database.column("SELECT CAST(attempts AS TEXT) FROM tasks") == ["1"] && !stand_in.received().is_empty();
    status.store(503, SeqCst);
    ask(&site.admin, &id, "de").unwrap();
    eventually(waits, true);
    let mine = json!({ "articleId": id, "locale": "de", "input": { "title": "Mine", "body": "Mine." } });
    site.admin.mutate("stageTranslation", mine, "title").unwrap();
    status.store(200, SeqCst);
    eventually(|| (site.clock.advance(HOUR / 60), tasks(&site)).1, ["RETURNED"]);
    assert_eq!((note(&site).contains("meanwhile"), staged(&site, &id, "title")), (true, json!([{ "title": "Mine" }])));
    site.admin.mutate("discardStagedTranslation", json!({ "articleId": id, "locale": "de" }), "id").unwrap();

    for (answer, body, cause) in
        [(456, "A.", "quota"), (401, "A.", "refused PERENE_TRANSLATOR_KEY"), (200, "Garble *this*.", "“Garble this.”")]
    {
        status.store(answer, SeqCst);
        site.admin.update(&id, json!({ "body": body })).and(ask(&site.admin, &id, "de")).unwrap();
        eventually(|| tasks(&site), ["RETURNED"]);
        assert!(note(&site).contains(cause) && staged(&site, &id, "title") == json!([]), "{}", note(&site));
    }
    status.store(429, SeqCst);
    site.admin.update(&id, json!({ "body": "B." })).and(ask(&site.admin, &id, "de")).unwrap();
    eventually(waits, true);
    status.store(200, SeqCst);
    eventually(|| (site.clock.advance(HOUR / 60), tasks(&site)).1, ["SUBMITTED"]);
}
