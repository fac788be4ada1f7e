//! The editor's buttons do what they said when the page was drawn, or nothing.

use super::{Page, sign_in};
use crate::support::*;

const UPDATE: &str = "Update the live article";
const LATER: &str = "2199-01-31T09:00";

fn editor(browser: &Client, locale: &str) -> Page {
    Page::open(browser, &format!("/admin/articles/1/{locale}"))
}

fn staged(site: &Site) -> Value {
    site.admin.read("1", "stagedTranslations { body applyAt }")["stagedTranslations"].take()
}

#[test]
fn save_draft_never_publishes_whatever_a_colleague_did_meanwhile() {
    let site = Site::new();
    let (id, browser) = (site.admin.draft("One"), sign_in(&site, ADMIN));
    let stale = editor(&browser, "en");
    site.admin.publish(&id).unwrap();
    let refused = stale.press("Save draft", &[("body", "Embargoed.")]);
    assert_eq!((refused.status, refused.value("body")), (409, "Embargoed.".into()));
    let mut mine = refused.press("Save draft", &[]);
    for (colleague, live) in [("discardStagedTranslation", "Text."), ("applyStagedTranslation", "Embargoed. More.")] {
        site.admin.mutate(colleague, json!({ "articleId": id, "locale": "en" }), "id").unwrap();
        let typed = format!("{} More.", mine.value("body"));
        let refused = mine.press("Save draft", &[("body", &typed)]);
        assert!(refused.status == 409 && refused.html.contains(r#"class="primary" name="action" value="draft""#));
        mine = refused.press("Save draft", &[]);
        assert_eq!([&site.anyone.article(&id)["body"], &staged(&site)[0]["body"]], [live, &typed]);
    }
}

#[test]
fn one_save_covers_the_settings_says_which_are_seen_at_once_and_fails_whole() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    site.admin.live("Taken");
    site.admin.upload("a.png", include_bytes!("../media/pictures/palette.png"));
    let read = || site.anyone.read(&id, "body kind tags { name } cover { name }");
    let typed = [("body", "New."), ("tags", "tea"), ("coverId", "a.png"), ("kind", "page")];
    let refused = editor(&browser, "en").press("Save draft", &[&typed[..], &[("slug", "taken")]].concat());
    assert_eq!(read(), json!({ "body": "Text.", "kind": "POST", "tags": [], "cover": null }));
    assert_eq!(
        refused.press("Save draft", &[("slug", "one")]).says().split(" | ").next().unwrap(),
        "Draft saved. Readers do not see this text. Readers see these at once: Tags, Cover, Kind."
    );
    assert_eq!(
        read(),
        json!({ "body": "Text.", "kind": "PAGE", "tags": [{ "name": "tea" }], "cover": { "name": "a.png" } })
    );
}

#[test]
fn a_time_is_never_ignored_or_cancelled_without_a_word() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    for button in ["Save draft", "Submit for review", UPDATE] {
        let refused = editor(&browser, "en").press(button, &[("body", "Later."), ("at", LATER)]);
        assert!(refused.says().contains("Press Schedule") && staged(&site) == json!([]), "{button}");
    }
    let scheduled = editor(&browser, "en").press("Schedule", &[("body", "Later."), ("at", LATER)]);
    assert!(browser.get("/admin/articles").body.contains(&format!("Goes live at <time datetime=\"{LATER}")));
    assert!(scheduled.press(UPDATE, &[]).says().contains("goes live now instead"));
    let kept = scheduled.press("Cancel the time", &[("body", "Typed.")]);
    assert_eq!(staged(&site), json!([{ "body": "Typed.", "applyAt": null }]));
    kept.press("Schedule", &[("at", LATER)]);
    let colleague = sign_in(&site, &site.account("EDITOR").email);
    assert!(editor(&colleague, "en").press("Save draft", &[("body", "Theirs.")]).says().contains("That is cancelled"));
    assert_eq!(site.anyone.article(&id)["body"], "Text.");
}

#[test]
fn publishing_or_scheduling_a_draft_takes_the_text_on_the_screen() {
    for (button, at, status) in [("Publish now", "", "PUBLISHED"), ("Schedule", LATER, "SCHEDULED")] {
        let site = Site::new();
        let id = site.admin.draft("One");
        let input = json!({ "articleId": id, "locale": "en", "input": { "title": "One", "body": "Staged." } });
        site.admin.mutate("stageTranslation", input, "body").unwrap();
        editor(&sign_in(&site, ADMIN), "en").press(button, &[("title", "Two"), ("at", at)]);
        assert_eq!(
            site.admin.read(&id, "title body status stagedTranslations { body }"),
            json!({ "title": "Two", "body": "Staged.", "status": status, "stagedTranslations": [] })
        );
    }
}

#[test]
fn a_translation_stays_outdated_and_its_writers_until_someone_says_otherwise() {
    let site = Site::new();
    let (id, reviewer) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let translator = site.account_with("AUTHOR", json!({ "translates": ["fr"], "mayPublish": false }));
    let writer = sign_in(&site, &translator.email);
    editor(&writer, "fr").press("Submit for review", &[("title", "Un"), ("body", "Un long texte avec une faut.")]);
    site.admin.update(&id, json!({ "body": "Changed." })).unwrap();
    editor(&reviewer, "fr").press(UPDATE, &[("body", "Un long texte avec une faute.")]);
    let read = || {
        site.admin
            .read(&id, r#"translation(locale: "fr") { outdated revisions(first: 1) { nodes { editor { id } } } }"#)
    };
    let state = || {
        ["/outdated", "/revisions/nodes/0/editor/id"].map(|path| read()["translation"].pointer(path).unwrap().clone())
    };
    assert_eq!(state(), [json!(true), json!(translator.id)]);
    let half_way = editor(&writer, "fr").press("Save draft", &[("body", "À moitié.")]);
    assert!(half_way.html.contains("<ins>Changed"), "{}", half_way.html);
    half_way.press("Submit for review", &[("body", "Changé.")]);
    editor(&reviewer, "fr").press(UPDATE, &[("title", "Tout autre chose"), ("body", "Rien de pareil.")]);
    assert_eq!(state(), [json!(false), json!(site.admin.id)]);
}

#[test]
fn a_version_offers_its_address_back_and_a_language_is_corrected_by_its_name() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("Um"), sign_in(&site, ADMIN));
    site.admin.update(&id, json!({ "slug": "spoiled" })).unwrap();
    site.admin.translate(&id, "ja", "一");
    Page::open(&browser, "/admin/articles/1/en/revisions?revision=1").press("Restore this version", &[]);
    assert_eq!(editor(&browser, "en").press("Correct the language", &[("to", "Japanese")]).status, 409);
    let corrected = editor(&browser, "en").press("Correct the language", &[("to", "português (brasil)")]);
    assert_eq!(corrected.says(), "This text is now filed under Português (Brasil).");
    assert_eq!(
        site.anyone.read(&id, "defaultLocale translations { locale outdated }"),
        json!({ "defaultLocale": "pt-BR", "translations": [{ "locale": "pt-BR", "outdated": false }, { "locale": "ja", "outdated": false }] })
    );
    assert!(site.anyone.resolve("/en/um").ends_with(" /pt-BR/um"));
}

#[test]
fn a_row_counts_the_languages_that_it_does_not_show() {
    let site = Site::new();
    let id = site.admin.live("One");
    site.admin.live("Two");
    for locale in ["ar", "de", "es", "fr", "ja", "pt-BR"] {
        site.admin.translate(&id, locale, locale);
    }
    let list = sign_in(&site, ADMIN).get("/admin/articles").body;
    assert!(list.contains(">+3<") && list.contains(">missing: 6<") && list.contains(">Deutsch<"), "{list}");
}

#[test]
fn links_are_found_by_what_people_know_and_keep_their_tracking_and_domain() {
    let site = Site::with(&["--link-domains=https://go.example.org"]);
    let (id, browser) = (site.admin.live("Summer sale"), sign_in(&site, ADMIN));
    let make = |input: Value| site.admin.create_link(input).unwrap();
    make(json!({ "code": "exact", "destination": "https://example.com/?utm_source=a&b=1", "label": "Poster" }));
    make(json!({ "code": "follows", "articleId": id }));
    make(
        json!({ "code": "further", "destination": "https://example.net/", "domain": "go.example.org", "campaign": "Far" }),
    );
    for number in 0..3 {
        make(json!({ "destination": format!("https://example.com/?utm_source=a&b=1{number}"), "label": "Poster two" }));
    }
    let url = text(&site.anyone.article(&id)["url"]);
    for (typed, code, count) in [
        ("poster", "exact", 4),
        ("https://example.com/?utm_source=a&b=1", "exact", 4),
        ("sale summer", "follows", 1),
        (&url, "follows", 1),
    ] {
        let (mut codes, mut after) = (Vec::new(), NULL);
        for _ in 0..5 {
            let arguments = json!({ "filter": { "text": typed }, "first": 1, "after": after });
            let mut page = site.admin.query("shortLinks", arguments, "nodes { code } pageInfo { endCursor }").unwrap();
            codes.extend(each(&page["nodes"], "/code"));
            after = Some(page["pageInfo"]["endCursor"].take()).filter(|own| !own.is_null()).unwrap_or(after);
        }
        assert_eq!((codes[0].as_str(), codes.len()), (code, count), "{typed}");
    }
    Page::open(&browser, "/admin/links/exact").press("Follow this article", &[("articleId", "Summer sale")]);
    assert_eq!(site.anyone.visit("exact"), format!("{url}?utm_source=a"));
    assert_eq!(Page::open(&browser, "/admin/campaigns?name=far&days=7").value("domain"), "go.example.org");

    site.anyone.mutate("reportShortLink", json!({ "code": "follows", "reason": "Spam" }), "").unwrap();
    for host in ["example.net", "a.example.net"] {
        site.admin.mutate("blockHost", json!({ "host": host }), "host").unwrap();
    }
    let moderation = Page::open(&browser, "/admin/moderation");
    assert!(
        !moderation.html.contains("Block this host")
            && moderation.press("Unblock", &[]).says().contains("stays blocked")
    );
    let site = site.restart(&[], |_| {});
    assert!(sign_in(&site, ADMIN).get("/admin/links?q=further").body.contains("no longer served"));
}

#[test]
fn a_draft_that_is_saved_over_a_scheduled_text_does_not_go_live_at_its_time() {
    let site = Site::new();
    site.admin.live("One");
    let browser = sign_in(&site, ADMIN);
    for button in ["Save draft", "Submit for review"] {
        let scheduled = editor(&browser, "en").press("Schedule", &[("body", "Ready."), ("at", LATER)]);
        let said = scheduled.press(button, &[("body", "Half-written")]).says();
        assert!(said.contains("cancelled") && staged(&site)[0]["applyAt"] == NULL, "{said}");
    }
}

#[test]
fn publishing_a_draft_names_its_other_languages_and_asks_about_those_in_review() {
    let site = Site::new();
    let (id, browser) = (site.admin.draft("One"), sign_in(&site, ADMIN));
    site.admin.translate(&id, "es", "Uno");
    assert!(editor(&browser, "en").html.contains("Publishing also shows Español"));
    site.admin.mutate("submitForReview", json!({ "articleId": id, "locale": "es" }), "state").unwrap();
    let asked = editor(&browser, "en").press("Publish now", &[]);
    assert_eq!(site.anyone.article(&id), NULL);
    assert_eq!(asked.press("Publish all languages", &[]).says(), "The article is published.");
}
