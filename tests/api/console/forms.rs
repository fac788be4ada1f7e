//! The mechanisms that every form has, without JavaScript.

use std::collections::BTreeSet;

use regex::Regex;
use reqwest::Method;

use super::{Page, sign_in};
use crate::support::*;

const PAGES: &[&str] = &[
    "articles?status=deleted",
    "articles/new",
    "articles/1/en",
    "articles/1/ar",
    "articles/1/ja",
    "articles/1/en/revisions?revision=1",
    "articles/2/ja",
    "articles/3/en",
    "tasks",
    "articles/4/en",
    "articles/8/en",
    "pages",
    "pages?move=10",
    "broken-links",
    "redirects",
    "media/1",
    "media?avatar=1",
    "tags?tag=Coffee&locale=pt",
    "bios?account=2",
    "redirects?edit=/newsletter",
    "links",
    "links/summer",
    "campaigns?name=summer+sale",
    "moderation",
    "pins",
    "account",
    "account/second-factor",
    "accounts",
    "accounts?edit=2",
    "webhooks",
];

/// The demo, with something for every button to act on.
fn full_site() -> (Site, Client) {
    let site = Site::with(&["--demo", "--webhook-allow-private"]);
    let admin = &site.admin;
    admin.delete(&admin.draft("Deleted"), None).and(admin.pin("1")).and(admin.pin("2")).unwrap();
    admin.mutate("deleteTranslation", json!({ "articleId": 1, "locale": "ja" }), "id").unwrap();
    admin.mutate("createWebhook", json!({ "url": format!("http://{}", free_address()) }), "secret").unwrap();
    admin.mutate("blockHost", json!({ "host": "example.net" }), "host").unwrap();
    admin.mutate("reportShortLink", json!({ "code": "summer", "reason": "Spam" }), "").unwrap();
    admin.key("READER");
    let browser = sign_in(&site, ADMIN);
    (site, browser)
}

#[test]
fn every_template_opens_its_forms_with_the_shared_parts() {
    let files =
        walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/console")).into_iter().map(Result::unwrap);
    let own =
        files.filter(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains("method=\"post\"")));
    let names: BTreeSet<_> = own.map(|file| file.file_name().to_str().unwrap().to_owned()).collect();
    assert_eq!(Vec::from_iter(names), ["parts.html", "sign_in.html"]);
}

#[test]
fn every_button_acts_once_asks_if_it_is_dangerous_outlives_its_session_and_says_what_happened() {
    let (site, browser) = full_site();
    let (events, jargon) = (|| site.database.count("events"), Regex::new("PERENE_|RFC|`[a-z]+[A-Z]|\\{ ?\\$").unwrap());
    let mut pressed = BTreeSet::new();
    for address in PAGES.iter().map(|page| format!("/admin/{page}")) {
        for button in Page::open(&browser, &address).buttons() {
            // Sending the same bytes again makes no second file.
            if button.form_tag.contains("multipart") {
                continue;
            }
            let has = |name: &str| button.fields.iter().any(|(own, _)| own == name);
            assert!(has("once") && button.form_tag.contains("autocomplete=\"off\""), "{button:?}");
            if has("language") || button.label == "Sign out" || !pressed.insert(button.fields.clone()) {
                continue;
            }
            let (before, signed_out) = (events(), Page::of(&site.anyone, button.send(&site.anyone, &[])));
            let kept = signed_out.button("Sign in and send it").fields;
            let is_password = |name: &str| ["password", "current", "new", "factor"].contains(&name);
            assert!(button.fields.iter().all(|field| is_password(&field.0) || kept.contains(field)), "{button:?}");

            let replies = together(0..2, |_| button.send(&browser, &[]));
            let [first, second] = [0, 1].map(|at| (replies[at].status, replies[at].header("set-cookie")));
            assert_eq!(first, second, "{button:?}");
            // What cannot be done is refused without a question.
            let is_refused = replies[0].status == 400 && button.label == "Delete account";
            assert!(!button.is_dangerous || is_refused || replies[0].body.contains("Are you sure?"), "{button:?}");
            assert!(events() <= before + if first.0 == 303 { 2 } else { 0 }, "{button:?}");

            let said = Page::of(&browser, replies.into_iter().next().unwrap()).says();
            assert!(!said.is_empty() && !said.contains(" | ") && !jargon.is_match(&said), "{said:?} for {button:?}");
        }
    }
    assert!(pressed.len() > 60, "{}", pressed.len());
}

#[test]
fn a_form_that_is_sent_to_two_servers_makes_one_key_whose_secret_is_not_stored() {
    let site = Site::new();
    let (second, browser) = (Process::start(&site.database), sign_in(&site, ADMIN));
    let button = Page::open(&browser, "/admin/account").button("Make a key");
    let clients = [browser.clone(), Client { address: second.anyone.address, ..browser }];
    let secrets = together(&clients, |client| {
        let page = Page::of(client, button.send(client, &[("name", "Build")])).html;
        Regex::new("perene_key_\\w+").unwrap().find(&page).unwrap().as_str().to_owned()
    });
    assert_eq!(
        (&secrets[0], site.database.column("SELECT name FROM tokens WHERE kind = 'key'").len()),
        (&secrets[1], 1)
    );
    assert!(!site.database.column("SELECT outcome FROM submissions")[0].contains("perene_"));
}

#[test]
fn a_password_that_is_changed_twice_is_changed_and_signs_in() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN);
    let button = Page::open(&browser, "/admin/account").button("Change password");
    for _ in 0..2 {
        let reply = button.send(&browser, &[("current", PASSWORD), ("new", "another long passphrase")]);
        assert_eq!(Page::of(&browser, reply).says(), "Your password was changed.");
    }
}

#[test]
fn a_collision_shows_and_keeps_what_the_other_person_changed() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let [mine, theirs] = [(); 2].map(|()| Page::open(&browser, "/admin/articles/1/en"));
    theirs.press("Update the live article", &[("metadata", r#"{"cover": "a.png"}"#), ("title", "Two")]);

    let collided = mine.press("Save draft", &[("body", "Embargoed."), ("metadata", r#"{"mine": 1}"#)]);
    assert!(collided.status == 409 && collided.html.contains("<h3>Metadata</h3>"), "{}", collided.html);
    assert!(
        collided.html.contains(r#"class="primary" name="action" value="draft""#) && collided.value("title") == "Two"
    );

    let collided = mine.press("Update the live article", &[("body", "Mine.")]);
    assert_eq!(collided.press("Update the live article", &[]).says(), "Saved, and live.");
    let expected = json!({ "title": "Two", "slug": "two", "body": "Mine.", "metadata": { "cover": "a.png" } });
    assert_eq!(site.anyone.read(&id, "title slug body metadata"), expected);

    let staged = Page::open(&browser, "/admin/articles/1/en").press("Save draft", &[("slug", "three")]);
    assert!(staged.html.contains("<del>two</del><ins>three</ins>"), "{}", staged.html);
}

#[test]
fn an_older_page_wipes_no_tag_label_or_version_unseen() {
    let site = Site::new();
    let (id, code, browser) =
        (site.admin.live("One"), site.admin.shorten("https://example.com/"), sign_in(&site, ADMIN));
    site.admin.rename(&id, "Two");
    let pages = ["articles/1/en", &format!("links/{code}"), "articles/1/en/revisions?revision=1"];
    let [editor, link, versions] = pages.map(|page| Page::open(&browser, &format!("/admin/{page}")));
    site.admin.update(&id, json!({ "tags": ["theirs"], "title": "Three" })).unwrap();
    site.admin.update_link(&code, json!({ "label": "Theirs" })).and(site.admin.switch(&code, false)).unwrap();

    assert_eq!(editor.press("Update the live article", &[]).status, 409);
    let collided = editor.press("Update the live article", &[("tags", "mine")]);
    assert!(collided.says().contains("changed this to “theirs”"), "{}", collided.says());
    assert_eq!(
        collided.press("Update the live article", &[]).press("Update the live article", &[]).value("tags"),
        "mine"
    );

    let saved = link.press("Save", &[("destination", "https://example.com/a")]);
    assert_eq!(
        (saved.value("label"), saved.says()),
        ("Theirs".into(), "The link was saved. Its status: Switched off.".into())
    );
    saved.press("Switch on", &[("destination", "https://example.com/b")]);
    assert_eq!(site.anyone.visit(&code), "https://example.com/b");

    let collided = versions.press("Restore this version", &[]);
    assert_eq!((collided.status, site.anyone.article(&id)["title"].take()), (409, json!("Three")));
    assert_eq!(collided.press("Restore this version", &[]).value("title"), "One");
}

#[test]
fn saving_an_untouched_text_changes_not_even_its_line_breaks() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "One", "body": "\na\r\nb", "metadata": { "b": 1, "a": [2] } }));
    assert_eq!(
        Page::open(&sign_in(&site, ADMIN), "/admin/articles/1/en").press("Update the live article", &[]).says(),
        "There was nothing to change."
    );
    Page::open(&sign_in(&site, ADMIN), "/admin/articles/1/en")
        .press("Update the live article", &[("body", "\na\nb\nc")]);
    assert_eq!(site.anyone.article("1")["body"], "\na\r\nb\nc");
}

#[test]
fn signing_in_sends_what_was_typed_and_leads_back_to_the_filters() {
    let site = Site::new();
    let shorten = Page::open(&sign_in(&site, ADMIN), "/admin/links").button("Shorten");
    let ended = Page::of(&site.anyone, shorten.send(&site.anyone, &[("destination", "https://example.com/typed")]));
    let wrong = ended.press("Sign in and send it", &[("sign_in_email", ADMIN), ("sign_in_password", "a wrong one")]);
    assert!(wrong.status == 401 && !wrong.html.contains("a wrong one"));
    let made = wrong.press("Sign in and send it", &[("sign_in_email", ADMIN), ("sign_in_password", PASSWORD)]);
    assert_eq!(made.value("destination"), "https://example.com/typed");

    let asked =
        Page::open(&site.anyone, "/admin/links?q=typed").press("Sign in", &[("email", ADMIN), ("password", PASSWORD)]);
    assert_eq!(asked.press("Português", &[]).value("q"), "typed");
}

#[test]
fn a_text_that_is_far_too_long_comes_back_or_gets_a_page_that_says_so() {
    let site = Site::new();
    let new = Page::open(&sign_in(&site, ADMIN), "/admin/articles/new");
    let [long, endless] =
        [250_000, 1_000_000].map(|chars| new.press("Save draft", &[("title", "T"), ("body", &"あ".repeat(chars))]));
    assert_eq!((long.status, long.value("body").chars().count(), endless.status), (400, 250_000, 413));
    assert!([long, endless].iter().all(|page| page.says().contains("at most 50000 characters")));
}

#[test]
fn a_question_names_the_consequence_and_is_asked_again_when_that_changes() {
    let site = Site::new();
    let (id, heir, browser) = (site.admin.live("One"), site.admin.live("Pão de queijo"), sign_in(&site, ADMIN));
    let editor = Page::open(&browser, "/admin/articles/1/en");
    assert!(editor.press("Set the date", &[("date", "2999-01-01T00:00")]).says().contains("takes it offline now"));
    let question = editor.press("Delete article", &[("redirectTo", "queijo pao")]);
    assert!(question.says().contains("lead to “Pão de queijo”"), "{}", question.says());

    site.admin.unpublish(&heir).unwrap();
    let again = question.press("Delete article", &[]);
    assert!(again.says().contains("is not published") && site.anyone.article(&id) != NULL);
    assert_eq!(again.press("Delete all the same", &[]).says(), "“One” was deleted.");
}

#[test]
fn a_page_says_what_is_so() {
    let (site, browser) = full_site();
    let account = Page::open(&browser, "/admin/accounts?edit=2");
    assert_eq!(account.press("Save", &[("password", "                ")]).status, 400);
    assert_eq!(account.press("Save", &[("name", "Renamed")]).value("name"), "Renamed");

    let [first, second] = [(); 2].map(|()| Page::open(&browser, "/admin/moderation"));
    assert_eq!([first, second].map(|page| page.press("Unblock", &[]).says()), ["example.net is no longer blocked."; 2]);

    let link = Page::open(&browser, "/admin/links/summer");
    assert!(link.press("Save", &[("expiresAt", "2001-01-01T00:00")]).says().contains("has passed"));
    assert_eq!(link.press("Save", &[("expiresAt", "2999-01-01T09:30")]).value("expiresAt"), "2999-01-01T09:30");

    let portuguese = browser.with("accept-language", "pt");
    for address in [
        "/admin/articles/x/en",
        "/admin/links/%FF",
        "/admin/activity?article=x",
        "/admin/accounts?after=x",
        "/admin/preview",
    ] {
        assert!(Page::open(&portuguese, address).says().contains("existe"), "{address}");
    }

    let site = site.restart(&["--rate-limit=2"], |_| {});
    let visitor = site.anyone.with("accept", "text/html").with("accept-language", "es");
    let limited = [(); 2].map(|()| visitor.get("/summer"));
    assert!(
        limited[1].status == 429
            && limited[1].body.contains("<h1>Llegaron")
            && !limited[1].header("retry-after").is_empty()
    );
}

#[test]
fn a_visitors_report_that_is_sent_twice_is_one() {
    let site = Site::new();
    let preview = format!("/{}+", site.admin.shorten("https://example.com/"));
    let form = format!("once={}&reason=Spam", Page::open(&site.anyone, &preview).value("once"));
    let replies = together(0..2, |_| site.anyone.send(Method::POST, &preview, &form).header("location"));
    assert_eq!((replies, site.database.count("abuse_reports")), (vec!["?reported".to_owned(); 2], 1));
}

#[test]
fn articles_are_found_by_language_and_staged_text_and_picked_by_title() {
    let (_site, browser) = full_site();
    let listed = |work| {
        let page = browser.get(&format!("/admin/articles?work={work}")).body;
        ["Welcome to Perene", "Brewing better", "Promoção"].map(|title| page.contains(title))
    };
    assert_eq!(["has:de", "staged"].map(listed), [[false, true, false], [false, false, true]]);

    let pins = Page::open(&browser, "/admin/pins");
    assert!(pins.press("Pin", &[("articleId", "e")]).says().contains("Several articles fit"));
    assert!(pins.press("Pin", &[("articleId", "verao promocao")]).says().starts_with("“Promoção de verão” is pinned."));
    assert!(browser.get("/admin/suggestions?q=kaffee").body.contains(r#"value="brewing-better-coffee""#));
    assert_eq!(Page::open(&browser, "/admin/articles/1/ja").press("Restore", &[]).value("title"), "Perene へようこそ");
}
