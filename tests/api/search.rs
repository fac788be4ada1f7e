use crate::support::*;

fn search(site: &Site, query: &str, locale: Option<&str>) -> Value {
    let selection = "totalCount nodes { snippetHtml article { id title } }";
    site.anyone.query("search", json!({ "query": query, "locale": locale }), selection).unwrap()
}

fn ids(site: &Site, query: &str, locale: Option<&str>) -> Vec<String> {
    let found = search(site, query, locale);
    let ids = each(&found["nodes"], "/article/id");
    assert_eq!(found["totalCount"], ids.len());
    ids
}

#[test]
fn words_are_found_and_marked_in_every_script() {
    let site = Site::new();
    for (locale, body, query, marked) in [
        ("en", "She was running marathons.", "RUN marathon", "running"),
        ("pt", "Uma promoção imperdível.", "IMPERDIVEL", "imperdível"),
        ("pt", "Mais informações e eleições.", "informação eleição", "informações"),
        ("es", "Nuevas canciones.", "canción", "canciones"),
        ("fr", "Pages publiées.", "publié", "publiées"),
        ("de", "Die großen Häuser.", "haus gross", "Häuser"),
        ("tr", "IŞIK ve İstanbul'un kitapları", "ışık istanbul", "İstanbul"),
        ("pl", "Miasto Łódź.", "lodz", "Łódź"),
        ("ru", "Мы читаем книги о ёлках.", "книга елка", "книги"),
        ("el", "Ο ΚΌΣΜΟΣ του κώδικα", "κοσμος", "ΚΌΣΜΟΣ"),
        ("ar", "نقرأ الكِتَاب الجديد", "كتاب", "الكِتَاب"),
        ("hi", "किताब की दुनिया", "दुनिया", "दुनिया"),
        ("ja", "日本語字幕を表示するﾃﾞｰﾀ", "字幕 データ", "字幕"),
        ("zh-Hans", "如何参与开源项目", "开源项目", "开源项目"),
        ("zh-Hant", "我的貓很可愛", "貓", "貓"),
        ("ko", "오픈소스는 재미있다", "오픈소스", "오픈소스"),
        ("th", "ฉันรักภาษาไทยมาก", "ภาษา", "ภาษา"),
    ] {
        let id = site.admin.live_with(json!({ "title": "T", "body": body, "defaultLocale": locale }));
        for asked in [Some(locale), None] {
            assert_eq!(ids(&site, query, asked), [id.as_str()], "{locale}");
        }
        let snippet = text(&search(&site, query, None)["nodes"][0]["snippetHtml"]);
        assert!(snippet.contains(&format!("<mark>{marked}</mark>")), "{snippet}");
    }
}

#[test]
fn a_locale_searches_its_language_and_script_and_each_article_is_one_hit() {
    let site = Site::new();
    let id = site.admin.live("Linux");
    for locale in ["pt-PT", "pt-BR", "zh-Hant", "pl"] {
        site.admin.translate(&id, locale, "Linux");
    }
    site.admin.upsert(&id, "fr", json!({ "title": "Manchot", "body": "Linux et noyau." })).unwrap();
    let served = [None, Some("pt"), Some("zh-TW"), Some("zh"), Some("cs"), Some("de, fr;q=0.5")]
        .map(|locale| ids(&site, "linux", locale).concat());
    assert_eq!(served, ["1", "1:pt-BR", "1:zh-Hant", "", "", "1:fr"]);
    assert_eq!(ids(&site, "noyau", None), ["1:fr"]);
    assert!(ids(&site, "noyau text", None).is_empty());
}

#[test]
fn titles_rank_first_across_pages() {
    let site = Site::new();
    for (title, body) in
        [("Otter a", "Text."), ("b", "An otter."), ("Otters c", "Text."), ("d", "Otters."), ("e", "Beavers.")]
    {
        site.admin.live_with(json!({ "title": title, "body": body }));
    }
    let (mut titles, mut after) = (Vec::new(), NULL);
    for _ in 0..4 {
        let arguments = json!({ "query": "otter", "first": 1, "after": after });
        let page =
            site.anyone.query("search", arguments, "nodes { article { title } } pageInfo { endCursor }").unwrap();
        titles.extend(each(&page["nodes"], "/article/title"));
        after = page["pageInfo"]["endCursor"].clone();
    }
    assert_eq!(titles, ["Otters c", "Otter a", "d", "b"]);
}

#[test]
fn pages_hold_whole_articles_however_many_of_their_languages_match() {
    let site = Site::new();
    for title in ["Tux one", "Tux two", "Tux three"] {
        let id = site.admin.live(title);
        for locale in ["de", "es", "fr", "it", "nl", "pl", "sv"] {
            site.admin.translate(&id, locale, "Tux");
        }
    }
    site.admin.draft("Tux hidden");
    let (mut pages, mut after) = (Vec::new(), NULL);
    for first in [0, 1, 2] {
        let arguments = json!({ "query": "tux", "first": first, "after": after });
        let selection = "nodes { article { id } } pageInfo { endCursor hasNextPage }";
        let page = site.anyone.query("search", arguments, selection).unwrap();
        pages.push(format!("{} {}", each(&page["nodes"], "/article/id").concat(), page["pageInfo"]["hasNextPage"]));
        after = page["pageInfo"]["endCursor"].clone();
    }
    assert_eq!(pages, [" true", "3 true", "21 false"]);
}

#[test]
fn operators_are_plain_text_and_snippets_are_escaped() {
    let site = Site::new();
    let body = format!(
        "{} `<b>` 1 < 2 & [otters](https://example.com/hidden) or beavers {}",
        "Before. ".repeat(30),
        "After. ".repeat(60)
    );
    let id = site.admin.live_with(json!({ "title": "T", "body": body }));
    for query in ["\"otter*", "otter OR beaver", "(otter:* & !beaver)", "otter\0", "otter'"] {
        assert_eq!(ids(&site, query, None), [id.as_str()], "{query}");
    }
    for query in ["otter OR absent", "hidden", "*", "ott*"] {
        assert!(ids(&site, query, None).is_empty(), "{query}");
    }
    let snippet = text(&search(&site, "otter", None)["nodes"][0]["snippetHtml"]);
    assert!(snippet.starts_with("…Before.") && snippet.ends_with("After.…"), "{snippet}");
    assert!(snippet.contains("&lt;b&gt; 1 &lt; 2 &amp; <mark>otters</mark>"), "{snippet}");
    assert_eq!(
        site.anyone.query("search", json!({ "query": "a".repeat(201) }), "totalCount").fields(),
        ["query:too_long"]
    );
}

#[test]
fn the_index_follows_edits_and_comes_back_with_a_restore() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Walrus", "body": "Tusks." }));
    site.admin.translate(&id, "fr", "Morse");
    site.admin.update(&id, json!({ "title": "Seal", "summary": "Whiskers." })).unwrap();
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "fr" }), "id").unwrap();
    site.admin.translate(&id, "de", "Robbe");
    let hits =
        |site: &Site| ["walrus", "morse", "seal tusk whisker", "robbe"].map(|query| ids(site, query, None).len());
    assert_eq!(hits(&site), [0, 0, 1, 1]);

    let (copy, file) = (Database::new(), site.database.folder.path().join("backup"));
    succeeds(site.command(&["backup", "backup"]));
    succeeds(perene(&copy).arg("restore").arg(file).output().unwrap());
    assert_eq!(hits(&Site::on(copy.into(), Default::default(), &[])), [0, 0, 1, 1]);
}

#[test]
fn an_index_that_was_made_by_another_recipe_is_rebuilt_on_start() {
    let site = Site::new();
    site.admin.live("Lighthouse");
    let found = |site: &Site| {
        site.anyone.run(r#"{ search(query: "lighthouse") { totalCount } }"#).unwrap()["totalCount"].take()
    };
    site.database.execute("DELETE FROM search_index");
    let site = site.restart(&[], |_| {});
    assert_eq!(found(&site), 0);
    site.database.execute("UPDATE derived_versions SET version = 0");
    assert_eq!(found(&site.restart(&[], |_| {})), 1);
}
