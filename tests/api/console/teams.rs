use super::{Page, sign_in};
use crate::support::*;

fn labels(page: &Page) -> Vec<String> {
    page.buttons()
        .into_iter()
        .map(|button| button.label)
        .filter(|label| !["Sign out", "English", "Português", "Español"].contains(&label.as_str()))
        .collect()
}

#[test]
fn each_person_sees_only_the_buttons_that_they_may_press() {
    let site = Site::new();
    let id = site.admin.live("One");
    site.admin.translate(&id, "ja", "一");
    let buttons = |role, grants| {
        labels(&Page::open(&sign_in(&site, &site.account_with(role, grants).email), "/admin/articles/1/ja"))
    };
    assert_eq!(
        buttons("AUTHOR", json!({ "translates": ["ja"], "mayPublish": false })),
        ["Save draft", "Submit for review"]
    );
    assert_eq!(
        buttons("AUTHOR", json!({ "translates": ["ja"] })),
        ["Save draft", "Submit for review", "Update the live article", "Schedule", "Withdraw this translation"]
    );
    assert_eq!(
        buttons("EDITOR", json!({ "mayPublish": false })),
        ["Save draft", "Submit for review", "Make a preview link", "Request"]
    );
}

#[test]
fn a_reviewer_approves_only_what_was_shown() {
    let site = Site::new();
    let junior = site.account_with("AUTHOR", json!({ "mayPublish": false }));
    let (id, writer, reviewer) = (junior.draft("One"), sign_in(&site, &junior.email), sign_in(&site, ADMIN));
    let open = |client| Page::open(client, "/admin/articles/1/en");
    for (approval, first, second) in
        [("Publish now", "Read.", "Slipped in."), ("Update the live article", "Read again.", "Slipped in again.")]
    {
        open(&writer).press("Submit for review", &[("body", first)]);
        let read = open(&reviewer);
        open(&writer).press("Submit for review", &[("body", second)]);
        let refused = read.press(approval, &[]);
        assert_eq!((refused.status, refused.value("body")), (409, second.into()));
        refused.press(approval, &[]);
        assert_eq!(site.anyone.article(&id)["body"], second);
    }
    assert_eq!(site.database.column("SELECT DISTINCT CAST(editor_id AS TEXT) FROM revisions"), [junior.id]);
}

#[test]
fn someone_who_saves_beside_a_staged_text_sees_their_own_and_a_set_aside_one_comes_back() {
    let site = Site::new();
    let (_, mine, theirs) =
        (site.admin.live("One"), sign_in(&site, ADMIN), sign_in(&site, &site.account("EDITOR").email));
    let open = |client| Page::open(client, "/admin/articles/1/en");
    let earlier = open(&mine);
    open(&theirs).press("Save draft", &[("body", "Theirs.")]);
    let saved = earlier.press("Update the live article", &[("body", "Mine.")]);
    assert!(saved.value("body") == "Mine." && saved.says().contains("also a draft"), "{}", saved.says());
    let replaced = saved.press("Save draft", &[("body", "Mine, later."), ("slug", "mine")]).press("Save draft", &[]);
    let staged = || site.admin.read("1", "stagedTranslations { body slug }")["stagedTranslations"].take();
    assert_eq!(staged(), json!([{ "body": "Mine, later.", "slug": "mine" }]));
    assert_eq!(replaced.press("Make it the draft again", &[]).value("body"), "Theirs.");
    assert_eq!(staged(), json!([{ "body": "Theirs.", "slug": null }]));
}

#[test]
fn a_new_account_with_languages_only_translates_unless_the_box_is_unticked() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN);
    for (number, (translates, ticked)) in [("ja", "on"), ("ja", ""), ("", "on")].into_iter().enumerate() {
        let (page, email) = (Page::open(&browser, "/admin/accounts"), format!("{number}@example.com"));
        page.press("Save", &[("email", &email), ("name", "N"), ("translates", translates), ("translatesOnly", ticked)]);
    }
    assert_eq!(site.database.column("SELECT email FROM accounts WHERE translates_only"), ["0@example.com"]);
    assert_eq!(site.database.count("accounts"), 4);
}

#[test]
fn an_editor_sets_and_cancels_an_expiry() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("Offer"), sign_in(&site, ADMIN));
    for (typed, stored) in [("2199-01-31T09:00", json!("2199-01-31T09:00:00.000Z")), ("", NULL)] {
        Page::open(&browser, "/admin/articles/1/en").press("Set the expiry", &[("expiresAt", typed)]);
        assert_eq!(site.anyone.read(&id, "expiresAt")["expiresAt"], stored);
    }
}

#[test]
fn submitting_a_draft_that_was_published_meanwhile_changes_nothing() {
    let site = Site::new();
    let writer = site.account_with("EDITOR", json!({ "mayPublish": false }));
    let (id, browser) = (writer.draft("One"), sign_in(&site, &writer.email));
    let page = Page::open(&browser, "/admin/articles/1/en");
    site.admin.publish(&id).and(site.admin.update_account(&writer.id, json!({ "mayPublish": true }))).unwrap();
    let refused = page.press("Submit for review", &[("body", "Not reviewed.")]);
    assert_eq!((refused.status, refused.value("body")), (409, "Not reviewed.".into()));
    assert_eq!((site.anyone.article(&id)["body"].take(), site.database.count("tasks")), ("Text.".into(), 0));
}
