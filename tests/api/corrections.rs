//! Answers that release 563ecd0 gave otherwise.

use crate::support::*;

#[test]
fn an_article_that_was_scheduled_after_its_publication_gets_its_date_back() {
    let site = Site::new();
    for unpublishes in [false, true] {
        let id = site.admin.draft("Dated");
        site.admin.publish_at(&id, "2020-01-02T03:04:05Z").and(site.admin.publish_at(&id, &after(HOUR))).unwrap();
        site.admin.publish_at(&id, &after(HOUR * 2)).unwrap();
        if unpublishes {
            assert_eq!(site.admin.unpublish(&id).unwrap()["publishedAt"], NULL);
        }
        assert_eq!(site.admin.publish(&id).unwrap()["publishedAt"], "2020-01-02T03:04:05.000Z");
    }
}

#[test]
fn a_pin_follows_each_merge_once() {
    let (site, titles) = (Site::new(), ["A", "B", "C", "Heir", "Last"]);
    let (reader, [a, b, c, heir, last]) = (site.account("READER"), titles.map(|title| site.admin.live(title)));
    reader.pin(&a).and(reader.pin(&b)).and(reader.pin(&c)).unwrap();
    site.admin
        .delete(&a, Some(&heir))
        .and(site.admin.delete(&c, Some(&heir)))
        .and(site.admin.delete(&heir, Some(&last)))
        .unwrap();
    assert_eq!(reader.pins(), [&*last, &b]);
    assert_eq!(reader.read(&last, "viewerHasPinned")["viewerHasPinned"], true);
    assert_eq!(reader.pin(&last).unwrap()["created"], false);
    reader.unpin(&last).unwrap();
    assert_eq!(reader.pins(), [b]);
}

#[test]
fn a_revision_brings_a_deleted_translation_back() {
    let site = Site::new();
    let id = site.admin.live("Bread");
    site.admin.translate(&id, "fr", "Pain");
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "fr" }), "id").unwrap();
    let restored =
        site.admin.mutate("restoreRevision", json!({ "articleId": id, "locale": "fr", "version": 1 }), "version");
    assert_eq!(
        (restored.unwrap()["version"].take(), site.anyone.whereabouts("pain")),
        (json!(2), "CURRENT pain".into())
    );
}

#[test]
fn the_cursor_moves_on_over_a_page_whose_rows_are_all_left_out() {
    let site = Site::with(&["--article-url=https://www.example.com/{slug}"]);
    site.admin.rename(&site.admin.live("Before"), "After");
    let id = site.admin.live("Shared");
    site.admin.translate(&id, "fr", "Shared");
    site.admin.translate(&id, "fr", "Partage");
    let page = |after: &Value| {
        site.anyone
            .query("slugRedirects", json!({ "first": 1, "after": after }), "nodes { oldSlug } pageInfo { endCursor }")
            .unwrap()
    };
    let first = page(&NULL);
    assert_eq!(
        (&first["nodes"], &page(&first["pageInfo"]["endCursor"])["nodes"]),
        (&json!([]), &json!([{ "oldSlug": "before" }]))
    );
}

#[test]
fn the_plain_route_ignores_a_last_slash_and_keeps_parameters() {
    let site = Site::new();
    site.admin.rename(&site.admin.live("Old"), "New");
    assert_eq!(site.anyone.get("/articles/by-slug/new/").status, 200);
    let moved = site.anyone.get("/articles/by-slug/old/?utm_source=a%20b&locale=en");
    assert_eq!(moved.header("location"), "/articles/by-slug/new?utm_source=a%20b&locale=en");
}

#[test]
fn a_feed_holds_what_fallback_finds_in_its_language_each_article_once() {
    let site = Site::new();
    for (title, locale) in [("Color", "en-US"), ("Couleur", "fr"), ("Colour", "en-GB"), ("色", "zh")] {
        site.admin.live_with(json!({ "title": title, "defaultLocale": locale }));
    }
    site.admin.translate("1", "en", "Hue");
    let titles = |locale| {
        let feed = feed_rs::parser::parse(site.anyone.get(&format!("/feeds/{locale}.xml")).body.as_bytes()).unwrap();
        feed.entries.into_iter().map(|entry| entry.title.unwrap().content).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["en", "en-US", "fr-CA", "zh-TW"].map(titles), ["Colour Hue", "Colour Color", "Couleur", ""]);
}

#[test]
fn tags_are_compared_by_their_articles_language_too() {
    let site = Site::new();
    let tagged =
        |locale, tags: &[&str]| site.admin.live_with(json!({ "title": "T", "defaultLocale": locale, "tags": tags }));
    let first = tagged("tr", &["İzmir", "izmir", "Internet", "Irmak", "kır", "kir"]);
    tagged("tr", &["İZMİR", "ırmak"]);
    tagged("en", &["internet"]);
    let moved = tagged("en", &["İzmir"]);
    site.admin.translate(&moved, "tr", "T");
    site.admin.update(&moved, json!({ "defaultLocale": "tr" })).unwrap();
    let check = |site: &Site| {
        let counts = site.anyone.run("{ tags { name count } }").unwrap();
        let counts = counts.as_array().unwrap().iter().map(|tag| format!("{} {}", text(&tag["name"]), tag["count"]));
        assert_eq!(counts.collect::<Vec<_>>(), ["İzmir 3", "Internet 2", "Irmak 2", "kir 1", "kır 1"]);
        assert_eq!(
            ["izmir", "INTERNET"].map(|tag| site.anyone.titles(json!({ "filter": { "tag": tag } })).len()),
            [3, 2]
        );
    };
    assert_eq!(site.anyone.read(&first, "tags { name }")["tags"].as_array().unwrap().len(), 5);
    check(&site);
    site.database.execute("UPDATE tags SET folded_in_language = NULL; DELETE FROM derived_versions");
    check(&site.restart(&[], |_| {}));
}

#[test]
fn a_text_filter_ignores_case_accents_and_order_in_every_script_also_in_what_was_stored_before() {
    let site = Site::new();
    let link = site.admin.create_link(json!({ "destination": "https://example.com/Sale", "label": "Was" })).unwrap();
    site.admin.update_link(&text(&link["code"]), json!({ "label": "Ótima СКИ́ДКА, ΟΔΌΣ 100% Straße ｶﾀｶﾅ" })).unwrap();
    let check = |site: &Site| {
        let count = |text| {
            site.admin.query("shortLinks", json!({ "filter": { "text": text } }), "totalCount").unwrap()["totalCount"]
                .take()
        };
        assert_eq!(["скидка otima", "οδοσ .com/SALE", "STRASSE 100%", "カタカナ"].map(count), [1; 4]);
        assert_eq!(["otima was", "1_0"].map(count), [0; 2]);
    };
    check(&site);
    site.database.execute("UPDATE links SET folded_words = NULL; DELETE FROM derived_versions");
    check(&site.restart(&[], |_| {}));
}
