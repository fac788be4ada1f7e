mod approvals;
mod outsiders;
mod properties;
pub mod sender;

use std::{path::Path, sync::Arc};

use crate::{released::stored_by, support::*};

fn at(id: &str, locale: &str, mut more: Value) -> Value {
    (more["articleId"], more["locale"]) = (id.into(), locale.into());
    more
}

pub fn stage(client: &Client, id: &str, locale: &str, mut input: Value) -> Answer {
    input.as_object_mut().unwrap().entry("body").or_insert("Staged.".into());
    client.mutate(
        "stageTranslation",
        at(id, locale, json!({ "input": input })),
        "version applyAt outdated source { version }",
    )
}

fn step(client: &Client, mutation: &str, id: &str, locale: &str, more: Value) -> String {
    client.mutate(mutation, at(id, locale, more), "__typename").code()
}

fn ok(client: &Client, mutation: &str, id: &str, locale: &str) {
    assert_eq!(step(client, mutation, id, locale, json!({})), "ok", "{mutation}");
}

fn schedule(client: &Client, id: &str, locale: &str) {
    assert_eq!(step(client, "scheduleStagedTranslation", id, locale, json!({ "at": after(HOUR) })), "ok");
}

fn tasks(client: &Client) -> Vec<String> {
    let nodes = client.run("{ tasks { nodes { locale state } } }").unwrap()["nodes"].take();
    each(&nodes, "/locale")
        .iter()
        .zip(each(&nodes, "/state"))
        .map(|(locale, state)| format!("{locale} {state}"))
        .collect()
}

fn translator(site: &Site, may_publish: bool) -> Client {
    site.account_with("AUTHOR", json!({ "translates": ["ja"], "mayPublish": may_publish }))
}

#[test]
fn a_draft_goes_to_a_translator_and_back_and_its_revision_names_them() {
    let site = Site::new();
    let (admin, translator, id) = (&site.admin, translator(&site, false), site.admin.draft("Launch"));
    ok(admin, "requestTranslation", &id, "fr");
    assert_eq!(translator.article(&id), NULL);
    ok(admin, "requestTranslation", &id, "ja");
    assert_eq!(step(&translator, "submitForReview", &id, "ja", json!({})), INVALID);
    stage(&translator, &id, "ja", json!({ "title": "発売" })).unwrap();
    ok(&translator, "submitForReview", &id, "ja");
    assert_eq!(step(&translator, "applyStagedTranslation", &id, "ja", json!({})), "FORBIDDEN");
    assert_eq!(step(admin, "returnForChanges", &id, "ja", json!({ "note": "x".repeat(2001) })), INVALID);
    assert_eq!(step(admin, "returnForChanges", &id, "ja", json!({ "note": "Shorter." })), "ok");
    assert_eq!((tasks(&translator), tasks(admin).len()), (vec!["ja RETURNED".to_owned()], 2));

    ok(admin, "applyStagedTranslation", &id, "ja");
    assert_eq!((tasks(admin), translator.article(&id)), (vec!["fr REQUESTED".to_owned()], NULL));
    let revisions = admin.read(&id, r#"translation(locale: "ja") { revisions { nodes { editor { id } } } }"#);
    assert_eq!(each(&revisions["translation"]["revisions"]["nodes"], "/editor/id"), [translator.id]);
    assert_eq!(
        admin.run("{ events(first: 1) { nodes { actor { id } } } }").unwrap()["nodes"][0]["actor"]["id"],
        admin.id
    );
}

#[test]
fn a_submitted_draft_s_task_ends_as_it_is_published_and_every_task_with_its_article() {
    let site = Site::new();
    let junior = site.account_with("AUTHOR", json!({ "mayPublish": false }));
    let id = junior.draft("Proposal");
    ok(&junior, "submitForReview", &id, "en");
    ok(&junior, "requestTranslation", &id, "de");
    site.admin.publish(&id).unwrap();
    assert_eq!(
        (tasks(&junior), junior.delete(&id, None).code()),
        (vec!["de REQUESTED".to_owned()], "FORBIDDEN".into())
    );
    site.admin.delete(&id, None).and(site.admin.restore(&id)).and(junior.delete(&junior.draft("Own"), None)).unwrap();
    assert_eq!((tasks(&site.admin).len(), junior.delete(&id, None).code()), (0, "FORBIDDEN".into()));
}

#[test]
fn an_admins_account_always_may_publish_and_a_key_only_while_its_account_may() {
    let site = Site::new();
    let editor = site.account("EDITOR");
    let key = editor.key("EDITOR");
    assert_eq!(
        site.admin.update_account(&site.admin.id, json!({ "mayPublish": false })).fields(),
        ["mayPublish:not_allowed"]
    );
    site.admin.update_account(&editor.id, json!({ "mayPublish": false, "translates": ["ja", "de", "ja"] })).unwrap();
    let expected = json!({ "mayPublish": false, "translates": ["de", "ja"], "apiKeys": [{ "mayPublish": false }] });
    assert_eq!(key.run("{ viewer { mayPublish translates apiKeys { mayPublish } } }").unwrap(), expected);
    assert_eq!(key.publish(&key.draft("No")).code(), "FORBIDDEN");
    assert_eq!(site.admin.update_account(&editor.id, json!({ "role": "ADMIN" })).code(), INVALID);
}

#[test]
fn what_someone_else_replaces_or_anyone_discards_is_set_aside_for_30_days() {
    let site = Site::new();
    let (editor, id, key) = (site.account("EDITOR"), site.admin.live("Contested"), site.admin.key("ADMIN"));
    for (client, title) in [(&editor, "Own slip"), (&editor, "First"), (&site.admin, "Second")] {
        stage(client, &id, "en", json!({ "title": title })).unwrap();
    }
    for mutation in ["applyStagedTranslation", "scheduleStagedTranslation"] {
        assert_eq!(step(&editor, mutation, &id, "en", json!({ "expectedStaged": 2 })), "CONFLICT");
    }
    ok(&editor, "discardStagedTranslation", &id, "en");
    let kept = || each(&key.read(&id, "setAsideTranslations { title }")["setAsideTranslations"], "/title");
    assert_eq!(kept(), ["Second", "First"]);
    assert_eq!(stage(&editor, &id, "en", json!({ "title": "Third" })).unwrap()["version"], 4);
    site.admin.live("Taken");
    assert_eq!(stage(&editor, &id, "en", json!({ "title": "T", "slug": "taken" })).code(), "CONFLICT");
    site.clock.advance(HOUR * 24 * 30);
    assert_eq!(kept(), [""; 0]);
}

#[test]
fn two_servers_apply_a_scheduled_text_once_also_after_both_were_down() {
    let site = Site::new();
    let (database, clock, id) = (site.database.clone(), site.clock.clone(), site.admin.live("Sale"));
    let start = |_| Site::on(database.clone(), clock.clone(), &[]);
    let second = start(0);
    let applied = || {
        database.column("SELECT locale FROM events WHERE kind = 'translation.saved' AND channel = 'clock' ORDER BY id")
    };
    for (locale, hours) in [("de", 1), ("fr", 2)] {
        stage(&site.admin, &id, locale, json!({ "title": locale })).unwrap();
        assert_eq!(
            step(&site.admin, "scheduleStagedTranslation", &id, locale, json!({ "at": after(HOUR * hours) })),
            "ok"
        );
    }
    clock.advance(HOUR);
    eventually(|| second.anyone.whereabouts("de"), "CURRENT de");
    drop((site, second));
    assert_eq!(applied(), ["de"]);

    clock.advance(HOUR);
    let both = together(0..2, start);
    assert_eq!(
        (applied(), tasks(&both[0].admin).len(), database.count("revisions")),
        (vec!["de".to_owned(), "fr".into()], 0, 3)
    );
}

#[test]
fn a_schedule_gives_way_to_a_newer_text_a_taken_slug_and_a_proposal() {
    let site = Site::new();
    let (admin, id) = (&site.admin, site.admin.live("Prices"));
    for (locale, input) in [
        ("en", json!({ "title": "Next" })),
        ("de", json!({ "title": "T", "slug": "preise" })),
        ("ja", json!({ "title": "値段" })),
    ] {
        stage(admin, &id, locale, input).unwrap();
        schedule(admin, &id, locale);
    }
    assert_ne!(stage(admin, &id, "ja", json!({ "title": "価格" })).unwrap()["applyAt"], NULL);
    assert_eq!(stage(&translator(&site, false), &id, "ja", json!({ "title": "無料" })).unwrap()["applyAt"], NULL);
    admin.update(&id, json!({ "body": "A correction." })).unwrap();
    admin.draft("Preise");
    site.clock.advance(HOUR);
    eventually(|| tasks(admin), ["en RETURNED", "de RETURNED"]);
    let notes = each(&admin.run("{ tasks { nodes { note } } }").unwrap()["nodes"], "/note");
    assert!(notes[0].contains("live text has changed") && notes[1].contains("slug"), "{notes:?}");
    assert_eq!(
        site.anyone.read(&id, "title translations { locale }"),
        json!({ "title": "Prices", "translations": [{ "locale": "en" }] })
    );
}

#[test]
fn a_withdrawn_translation_comes_back_as_it_was() {
    let site = Site::new();
    let (translator, id) = (translator(&site, true), site.admin.live("Sale"));
    translator.translate(&id, "ja", "特売");
    assert_eq!(step(&site.admin, "withdrawTranslation", &id, "en", json!({})), INVALID);
    ok(&translator, "withdrawTranslation", &id, "ja");
    assert_eq!(site.anyone.whereabouts("特売"), "MOVED sale");
    let back = translator.mutate("applyStagedTranslation", at(&id, "ja", json!({})), "slug slugIsCustom outdated");
    assert_eq!(back.unwrap(), json!({ "slug": "特売", "slugIsCustom": false, "outdated": false }));

    stage(&translator, &id, "ja", json!({ "title": "大特売" })).unwrap();
    ok(&translator, "withdrawTranslation", &id, "ja");
    ok(&translator, "applyStagedTranslation", &id, "ja");
    assert_eq!(site.anyone.whereabouts("特売"), "MOVED 大特売");
}

#[test]
fn a_text_knows_its_source_and_a_translator_names_none_from_before_they_could_see_it() {
    let site = Site::new();
    let (translator, id) = (translator(&site, true), site.admin.draft("Secret"));
    site.admin.rename(&id, "Recipe");
    site.admin.publish_at(&id, "2001-01-01T00:00:00Z").unwrap();
    site.admin.rename(&id, "Better recipe");
    let from = |version: i32| stage(&translator, &id, "ja", json!({ "title": "調理法", "sourceVersion": version }));
    assert_eq!([1, 9].map(|version| from(version).fields()), [["sourceVersion:invalid"]; 2]);
    assert_eq!(from(2).unwrap()["outdated"], true);

    let read = |client: &Client| {
        client.read(&id, r#"translation(locale: "ja") { outdated source { version } }"#)["translation"].take()
    };
    ok(&translator, "applyStagedTranslation", &id, "ja");
    assert_eq!(
        [read(&translator), read(&site.anyone)],
        [json!({ "outdated": true, "source": { "version": 2 } }), json!({ "outdated": true, "source": null })]
    );
    translator.translate(&id, "ja", "良い調理法");
    assert_eq!(step(&site.admin, "restoreRevision", &id, "ja", json!({ "version": 1 })), "ok");
    assert_eq!(read(&translator)["outdated"], true);
    site.admin.rename(&id, "Recipe");
    assert_eq!(read(&translator), json!({ "outdated": false, "source": { "version": 2 } }));
}

#[test]
fn a_released_database_keeps_its_staged_texts_and_outdated_marks_and_gains_sources() {
    let database = stored_by(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/released/563ecd0"));
    let site = Site::on(Arc::new(database), Default::default(), &[]);
    let read = site
        .admin
        .read("1", "translations { outdated source { title } } stagedTranslations { title version outdated }");
    let behind = json!({ "outdated": true, "source": { "title": "Trees" } });
    assert_eq!(read["translations"], json!([{ "outdated": false, "source": null }, behind, behind]));
    assert_eq!(read["stagedTranslations"], json!([{ "title": "Obstgarten", "version": 1, "outdated": false }]));
    assert_eq!(stage(&site.admin, "1", "de", json!({ "title": "Garten" })).unwrap()["version"], 2);
}

#[test]
fn a_preview_link_is_a_private_page_in_each_language_or_the_front_ends() {
    let site = Site::new();
    let id = site.admin.draft("<i>Draft");
    stage(&site.admin, &id, "ar", json!({ "title": "مسودة", "body": "**نص**" })).unwrap();
    let link =
        |site: &Site| text(&site.admin.mutate("createPreviewToken", json!({ "articleId": id }), "url").unwrap()["url"]);
    let path = link(&site).replace("https://lk.example.com", "");
    let page = site.anyone.get(&path);
    assert!(page.body.contains("<h1>&#60;i&#62;Draft") && page.body.contains(r#"href="?locale=ar""#), "{page:?}");
    assert_eq!(
        ["cache-control", "referrer-policy", "x-robots-tag"].map(|name| page.header(name)),
        ["private, no-store", "no-referrer", "noindex, nofollow"]
    );
    assert!(site.anyone.get(&path.replace("=en", "=ar")).body.contains("<strong>نص</strong>"));
    assert_eq!(site.anyone.get("/articles/preview/unknown").status, 404);
    let site = site.restart(&["--preview-url=https://www.example.com/{locale}/p?t={token}"], |_| {});
    assert!(link(&site).starts_with("https://www.example.com/en/p?t=perene_preview_"));
}
