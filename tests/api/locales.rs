use crate::support::*;

fn served(client: &Client, id: &str, locale: &str, strict: bool) -> Answer {
    let found = client.query("article", json!({ "id": id, "locale": locale, "strict": strict }), "locale");
    found.map(|article| article["locale"].clone())
}

#[test]
fn fallback_serves_the_listed_locale_on_every_way_of_reading() {
    let site = Site::new();
    let all = [include_str!("cases/locales.tsv"), include_str!("cases/locales-by-region.tsv")].map(cases).concat();
    for (number, case) in all.into_iter().enumerate() {
        let (stored, asked, expected): (Vec<_>, _, _) = (case[0].split(' ').collect(), case[1], case[2]);
        let slug = format!("case-{number}");
        let id = site.admin.live_with(json!({ "title": slug, "defaultLocale": stored[0] }));
        for locale in &stored[1..] {
            site.admin.translate(&id, locale, &slug);
        }
        let listed = site.anyone.query("articles", json!({ "first": 1, "locale": asked }), "nodes { locale }").unwrap();
        let field = site.anyone.read(&id, &format!("translation(locale: {asked:?}) {{ locale }}"));
        let ways = [
            &served(&site.anyone, &id, asked, false).unwrap(),
            &site.anyone.lookup(&slug, Some(asked))["article"]["locale"],
            &listed["nodes"][0]["locale"],
            &field["translation"]["locale"],
        ];
        assert_eq!(ways, [expected; 4], "{case:?}");
    }
}

#[test]
fn relatives_are_ranked_by_likely_region_then_none_then_the_alphabet() {
    let site = Site::new();
    let id = site.admin.live("Ranks");
    for (added, expected) in [("de-LU", "de-LU"), ("de-CH", "de-CH"), ("de-1996", "de-1996"), ("de-DE", "de-DE")] {
        site.admin.translate(&id, added, added);
        assert_eq!(served(&site.anyone, &id, "de", false).unwrap(), expected);
    }
}

#[test]
fn what_is_asked_for_is_forgiven_unless_nothing_can_be_read() {
    let site = Site::new();
    let id = site.admin.live("Asked");
    site.admin.translate(&id, "fr", "Demandé");
    for (asked, expected) in [("", "en"), ("!!, FRA ;Q=0.5", "fr"), ("fr;q=7, en", "en"), ("fr-u-ca-gregory", "fr")] {
        assert_eq!(served(&site.anyone, &id, asked, false).unwrap(), expected, "{asked}");
    }
    assert_eq!(served(&site.anyone, &id, "!!, ../x", false).fields(), ["locale:invalid"]);
    assert_eq!(site.anyone.with("accept-language", "fr").article(&id)["locale"], "en");
}

/// Found by fuzzing.
#[test]
fn a_tag_whose_canonical_spelling_is_too_long_is_refused_without_advising_it() {
    let site = Site::new();
    let tag = "sh-aanhte-ananht6-ananhte-ananhtea-anhte-anhzhte-anszhhzh-znhzh";
    let refused = site.admin.upsert(&site.admin.draft("Long"), tag, json!({ "title": "T" }));
    assert!(refused.message().contains("BCP 47"), "{refused:?}");
}

#[test]
fn what_is_stored_must_be_canonical_and_the_message_spells_it() {
    let site = Site::new();
    let id = site.admin.draft("Spelling");
    for (given, right) in
        [("EN", "`en`"), ("en_US", "`en-US`"), ("fra", "`fr`"), ("iw", "`he`"), ("", "BCP 47"), ("und", "BCP 47")]
    {
        let refused = site.admin.upsert(&id, given, json!({ "title": "T" }));
        assert_eq!(refused.fields(), ["locale:invalid"]);
        assert!(refused.message().contains(right), "{refused:?}");
    }
}

#[test]
fn tags_take_the_same_locale_as_a_list() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "T", "tags": ["a"], "defaultLocale": "pt-BR" }));
    let count =
        |locale| site.anyone.query("tags", json!({ "locale": locale }), "name").unwrap().as_array().unwrap().len();
    assert_eq!(["pt_br, en;q=0.5", "*", "", "pt"].map(count), [1, 1, 1, 0]);
}

#[test]
fn strict_takes_only_exact_tags() {
    let site = Site::new();
    let (both, _) = (site.admin.live("Both"), site.admin.live("English"));
    site.admin.translate(&both, "pt-BR", "Ambos");
    assert_eq!(served(&site.anyone, &both, "pt", true).unwrap(), NULL);
    assert_eq!(served(&site.anyone, &both, "de, pt_br", true).unwrap(), "pt-BR");
    assert_eq!(site.anyone.titles(json!({ "locale": "pt-BR", "strict": true })), ["Ambos"]);
    assert_eq!(site.anyone.titles(json!({ "locale": "pt-BR, en", "strict": true })), ["English", "Ambos"]);
    assert_eq!(
        site.anyone.run(r#"{ articleBySlug(slug: "both", locale: "fr", strict: true) { status } }"#).unwrap(),
        NULL
    );
    site.admin.unpublish(&both).unwrap();
    assert!(site.anyone.titles(json!({ "locale": "pt-BR", "strict": true })).is_empty());
}

#[test]
fn each_served_language_has_its_own_id_and_address() {
    let site = Site::with(&["--article-url=https://example.com/{locale}/{slug} ja=https://example.jp/記事/{slug}"]);
    let id = site.admin.live("Identity");
    site.admin.translate(&id, "ja", "顔");
    let japanese = site.anyone.lookup("顔", None)["article"].clone();
    assert_eq!([&japanese["id"], &japanese["articleId"]], [&format!("{id}:ja"), &id]);
    assert_eq!(japanese["url"], "https://example.jp/%E8%A8%98%E4%BA%8B/%E9%A1%94");
    assert_eq!(site.anyone.article(&format!("{id}:ja"))["url"], "https://example.com/en/identity");
}

#[test]
fn locales_counts_published_articles() {
    let site = Site::new();
    let [first, _] = ["One", "Two"].map(|title| site.admin.live(title));
    site.admin.translate(&first, "fr", "Un");
    site.admin.translate(&site.admin.draft("Draft"), "de", "Entwurf");
    let expected = json!([{ "locale": "en", "count": 2 }, { "locale": "fr", "count": 1 }]);
    assert_eq!(site.admin.run("{ locales { locale count } }").unwrap(), expected);
}
