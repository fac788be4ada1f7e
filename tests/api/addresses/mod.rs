//! `resolveUrl`, stored redirects and pages.

mod files;
mod links;
mod properties;
mod static_hosts;

use crate::support::*;

const TWO_KINDS: &[&str] = &[
    "--article-url=https://www.example.com/{locale}/blog/{slug}",
    "--page-url=https://www.example.com/{locale}/{slug}",
];

#[track_caller]
fn answers(client: &Client, cases: &[(&str, &str)]) {
    for (url, expected) in cases {
        assert_eq!(client.resolve(url), *expected, "{url}");
    }
}

#[track_caller]
fn set(site: &Site, rules: &[(&str, &str)]) {
    for (from, to) in rules {
        site.admin.redirect(from, to).unwrap();
    }
}

/// Every page of `redirects`, as `from url`, sorted.
fn listed(client: &Client) -> Vec<String> {
    let (mut all, mut after) = (Vec::new(), NULL);
    loop {
        let mut page = client
            .query(
                "redirects",
                json!({ "first": 2, "after": after }),
                "nodes { from url } pageInfo { hasNextPage endCursor }",
            )
            .unwrap();
        let rows = page["nodes"].as_array().unwrap().iter();
        all.extend(rows.map(|row| {
            format!(
                "{} {}",
                text(&row["from"]),
                row["url"].as_str().unwrap_or("gone").replace("https://www.example.com", "")
            )
        }));
        after = page["pageInfo"]["endCursor"].take();
        if page["pageInfo"]["hasNextPage"] == false {
            all.sort();
            return all;
        }
    }
}

#[test]
fn an_article_answers_at_every_spelling_of_its_addresses() {
    let site = Site::new();
    let (id, other) = (site.admin.live("Tides"), site.admin.live("Other"));
    site.admin.translate(&id, "ja", "がく");
    site.admin.translate(&other, "pt-BR", "Outro");
    site.admin.rename(&id, "Tide tables");
    site.admin.draft("Secret");
    site.admin.mutate("addOldSlug", json!({ "articleId": id, "slug": "100% C++ (Old)" }), "id").unwrap();
    answers(
        &site.anyone,
        &[
            ("/en/tide-tables/", "CURRENT /en/tide-tables"),
            ("http://elsewhere.example/en/tide-tables/index.html?a=1#top", "CURRENT /en/tide-tables"),
            ("/EN/Tide-Tables?a=1#top", "MOVED /en/tide-tables?a=1"),
            ("/en//tide-tables", "MOVED /en/tide-tables"),
            ("/en/tides/?utm_source=a%20b", "MOVED /en/tide-tables?utm_source=a%20b"),
            ("/en/100%25%20c++%20(old)", "MOVED /en/tide-tables"),
            ("/ja/か\u{3099}く", "CURRENT /ja/%E3%81%8C%E3%81%8F"),
            ("/ja/tides", "MOVED /ja/%E3%81%8C%E3%81%8F"),
            ("/pt-br/outro", "MOVED /pt-BR/outro"),
            ("/pt-BR/tides", "FOUND /en/tide-tables"),
            ("/faq/tides", "null"),
            ("/en/secret", "null"),
            ("/en/tide-tables/more", "null"),
            ("/en/tides%00", "null"),
            ("javascript:x", "null"),
            ("", "null"),
        ],
    );
    assert_eq!(site.admin.resolve("/en/secret"), "CURRENT /en/secret");
    site.admin.delete(&other, None).unwrap();
    assert_eq!(site.anyone.resolve("/pt-BR/outro"), "GONE");
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "ja" }), "id").unwrap();
    assert_eq!(site.anyone.resolve("/ja/がく"), "FOUND /en/tide-tables");
}

#[test]
fn the_host_and_the_locale_choose_among_translations_that_share_a_path() {
    let site = Site::with(&["--article-url=https://www.example.com/{slug} de=https://example.de/{slug}"]);
    let id = site.admin.live("Hotel");
    for (locale, title) in [("de", "Hotel"), ("it", "Hotel"), ("fr", "Auberge")] {
        site.admin.translate(&id, locale, title);
    }
    for (url, locale, expected) in [
        ("/hotel", None, "CURRENT en"),
        ("/hotel", Some("de-AT"), "CURRENT de"),
        ("/hotel", Some("fr, it;q=0.5"), "CURRENT it"),
        ("/hotel", Some("fr"), "CURRENT en"),
        ("/auberge", Some("en"), "CURRENT fr"),
        ("https://example.de/hotel", Some("en"), "CURRENT de"),
        ("https://www.example.com/hotel", Some("de"), "CURRENT en"),
        ("https://example.de/auberge", None, "MOVED de"),
    ] {
        let found = site
            .anyone
            .query("resolveUrl", json!({ "url": url, "locale": locale }), "status article { locale body }")
            .unwrap();
        assert_eq!(
            format!("{} {}", text(&found["status"]), text(&found["article"]["locale"])),
            expected,
            "{url} in {locale:?}"
        );
    }
    assert_eq!(
        site.anyone.with("host", "example.de").get("/api/redirect/auberge").header("location"),
        "https://example.de/hotel"
    );
}

#[test]
fn the_default_template_has_its_locale_in_a_parameter() {
    let database = Database::new();
    let server = Process::run(&database, perene(&database).arg("--public-url=https://www.example.com"));
    server.admin().rename(&server.admin().live("Old"), "New");
    answers(
        &server.anyone,
        &[
            ("/articles/by-slug/new?x=1&locale=en", "CURRENT /articles/by-slug/new?locale=en"),
            ("/articles/by-slug/new", "MOVED /articles/by-slug/new?locale=en"),
            ("/articles/by-slug/old?x=1&locale=en", "MOVED /articles/by-slug/new?locale=en&x=1"),
        ],
    );
}

#[test]
fn a_stored_redirect_follows_its_article_to_the_end() {
    let site = Site::new();
    let (id, heir) = (site.admin.live("Lamps"), site.admin.live("Lighting"));
    set(
        &site,
        &[
            ("https://old.example.org/2019/Lamps.html", &id),
            ("/?p=12", "/en/lamps"),
            ("/wicks", "https://www.example.com/en/lamps#wicks"),
            ("/soon", "/en/later"),
        ],
    );
    site.admin
        .mutate("setRedirect", json!({ "input": { "from": "/lampen", "articleId": id, "locale": "de" } }), "from")
        .unwrap();
    let all =
        || ["/2019/lamps.html", "/?x=1&p=12", "/wicks?x=1", "/lampen"].map(|url| site.anyone.resolve(url)).join(", ");
    site.admin.rename(&id, "Oil");
    assert_eq!(all(), "MOVED /en/oil, MOVED /en/oil?x=1, MOVED /en/oil?x=1#wicks, FOUND /en/oil");
    site.admin.translate(&heir, "de", "Licht");
    site.admin.delete(&id, Some(&heir)).unwrap();
    assert_eq!(all(), "MOVED /en/lighting, MOVED /en/lighting?x=1, MOVED /en/lighting?x=1#wicks, MOVED /de/licht");
    assert_eq!(site.anyone.resolve_in("/?p=12", Some("de")), "MOVED /en/lighting");
    assert_eq!(site.anyone.resolve_in("/2019/lamps.html", Some("de")), "MOVED /de/licht");
    site.admin.unpublish(&heir).unwrap();
    assert_eq!(all(), "null, null, null, null");
    site.admin.delete(&heir, None).unwrap();
    assert_eq!(all(), "GONE, GONE, GONE, GONE");
    let later = site.admin.live("Later");
    site.admin.rename(&later, "Even later");
    site.admin.tombstone("later").unwrap();
    answers(&site.anyone, &[("/soon", "MOVED /en/even-later"), ("/?p=13", "null")]);
}

#[test]
fn parameters_and_longer_prefixes_win() {
    let site = Site::new();
    site.admin.rename(&site.admin.live("Knots"), "Sailing knots");
    set(
        &site,
        &[
            ("/shop", "/plain"),
            ("/shop?a=1", "/one?z=0"),
            ("/shop?b=x+y&a=1", "/two"),
            ("/blog/*", "/en/*"),
            ("/blog/private/*", "gone"),
            ("/blog/about", "/about"),
            ("/news/*", "/blog/*"),
            ("/all/*", "/"),
            ("/en/*", "/fallback"),
        ],
    );
    answers(
        &site.anyone,
        &[
            ("/shop?a=2", "MOVED /plain?a=2"),
            ("/shop?z=9&a=1&c", "MOVED /one?z=0&c"),
            ("/shop/?a=1&b=x%20y", "MOVED /two"),
            ("/Blog/knots/?x=1", "MOVED /en/sailing-knots?x=1"),
            ("/news/knots", "MOVED /en/sailing-knots"),
            ("/blog/private/a/b", "GONE"),
            ("/blog/about", "MOVED /about"),
            ("/all/of/it", "MOVED /"),
            ("/en/unknown", "MOVED /fallback"),
            ("/blogs/knots", "null"),
        ],
    );
}

#[test]
fn most_addresses_take_one_statement() {
    let site = Site::with(&["--cache-mb=0"]);
    let id = site.admin.live("Knots");
    set(&site, &[("/2019/knots.html", &id), ("/?p=1", &id), ("/blog/*", "/en/*")]);
    for url in ["/en/knots", "/2019/knots.html", "/?p=1", "/blog/knots", "/never/a/page"] {
        let ask = || _ = site.anyone.query("resolveUrl", json!({ "url": url }), "article { body }").unwrap();
        assert_eq!(site.statements(ask), 1, "{url}");
    }
}

#[test]
fn chains_are_flattened_and_nothing_loops() {
    let site = Site::new();
    site.admin.live("Known");
    set(
        &site,
        &[
            ("/one", "/two"),
            ("/two", "/three"),
            ("/zero", "/one"),
            ("/a/*", "/b/*"),
            ("/q?x=1", "/r?x=1"),
            ("/r", "/q"),
            ("/q2/one", "/r2/one"),
            ("/help/*", "/help"),
            ("/blog/*", "/*"),
        ],
    );
    assert_eq!(site.admin.mutate("removeRedirect", json!({ "from": "/TWO/" }), ""), Ok("/two".into()));
    assert_eq!(site.admin.mutate("removeRedirect", json!({ "from": "/two" }), "").code(), "NOT_FOUND");
    answers(
        &site.anyone,
        &[
            ("/zero", "MOVED /three"),
            ("/one", "MOVED /three"),
            ("/two", "null"),
            ("/q?x=1", "null"),
            ("/help/me", "MOVED /help"),
            ("/help", "null"),
            ("/blog/blog/blog/x", "MOVED /x"),
        ],
    );
    for (from, to) in [
        ("/three", "/zero"),
        ("/same", "/SAME/"),
        ("/b/*", "/a/*"),
        ("/c/*", "/c/d/*"),
        ("/r2/*", "/q2/*"),
        ("/b/x", "/a/x"),
        ("/en/*", "/en/*"),
    ] {
        assert_eq!(site.admin.redirect(from, to).fields(), ["to:invalid"], "{from}");
    }
    set(&site, &[("/*", "/en/*")]);
    answers(
        &site.anyone,
        &[("/known", "MOVED /en/known"), ("/unknown", "null"), ("/en/unknown", "null"), ("/one", "MOVED /three")],
    );

    let crossed = together([("/left", "/right"), ("/right", "/left")], |(from, to)| site.admin.redirect(from, to));
    assert_eq!([tally(&crossed, "ok"), tally(&crossed, INVALID)], [1, 1]);
}

#[test]
fn redirects_are_guarded_like_links() {
    let site = Site::new();
    assert_eq!(site.account("AUTHOR").redirect("/mine", "/other").code(), "FORBIDDEN");
    for to in [
        "http://10.0.0.1/",
        "javascript:x()",
        "//evil.example",
        "/\\evil.example",
        "https://lk.example.com/abc",
        "https://a@example.org/",
        "/x/*",
        "/a\nb",
    ] {
        assert!(site.admin.redirect("/out", to).fields()[0].starts_with("to:"), "{to}");
    }
    assert_eq!(site.admin.redirect("/out/*", "https://example.org*").fields(), ["to:invalid"]);
    for from in ["out", "/a*", "/*/b", "/a/*?x=1", "/a%0Ab"] {
        assert_eq!(site.admin.redirect(from, "/in").fields(), ["from:invalid"], "{from}");
    }
    let long = format!("/{}", (0..1999).map(|n| char::from_u32(0x4e00 + n * 7).unwrap()).collect::<String>());
    assert_eq!(site.admin.redirect(&format!("{long}x"), "/in").fields(), ["from:too_long"]);
    assert_eq!(
        site.admin.mutate("setRedirect", json!({ "input": { "from": "/a", "to": "/b", "gone": true } }), "from").code(),
        INVALID
    );
    assert_eq!(site.admin.redirect("/a", "99").code(), "NOT_FOUND");

    set(
        &site,
        &[
            (&long, "/in"),
            ("/a*b", "https://archive.example.net/web/*/x"),
            ("/out/*", "https://partner.example.org/*"),
            ("/root/*", "/*"),
        ],
    );
    answers(
        &site.anyone,
        &[
            (&long, "MOVED /in"),
            ("/root//evil.example", "MOVED /evil.example"),
            ("/out/x", "MOVED https://partner.example.org/x"),
        ],
    );
    site.admin.mutate("blockHost", json!({ "host": "example.org" }), "host").unwrap();
    assert_eq!(site.anyone.resolve("/out/x"), "null");
    site.admin.mutate("unblockHost", json!({ "host": "example.org" }), "").unwrap();
    assert_ne!(site.anyone.resolve("/out/x"), "null");
    assert_eq!(site.restart(&["--link-hosts=example.net"], |_| {}).anyone.resolve("/out/x"), "null");
}

#[test]
fn an_address_has_one_owner() {
    let site = Site::with(TWO_KINDS);
    let (id, draft) = (site.admin.live("Owned"), site.admin.draft("Draft"));
    for from in ["/en/blog/owned", "/EN/blog/draft/"] {
        assert_eq!(site.admin.redirect(from, "/elsewhere").code(), "CONFLICT");
    }
    set(
        &site,
        &[
            ("/en/blog/promised", "/elsewhere"),
            ("/en/blog/promised-2", "gone"),
            ("/en/blog/own", &id),
            ("/en/draft", "/elsewhere"),
        ],
    );
    assert_eq!(site.admin.rename(&id, "Promised"), "promised-3");
    assert_eq!(site.admin.update(&id, json!({ "slug": "promised" })).code(), "CONFLICT");
    assert_eq!(site.admin.rename(&id, "Own"), "own");
    assert_eq!(
        site.admin.run(&format!("mutation {{ updateArticle(id: {draft}, input: {{kind: PAGE}}) {{ id }} }}")).code(),
        "CONFLICT"
    );
}

#[test]
fn a_page_has_its_own_address_and_keeps_that_of_the_post_that_it_was() {
    let site = Site::with(TWO_KINDS);
    let id = site.admin.live("Us");
    site.admin.rename(&id, "About");
    site.admin.create_link(json!({ "code": "about", "articleId": id })).unwrap();
    site.admin.run("mutation { updateArticle(id: 1, input: {kind: PAGE}) { id } }").unwrap();
    answers(&site.anyone, &[("/en/about", "CURRENT /en/about"), ("/en/blog/about", "MOVED /en/about")]);
    assert_eq!(listed(&site.anyone), ["/en/blog/about /en/about", "/en/blog/us /en/about", "/en/us /en/about"]);
    assert_eq!(site.anyone.visit("about"), "https://www.example.com/en/about");
    assert!(
        !site.anyone.get("/feeds/en.xml").body.contains("About")
            && site.anyone.get("/sitemap.xml").body.contains("/en/about<")
    );
    let count = |filter| {
        site.anyone.run(&format!("{{ articles(filter: {{{filter}}}) {{ totalCount }} }}")).unwrap()["totalCount"].take()
    };
    assert_eq!(["", "kind: POST", "kind: PAGE"].map(count), [1, 0, 1]);

    let (copy, tree) = (Site::new(), site.database.folder.path().join("tree"));
    succeeds(site.command(&["export", "markdown", "tree"]));
    succeeds(copy.command(&["import", "markdown", tree.to_str().unwrap()]));
    assert_eq!(copy.admin.read("1", "kind")["kind"], "PAGE");
}

#[test]
fn the_list_holds_what_would_be_answered_and_each_change_is_an_event() {
    let site = Site::new();
    let [id, deleted, hidden] = ["Ended", "Deleted", "Was hidden"].map(|title| site.admin.live(title));
    for (id, title) in [(&id, "Before"), (&id, "Taken"), (&id, "After"), (&hidden, "Hidden")] {
        site.admin.rename(id, title);
    }
    site.admin.tombstone("ended").and(site.admin.delete(&deleted, None)).and(site.admin.unpublish(&hidden)).unwrap();
    set(
        &site,
        &[
            ("/closed", "gone"),
            ("/secret", &hidden),
            ("/blog/*", "/en/*"),
            ("/en/taken", "/x"),
            ("/en/taken", "/y"),
            ("/en/taken", "/y"),
        ],
    );
    let public = ["/blog/* /en/*", "/closed gone", "/en/before /en/after", "/en/taken /y"];
    assert_eq!(listed(&site.anyone), public);
    let more: Vec<_> = listed(&site.admin).into_iter().filter(|row| !public.contains(&row.as_str())).collect();
    assert_eq!(more, ["/en/deleted gone", "/en/ended gone", "/en/was-hidden /en/hidden", "/secret /en/hidden"]);
    let last = site.admin.run("{ events(first: 1) { nodes { type details } } }").unwrap();
    let details = json!({ "from": { "from": null, "to": "/en/taken" }, "to": { "from": "/x", "to": "/y" } });
    assert_eq!(last["nodes"][0], json!({ "type": "redirect.set", "details": details }));
}

#[test]
fn a_temporary_redirect_makes_every_chain_through_it_temporary() {
    let site = Site::new();
    let sale = |permanent: bool| json!({ "input": { "from": "/sale", "to": "/summer", "permanent": permanent } });
    site.admin.mutate("setRedirect", sale(false), "from").unwrap();
    set(&site, &[("/offers", "/sale"), ("/summer", "/shop")]);
    answers(&site.anyone, &[("/sale", "FOUND /shop"), ("/offers", "FOUND /shop"), ("/summer", "MOVED /shop")]);
    let all = site.anyone.run("{ redirects { nodes { from permanent } } }").unwrap()["nodes"].take();
    let temporary = all.as_array().unwrap().iter().filter(|one| one["permanent"] == false);
    assert_eq!((temporary.count(), site.anyone.get("/api/redirect/sale").status), (2, 302));
    site.admin.mutate("setRedirect", sale(true), "from").unwrap();
    answers(&site.anyone, &[("/offers", "MOVED /shop")]);
}

#[test]
fn a_long_chain_of_prefixes_is_no_loop() {
    let site = Site::new();
    let link = |number: u32| site.admin.redirect(&format!("/v{number}/*"), &format!("/v{}/*", number + 1));
    (0..30).rev().for_each(|number| drop(link(number + 100).unwrap()));
    answers(&site.anyone, &[("/v100/a", "MOVED /v130/a")]);
    let refusal = (0..100).rev().map(link).find(Result::is_err).unwrap();
    assert!(refusal.message().contains("50") && !refusal.message().contains("loop"), "{refusal:?}");
}

#[test]
fn of_sources_that_share_parameters_the_one_with_most_of_them_answers() {
    let site = Site::new();
    set(
        &site,
        &[
            ("/index.php?Itemid=7", "/menu"),
            ("/index.php?id=2", "/two"),
            ("/index.php?Itemid=7&id=3&lang=fr", "/trois"),
        ],
    );
    for number in 1..=30 {
        site.admin.redirect(&format!("/index.php?Itemid=7&id={number}"), &format!("/n{number}")).unwrap();
    }
    answers(
        &site.anyone,
        &[
            ("/index.php?id=2&utm_source=a&Itemid=7", "MOVED /n2?utm_source=a"),
            ("/index.php?lang=fr&id=3&Itemid=7", "MOVED /trois"),
            ("/index.php?lang=de&id=3&Itemid=7", "MOVED /n3?lang=de"),
            ("/index.php?Itemid=7&id=99", "MOVED /menu?id=99"),
            ("/index.php?Itemid=8&id=2", "MOVED /two?Itemid=8"),
            ("/index.php?Itemid=8&id=3", "null"),
        ],
    );
}

#[test]
fn slug_redirects_say_what_the_resolver_says() {
    let site = Site::new();
    let id = site.admin.live("First");
    for title in ["Second", "Third", "Fourth"] {
        site.admin.rename(&id, title);
    }
    set(&site, &[("/en/first", "gone"), ("/en/second", "/elsewhere")]);
    for one in site.anyone.run("{ slugRedirects { nodes { oldUrl url } } }").unwrap()["nodes"].as_array().unwrap() {
        assert_eq!(site.anyone.query("resolveUrl", json!({ "url": one["oldUrl"] }), "url").unwrap()["url"], one["url"]);
    }
    assert!(
        each(&site.anyone.run("{ slugRedirects { nodes { oldSlug } } }").unwrap()["nodes"], "/oldSlug")
            .contains(&"third".into())
    );
}
