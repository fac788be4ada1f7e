//! What a browser need not show. The pages themselves are tested in `tests/clients`.

mod bar;
mod forms;
mod page;
mod redirects;
mod tags;
mod teams;

pub use page::Page;
use reqwest::Method;

use crate::support::*;

fn submit(client: &Client, path: &str, fields: &[(&str, &str)]) -> Reply {
    let form = serde_urlencoded::to_string(fields).unwrap();
    client.with("content-type", "application/x-www-form-urlencoded").send(Method::POST, path, &form)
}

pub fn sign_in(site: &Site, email: &str) -> Client {
    sign_in_at(&site.anyone, email)
}

pub fn sign_in_at(anyone: &Client, email: &str) -> Client {
    let cookie = submit(anyone, "/admin/sign-in", &[("email", email), ("password", PASSWORD)]).header("set-cookie");
    for attribute in ["Path=/admin", "HttpOnly", "SameSite=Lax", "Secure"] {
        assert!(cookie.split("; ").any(|own| own == attribute), "{cookie}");
    }
    anyone.with(
        "cookie",
        cookie.split(", ").find(|own| own.starts_with("perene_session")).unwrap().split(';').next().unwrap(),
    )
}

#[test]
fn the_cookie_opens_the_console_and_nothing_else_until_sign_out() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN);
    assert!(browser.get("/admin/articles").header("content-security-policy").contains("script-src 'self';"));
    assert_eq!(browser.run("{ viewer { id } }").unwrap(), NULL);
    let key = site.admin.key("ADMIN").headers[0].1.replace("Bearer ", "perene_session=");
    submit(&browser, "/admin/sign-out", &[]);
    for client in [&browser, &site.admin, &site.anyone.with("cookie", &key)] {
        assert_eq!(client.get("/admin/articles").header("location"), "/admin/sign-in?back=%2Fadmin%2Farticles");
    }
}

#[test]
fn a_post_from_another_origin_is_refused() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN).with("host", "lk.example.com");
    for (name, value, status) in [
        ("sec-fetch-site", "cross-site", 403),
        ("sec-fetch-site", "same-site", 403),
        ("origin", "https://lk.example.com.example.net", 403),
        ("origin", "null", 403),
        ("origin", "https://lk.example.com", 303),
        ("sec-fetch-site", "same-origin", 303),
    ] {
        assert_eq!(
            submit(&browser.with(name, value), "/admin/links", &[("destination", "https://example.net/")]).status,
            status,
            "{value}"
        );
    }
}

#[test]
fn each_role_sees_only_what_it_may_do() {
    let site = Site::new();
    let id = site.admin.live("Someone else's");
    let pages = ["pins", "account", "articles", "links", "moderation", "accounts", "webhooks"];
    for (role, allowed) in [("READER", 2), ("AUTHOR", 4), ("EDITOR", 5), ("ADMIN", 7)] {
        let browser = sign_in(&site, &site.account(role).email);
        let home = browser.get("/admin/pins").body;
        for (index, page) in pages.iter().enumerate() {
            let seen =
                (browser.get(&format!("/admin/{page}")).status, home.contains(&format!("href=\"/admin/{page}\"")));
            assert_eq!(seen, if index < allowed { (200, true) } else { (403, false) }, "{role} at {page}");
        }
        assert_eq!(browser.get(&format!("/admin/articles/{id}/en")).status, if allowed > 4 { 200 } else { 403 });
        assert_eq!(browser.get("/admin/articles").body.contains("Someone else"), allowed > 4);
    }
}

#[test]
fn users_text_stays_text_on_every_page() {
    let site = Site::new();
    let markup = "\"></textarea><i>x";
    let id = site.admin.live_with(
        json!({ "title": markup, "body": markup, "summary": markup, "tags": [markup], "metadata": { "a": markup } }),
    );
    site.admin.update_account(&site.admin.id, json!({ "name": markup })).and(site.admin.pin(&id)).unwrap();
    site.admin.create_link(json!({ "destination": "https://example.com/", "code": "code", "label": markup })).unwrap();
    site.anyone.mutate("reportShortLink", json!({ "code": "code", "reason": markup }), "").unwrap();
    let browser = sign_in(&site, ADMIN);
    for page in [
        "articles",
        "articles/1/en",
        "articles/1/fr",
        "articles/1/en/revisions",
        "links",
        "links/code",
        "moderation",
        "pins",
        "accounts?edit=1",
    ] {
        let html = browser.get(&format!("/admin/{page}")).body;
        assert!(html.matches("&#60;i&#62;x").count() > 1 && !html.contains("<i>"), "{page}: {html}");
    }
}

#[test]
fn the_editor_sends_a_slug_only_when_it_was_changed() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let save = |title, shown, slug| {
        let fields = [
            ("action", "accept"),
            ("status", "published"),
            ("title", title),
            ("body", "a\r\nb"),
            ("shown_slug", shown),
            ("slug", slug),
        ];
        assert_eq!(submit(&browser, &format!("/admin/articles/{id}/en"), &fields).status, 303);
        text(&site.admin.article(&id)["slug"])
    };
    assert_eq!(
        [save("Two", "one", "one"), save("Three", "two", "own"), save("Four", "own", "own"), save("Five", "own", "")],
        ["two", "own", "own", "five"]
    );
    assert_eq!(site.admin.article(&id)["body"], "a\nb");
}

#[test]
fn a_text_outlives_its_session_and_its_article_but_another_sites_is_not_shown() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let fields = [("action", "accept"), ("status", "published"), ("title", "Two"), ("body", "An hour's <work>")];
    let save = |client: &Client| {
        let reply = submit(client, &format!("/admin/articles/{id}/en"), &fields);
        (reply.status, reply.body.contains("s &#60;work&#62;</textarea>") && reply.body.contains(r#"value="Two""#))
    };
    assert_eq!(save(&site.anyone), (401, true));
    assert_eq!(save(&browser.with("sec-fetch-site", "cross-site")), (403, false));
    site.admin.delete(&id, None).unwrap();
    assert_eq!(save(&browser), (404, true));
}

#[test]
fn a_refusal_that_quotes_what_was_typed_is_in_portuguese_too() {
    let site = Site::new();
    let browser = sign_in(&site, ADMIN).with("accept-language", "pt-BR");
    let page = submit(&browser, "/admin/links", &[("destination", "https://example.com/"), ("code", "Admin")]).body;
    assert!(page.contains("`Admin` é reservado."), "{page}");
}

fn hidden_field(page: &str, name: &str) -> String {
    page.split(&format!("name=\"{name}\" value=\"")).nth(1).unwrap().split('"').next().unwrap().into()
}

#[test]
fn a_staged_text_is_not_replaced_or_discarded_unseen() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let press = |action, body, staged: &str| {
        let fields = [
            ("action", action),
            ("status", "published"),
            ("title", "One"),
            ("body", body),
            ("version", "1"),
            ("staged", staged),
        ];
        submit(&browser, &format!("/admin/articles/{id}/en"), &fields)
    };
    assert_eq!(press("draft", "Ana's", "0").status, 303);
    for action in ["draft", "submit"] {
        assert_eq!(press(action, "Bob's", "0").status, 409, "{action}");
    }
    let question = Page::of(&browser, press("discard", "Bob's", "0"));
    assert_eq!(question.press("Discard", &[]).status, 409);
    let page = press("draft", "Bob's", "0").body;
    assert!(page.contains("<del>Ana&#39;s</del><ins>Bob&#39;s</ins>"), "{page}");
    assert_eq!(press("accept", "Bob's", &hidden_field(&page, "staged")).status, 303);
    assert_eq!(site.admin.article(&id)["body"], "Bob's");
}

#[test]
fn an_accounts_page_that_was_left_open_undoes_nothing() {
    let site = Site::new();
    let (eve, browser) = (site.account("EDITOR"), sign_in(&site, ADMIN));
    let path = format!("/admin/accounts?edit={}", eve.id);
    let page = browser.get(&path).body;
    let shown =
        ["shown_name", "shown_email", "shown_role", "shown_disabled"].map(|name| (name, hidden_field(&page, name)));
    site.admin.update_account(&eve.id, json!({ "role": "READER", "disabled": true })).unwrap();
    let typed = [("name", "Eve"), ("email", &eve.email), ("role", "editor")];
    let fields: Vec<_> = shown.iter().map(|(name, value)| (*name, value.as_str())).chain(typed).collect();
    assert_eq!(submit(&browser, &path, &fields).status, 303);
    assert_eq!(
        site.admin.update_account(&eve.id, json!({})).unwrap(),
        json!({ "email": eve.email, "name": "Eve", "role": "READER", "disabled": true })
    );
}

#[test]
fn a_tag_with_a_comma_stays_one_tag() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "One", "tags": ["Paris, France", "Food"] }));
    let (browser, path) = (sign_in(&site, ADMIN), format!("/admin/articles/{id}/en"));
    assert!(browser.get(&path).body.contains(r#"value="Paris\, France, Food""#));
    Page::open(&browser, &path).press("Save draft", &[("tags", r"Paris\, France，Food、New")]);
    assert_eq!(each(&site.admin.read(&id, "tags { name }")["tags"], "/name"), ["Paris, France", "Food", "New"]);
}

#[test]
fn signing_in_leads_back_to_a_page_of_the_console_and_nowhere_else() {
    let site = Site::new();
    let sign_in_page = site.anyone.get(&site.anyone.get("/admin/articles/1/en").header("location")).body;
    let asked = hidden_field(&sign_in_page, "back");
    for (back, expected) in [
        (&*asked, "/admin/articles/1/en"),
        ("//example.com/", "/admin"),
        ("/admin/../code", "/admin"),
        ("/admin/%2e%2E/code", "/admin"),
        ("/admin/.\t.\\code", "/admin"),
    ] {
        let reply = submit(&site.anyone, "/admin/sign-in", &[("email", ADMIN), ("password", PASSWORD), ("back", back)]);
        assert_eq!(reply.header("location"), expected);
    }
}

#[test]
fn a_link_is_found_by_its_short_address_and_pointed_back_at_its_article() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let link = site.admin.create_link(json!({ "destination": "https://example.com/", "code": "poster" })).unwrap();
    assert!(browser.get(&format!("/admin/links?q={}", text(&link["shortUrl"]))).body.contains("/admin/links/poster"));
    submit(&browser, "/admin/links/poster", &[("action", "follow"), ("articleId", "one")]);
    assert_eq!(site.anyone.visit("poster"), site.admin.article(&id)["url"]);
}

#[test]
fn the_log_is_told_in_sentences_in_the_viewers_language_beside_what_it_is_about() {
    let site = Site::new();
    let (author, browser) = (site.account("AUTHOR"), sign_in(&site, ADMIN));
    site.admin.create_link(json!({ "code": "sale", "destination": "https://example.com/a" })).unwrap();
    site.admin.key("ADMIN").update_link("sale", json!({ "destination": "https://example.com/b" })).unwrap();
    let id = author.draft("<b>Old");
    author.rename(&id, "New");
    site.admin.update_account(&author.id, json!({ "role": "EDITOR" })).unwrap();
    for (path, sentence) in [
        ("/admin/links/sale".into(), "re-pointed /sale from https://example.com/a to https://example.com/b"),
        ("/admin/links/sale".into(), "with the key “test”"),
        (
            format!("/admin/articles/{id}/en"),
            "changed its title from “&#60;b&#62;Old” to “New”; moved it from b-old to new",
        ),
        (format!("/admin/accounts?edit={}", author.id), "changed the role of AUTHOR from Author to Editor"),
    ] {
        assert!(
            [path, "/admin/activity".into()].iter().all(|path| browser.get(path).body.contains(sentence)),
            "{sentence}"
        );
    }
    let portuguese = browser.with("accept-language", "pt").get("/admin/activity?link=1").body;
    assert!(
        portuguese.contains("redirecionou /sale de") && !portuguese.contains("“New”") && !portuguese.contains("{$")
    );
    assert!(!sign_in(&site, &author.email).get("/admin/activity").body.contains("changed the role"));
}

#[test]
fn a_new_language_must_be_one_that_exists_and_a_preview_has_the_bodys_limit() {
    let site = Site::new();
    let (id, browser) = (site.admin.live("One"), sign_in(&site, ADMIN));
    let status = |locale| browser.get(&format!("/admin/articles/{id}/{locale}")).status;
    assert_eq!(["ja", "yue-Hant-HK", "es-419", "jp", "en-qqqqq"].map(status), [200, 200, 200, 400, 400]);
    let text = [("action", "save"), ("defaultLocale", "jp"), ("title", "T"), ("body", "B")];
    for path in ["new", "1/jp"] {
        assert!(submit(&browser, &format!("/admin/articles/{path}"), &text).body.contains("No language has the tag"));
    }
    site.admin.translate(&id, "jp", "From the API");
    assert_eq!(status("jp"), 200);

    let preview = |chars| submit(&browser, "/admin/preview", &[("body", &"x".repeat(chars))]).status;
    assert_eq!([500_000, 500_001].map(preview), [200, 400]);
}

#[test]
fn titles_are_found_without_case_accents_or_order() {
    let site = Site::new();
    let (_, _, browser) = (site.admin.live("Pão de queijo"), site.admin.live("Code of conduct"), sign_in(&site, ADMIN));
    let found = |words| {
        ["Pão de", "Code of"].map(|title| browser.get(&format!("/admin/articles?q={words}")).body.contains(title))
    };
    assert_eq!(
        ["PAO+de+queijo", "conduct+code", "pão+code"].map(found),
        [[true, false], [false, true], [false, false]]
    );
}

#[test]
fn the_page_of_webhooks_tells_each_attempt_in_the_viewers_language() {
    let (site, receiver) = (Site::with(&["--webhook-allow-private"]), StandIn::new(|_| Some((204, ""))));
    let browser = sign_in(&site, ADMIN).with("accept-language", "pt");
    for (id, url) in [("1", receiver.url.clone()), ("2", format!("http://{}", free_address()))] {
        site.admin.mutate("createWebhook", json!({ "url": url }), "secret").unwrap();
        submit(&browser, "/admin/webhooks", &[("action", "test"), ("id", id)]);
    }
    let page = browser.get("/admin/webhooks").body;
    assert!(page.contains("Entregue (204)") && page.contains("Não foi possível conectar"), "{page}");
}
