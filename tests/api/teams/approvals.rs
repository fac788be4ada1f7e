//! An approval is of one text, and a task says what is true.

use super::{at, ok, schedule, stage, step, tasks, translator};
use crate::support::*;

/// A live article whose next text the admin has approved for an hour from now.
fn approved(site: &Site) -> String {
    let id = site.admin.live("Prices");
    stage(&site.admin, &id, "en", json!({ "title": "Next year's" })).unwrap();
    ok(&site.admin, "submitForReview", &id, "en");
    schedule(&site.admin, &id, "en");
    id
}

fn is_timed(site: &Site, id: &str) -> bool {
    site.admin.read(id, "stagedTranslations { applyAt }")["stagedTranslations"][0]["applyAt"] != NULL
}

fn set_aside(site: &Site, id: &str) -> Vec<String> {
    each(&site.admin.read(id, "setAsideTranslations { title }")["setAsideTranslations"], "/title")
}

#[test]
fn only_the_approvers_own_next_save_keeps_the_time_and_each_cancellation_is_an_event() {
    let site = Site::new();
    let (colleague, key) = (site.account("EDITOR"), site.admin.key("ADMIN"));
    let restage = |client: &Client, id: &str| drop(stage(client, id, "en", json!({ "title": "Half done" })).unwrap());
    type Change<'a> = &'a dyn Fn(&str);
    let changes: [(Change, bool); 6] = [
        (&|id| restage(&site.admin, id), true),
        (&|id| restage(&colleague, id), false),
        (&|id| restage(&key, id), false),
        (&|id| ok(&colleague, "cancelTask", id, "en"), false),
        (&|id| drop(colleague.update(id, json!({ "body": "A correction." })).unwrap()), false),
        (&|id| drop(colleague.update(id, json!({ "tags": ["money"] })).unwrap()), true),
    ];
    for (number, (change, keeps_its_time)) in changes.into_iter().enumerate() {
        let id = approved(&site);
        change(&id);
        let log = site.admin.query("events", json!({ "filter": { "articleId": id } }), "nodes { details }").unwrap();
        let is_cancellation = |event: &&Value| event["details"]["applyAt"]["from"].is_string();
        let cancellations = log["nodes"].as_array().unwrap().iter().filter(is_cancellation).count();
        assert_eq!((is_timed(&site, &id), cancellations), (keeps_its_time, usize::from(!keeps_its_time)), "{number}");
    }
    site.clock.advance(HOUR);
    let titles = || ["1", "2", "3", "4", "5", "6"].map(|id| text(&site.anyone.article(id)["title"]));
    eventually(titles, ["Half done", "Prices", "Prices", "Prices", "Prices", "Next year's"]);
}

#[test]
fn a_task_is_returned_as_soon_as_the_live_text_changes_under_its_approval() {
    let site = Site::new();
    let id = approved(&site);
    site.account("EDITOR").update(&id, json!({ "body": "A correction." })).unwrap();
    assert_eq!(tasks(&site.admin), ["en RETURNED"]);
    schedule(&site.admin, &id, "en");
    assert!(!is_timed(&site, &id));
}

#[test]
fn whoever_may_not_publish_cannot_discard_an_approved_text() {
    let site = Site::new();
    let (junior, id) = (site.account_with("EDITOR", json!({ "mayPublish": false })), approved(&site));
    assert_eq!(step(&junior, "discardStagedTranslation", &id, "en", json!({})), "FORBIDDEN");
    assert!(is_timed(&site, &id));
    ok(&site.admin, "discardStagedTranslation", &id, "en");
    assert_eq!(tasks(&site.admin), [""; 0]);
}

#[test]
fn a_translation_that_was_asked_for_is_still_wanted_when_its_submission_is_discarded() {
    let site = Site::new();
    let (translator, id) = (translator(&site, false), site.admin.draft("Menu"));
    ok(&site.admin, "requestTranslation", &id, "ja");
    stage(&translator, &id, "ja", json!({ "title": "献立" })).unwrap();
    ok(&translator, "submitForReview", &id, "ja");
    assert_eq!(step(&site.admin, "requestTranslation", &id, "ja", json!({})), "CONFLICT");
    ok(&translator, "discardStagedTranslation", &id, "ja");
    assert_eq!(tasks(&translator), ["ja REQUESTED"]);
}

#[test]
fn publishing_a_draft_ends_the_returned_tasks_of_the_languages_that_it_has() {
    let site = Site::new();
    let (admin, id) = (&site.admin, site.admin.draft("Proposal"));
    stage(admin, &id, "fr", json!({ "title": "Projet" })).unwrap();
    for locale in ["en", "fr"] {
        ok(admin, "submitForReview", &id, locale);
        assert_eq!(step(admin, "returnForChanges", &id, locale, json!({ "note": "Shorter." })), "ok");
    }
    admin.publish(&id).unwrap();
    assert_eq!(tasks(admin), ["fr RETURNED"]);
}

#[test]
fn a_text_is_set_aside_unless_its_own_writer_saves_it_again() {
    let site = Site::new();
    let (id, key, other_key) = (site.admin.live("Notes"), site.admin.key("EDITOR"), site.admin.key("EDITOR"));
    for (client, title) in
        [(&site.admin, "A"), (&site.admin, "B"), (&key, "C"), (&key, "D"), (&other_key, "E"), (&site.admin, "F")]
    {
        stage(client, &id, "en", json!({ "title": title })).unwrap();
    }
    assert_eq!(set_aside(&site, &id), ["E", "D", "B"]);
}

#[test]
fn a_deleted_translation_is_restored_with_its_slug() {
    let site = Site::new();
    let id = site.admin.live("Law");
    site.admin.upsert(&id, "fr", json!({ "title": "Le droit", "slug": "legal" })).unwrap();
    ok(&site.admin, "deleteTranslation", &id, "fr");
    let restored = site.admin.mutate("restoreRevision", at(&id, "fr", json!({ "version": 1 })), "slug slugIsCustom");
    assert_eq!(restored.unwrap(), json!({ "slug": "legal", "slugIsCustom": true }));
    assert_eq!(site.anyone.whereabouts("legal"), "CURRENT legal");
}
