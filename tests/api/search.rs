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
        ("tr", "IŞIK ve İstanbul'un kitapları", "ışık istanbul", "İstanbul'un"),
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
fn what_people_type_is_forgiven() {
    let site = Site::new();
    for case in cases(include_str!("cases/search.tsv")) {
        let id = site
            .admin
            .live_with(json!({ "title": "T", "body": case[1].replace("\\n", "\n"), "defaultLocale": case[0] }));
        for locale in [Some(case[0]), None] {
            let found = search(&site, case[2], locale);
            assert!(
                each(&found["nodes"], "/article/id") == [id.as_str()]
                    && text(&found["nodes"][0]["snippetHtml"]).contains("<mark>"),
                "{case:?} in {locale:?}: {found}"
            );
        }
        site.admin.unpublish(&id).unwrap();
    }
}

#[test]
fn forgiving_makes_no_other_words_the_same() {
    let site = Site::new();
    for (locale, body, query) in [
        ("de", "Ein Pot.", "Poet"),
        ("en", "## Price {#cost}", "cost"),
        ("en", "A <script>run()</script>", "run"),
        ("en", "<style>\n.wide {}\n</style>", "wide"),
        ("de", "Ver\u{ad}sicherung", "ver"),
        ("uk", "Сім днів", "сім'я"),
        ("ko", "사람", "사과"),
        ("ko", "서울\n산", "울산"),
        ("zh", "今天\n\n气球", "天气"),
    ] {
        site.admin.live_with(json!({ "title": "T", "body": body, "defaultLocale": locale }));
        assert_eq!(ids(&site, query, Some(locale)), [""; 0], "{query}");
    }
}

/// The titles of every page.
fn titles(site: &Site, query: &str, options: &str) -> Vec<String> {
    let (mut all, mut after) = (Vec::new(), NULL);
    loop {
        let selection = "nodes { article { title } } pageInfo { endCursor hasNextPage }";
        let mut page = site
            .anyone
            .run(&format!(
                "{{ search(query: {}, after: {after}, first: 70, {options}) {{ {selection} }} }}",
                json!(query)
            ))
            .unwrap();
        all.extend(each(&page["nodes"], "/article/title"));
        after = page["pageInfo"]["endCursor"].take();
        if page["pageInfo"]["hasNextPage"] == false {
            return all;
        }
    }
}

#[test]
fn the_last_word_may_be_any_beginning_of_one() {
    let site = Site::new();
    for (locale, word) in [
        ("en", "communities"),
        ("de", "Größenordnungen"),
        ("ru", "сообщества"),
        ("fr", "l’éducation"),
        ("th", "มหาวิทยาลัย"),
    ] {
        site.admin.live_with(json!({ "title": locale, "body": format!("First {word}."), "defaultLocale": locale }));
        for (end, _) in word.char_indices().skip(if locale == "fr" { 4 } else { 2 }) {
            assert_eq!(titles(&site, &format!("first {}", &word[..end]), "prefix: true"), [locale], "{}", &word[..end]);
        }
    }
    assert_eq!(titles(&site, "groesseno", "prefix: true"), ["de"]);
    for (query, options) in [("commu", ""), ("commu first", "prefix: true"), ("c", "prefix: true")] {
        assert_eq!(titles(&site, query, options), [""; 0], "{query}");
    }
}

#[test]
fn a_prefix_finds_every_word_that_has_it_however_many_there_are() {
    let site = Site::new();
    let many: Vec<_> = (0..150).map(|n| format!("zea{n}")).collect();
    for (title, body) in [("Many", many.join(" ").as_str()), ("Short", "zeb"), ("Long", "zebus"), ("Last", "zeбра")]
    {
        site.admin.live_with(json!({ "title": title, "body": body }));
    }
    assert_eq!(titles(&site, "ze", "prefix: true"), ["Last", "Long", "Short", "Many"]);
    assert_eq!(titles(&site, "zeb", "prefix: true"), ["Long", "Short"]);
    assert_eq!(titles(&site, "zeб", "prefix: true"), ["Last"]);
}

#[test]
fn relevance_goes_by_place_count_and_length_and_its_pages_hold_every_hit_once() {
    let site = Site::new();
    let filler = |words| "word ".repeat(words);
    let best = [
        ("Licence", filler(300)),
        ("Often", "licences ".repeat(170) + &filler(3000)),
        ("Twice", "licence licence ".to_owned() + &filler(100)),
        ("Short", "licence ".to_owned() + &filler(100)),
        ("Long", "licence ".to_owned() + &filler(3000)),
    ];
    for (title, body) in &best {
        site.admin.live_with(json!({ "title": title, "body": body }));
    }
    assert_eq!(titles(&site, "licence", "orderBy: RELEVANCE"), best.each_ref().map(|(title, _)| *title));
    assert_eq!(titles(&site, "lice", "orderBy: RELEVANCE, prefix: true"), best.each_ref().map(|(title, _)| *title));

    for (title, body) in
        [("Phrase", "Words: an open door, and then some more words."), ("Apart", "Door, door; it is open, wide open.")]
    {
        site.admin.live_with(json!({ "title": title, "body": body }));
    }
    assert_eq!(titles(&site, "open door", "orderBy: RELEVANCE"), ["Phrase", "Apart"]);

    let folder = site.database.folder.path().join("more");
    std::fs::create_dir(&folder).unwrap();
    (0..220)
        .for_each(|n| std::fs::write(folder.join(format!("n{n}.md")), "licence ".to_owned() + &filler(400)).unwrap());
    succeeds(site.command(&["import", "markdown", "more"]));
    let mut all = titles(&site.restart(&["--cache-mb=0"], |_| {}), "licence", "orderBy: RELEVANCE");
    assert_eq!(all[..2], ["Licence", "Often"]);
    all.sort();
    assert!(all.len() == 225 && all.windows(2).all(|pair| pair[0] != pair[1]), "{all:?}");
}

#[test]
fn tags_are_searched_by_what_they_are_called_now() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Roses", "tags": ["Gardening"] }));
    site.admin.translate(&id, "pt", "Rosas");
    site.admin.live_with(json!({ "title": "Other", "tags": ["Plants"] }));
    let found = || ["gardens roses", "jardinagem", "plants"].map(|query| ids(&site, query, None).concat());
    assert_eq!(found(), ["1", "", "2"]);
    assert_eq!([Some("pt"), Some("de")].map(|locale| ids(&site, "gardening", locale).concat()), ["1:pt", ""]);
    site.admin
        .mutate("labelTag", json!({ "name": "gardening", "locale": "pt", "label": "Jardinagem" }), "name")
        .unwrap();
    assert_eq!(titles(&site, "jard", "prefix: true"), ["Roses"]);
    site.admin.mutate("renameTag", json!({ "name": "gardening", "to": "plants" }), "name").unwrap();
    assert_eq!(found(), ["", "21", "21"]);
    site.admin.update(&id, json!({ "tags": [] })).unwrap();
    assert_eq!(found(), ["", "2", "2"]);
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

#[test]
fn a_number_is_that_number_and_a_name_is_found_with_or_without_its_punctuation() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "Hundred", "tags": ["100"] }));
    site.admin.live_with(json!({ "title": "Tools", "body": "Send an e-mail from Node.js." }));
    let found = |query| ids(&site, query, None).concat();
    assert_eq!(["100", "1000", "10"].map(found), ["1", "", ""]);
    assert_eq!(["nodejs", "Node.js", "node", "email", "e-mail", "mail"].map(found), ["2"; 6]);
}
