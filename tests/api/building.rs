//! What a site is built from: contents, neighbours, related posts, numbered pages, archives, tags and bios.

use std::cmp::Reverse;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::support::*;

fn post(site: &Site, title: &str, date: &str, tags: &[&str]) -> String {
    let id = text(&site.admin.create(json!({ "title": title, "tags": tags })).unwrap()["id"]);
    site.admin.publish_at(&id, &format!("{date}T23:59:59Z")).unwrap();
    id
}

fn make_page(site: &Site, id: &str) {
    site.admin.run(&format!("mutation {{ updateArticle(id: {id}, input: {{kind: PAGE}}) {{ id }} }}")).unwrap();
}

#[test]
fn headings_are_those_of_the_html_also_in_a_preview() {
    let site = Site::new();
    let body = "# Fish & *chips*\n\n## Fish & chips\n\n> ### `<a>` {#code}\n\n```\n# no\n```\n\n<h4 id='raw'>By<br>hand</h4><h5>Nameless</h5>";
    let id = site.admin.live_with(json!({ "title": "T", "body": body }));
    let expected = [
        (1, "fish--chips", "Fish & chips"),
        (2, "fish--chips-1", "Fish & chips"),
        (3, "code", "<a>"),
        (4, "raw", "By hand"),
    ];
    let expected = json!(expected.map(|(level, id, text)| json!({ "level": level, "id": id, "text": text })));
    assert_eq!(site.anyone.read(&id, "headings { level id text }")["headings"], expected);
    let token = site.admin.mutate("createPreviewToken", json!({ "articleId": id }), "token").unwrap();
    let preview = site.anyone.query("preview", token, "url readingMinutes headings { level id text }").unwrap();
    assert_eq!(preview, json!({ "url": "https://www.example.com/en/t", "readingMinutes": 1, "headings": expected }));
}

#[test]
fn reading_time_counts_words_and_characters() {
    let site = Site::new();
    for (body, minutes) in [
        ("[don't](https://example.com/a/b) - ".repeat(230), 1),
        ("word ".repeat(231), 2),
        ("漢字、かな。".repeat(125), 1),
        ("字".repeat(501), 2),
        ("字".repeat(250) + &" word".repeat(116), 2),
        ("한국어 ".repeat(230), 1),
        ("ฉันรักภาษา".repeat(100), 2),
    ] {
        let id = site.admin.live_with(json!({ "title": "T", "body": body }));
        assert_eq!(site.anyone.read(&id, "readingMinutes")["readingMinutes"], minutes, "{body}");
    }
}

#[test]
fn neighbours_are_published_posts_in_the_language_that_was_asked_for() {
    let site = Site::new();
    let [a, b, c, page] = [("A", "1969-12-31"), ("B", "2020-01-31"), ("C", "2020-01-31"), ("Page", "2020-01-01")]
        .map(|(title, date)| post(&site, title, date, &["x"]));
    make_page(&site, &page);
    site.admin.create(json!({ "title": "Draft", "tags": ["x"] })).unwrap();
    for (id, locale) in [(&a, "fr"), (&c, "fr"), (&b, "de")] {
        site.admin.translate(id, locale, &format!("{locale} {id}"));
    }
    let selection = "previous { id } next { id } only: previous(strict: true) { id } related { id } same: related(strict: true) { id }";
    let ids = |article: Value| {
        article
            .as_object()
            .unwrap()
            .values()
            .map(|one| one.to_string().replace(|c| "{}\"".contains(c), "").replace("id:", ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let read =
        |id: &str, locale| ids(site.anyone.query("article", json!({ "id": id, "locale": locale }), selection).unwrap());
    assert_eq!(read(&c, "fr"), "2 null 1:fr [2,1:fr] [1:fr]");
    assert_eq!(read(&b, "fr"), "1:fr 3:fr 1 [3:fr,1:fr] [3,1]");
    assert_eq!(read(&page, "en"), "null null null [3,2,1] [3,2,1]");
    assert_eq!(ids(site.anyone.read_by_slug("fr-3", selection)), read(&c, "fr"));
    assert_eq!(
        site.anyone.query("article", json!({ "id": a }), "related(first: 11) { id }").fields(),
        ["first:invalid"]
    );

    let months = |locale| site.anyone.query("archive", json!({ "locale": locale }), "year month count").unwrap();
    assert_eq!(
        months(None),
        json!([{ "year": 2020, "month": 1, "count": 2 }, { "year": 1969, "month": 12, "count": 1 }])
    );
    assert_eq!(months(Some("de")), json!([{ "year": 2020, "month": 1, "count": 1 }]));
}

#[test]
fn related_posts_are_what_comparing_every_pair_gives_in_statements_that_do_not_grow() {
    let (site, mut rng, mut posts) = (Site::new(), StdRng::seed_from_u64(1), Vec::new());
    for _ in 0..70 {
        let shares = [("a", 0.8), ("b", 0.5), ("c", 0.2), ("d", 0.1), ("e", 0.05)];
        let tags: Vec<_> =
            shares.into_iter().filter(|&(_, share)| rng.random_bool(share)).map(|(tag, _)| tag).collect();
        let date = format!("2020-01-{:02}", rng.random_range(1..20));
        let id = post(&site, "T", &date, &["first"]);
        site.admin.update(&id, json!({ "tags": tags })).unwrap();
        match rng.random_range(0..12) {
            0 => _ = site.admin.unpublish(&id).unwrap(),
            1 => _ = site.admin.delete(&id, None).unwrap(),
            _ => posts.push((id.parse::<u32>().unwrap(), date, tags)),
        }
    }
    let all = site.anyone.query("articles", json!({ "first": 100 }), "nodes { id related(first: 10) { id } }").unwrap();
    for (id, _, own) in &posts {
        let shared =
            posts.iter().map(|(other, date, tags)| (tags.iter().filter(|tag| own.contains(tag)).count(), date, other));
        let mut expected: Vec<_> = shared.filter(|&(count, _, other)| count > 0 && other != id).collect();
        expected.sort_by_key(|&one| Reverse(one));
        let found = all["nodes"].as_array().unwrap().iter().find(|one| one["id"] == id.to_string().as_str()).unwrap();
        assert_eq!(
            each(&found["related"], "/id"),
            Vec::from_iter(expected.iter().take(10).map(|one| one.2.to_string())),
            "{id} with {own:?}"
        );
    }
    let selection = "nodes { readingMinutes headings { id } tags { label(locale: \"pt\") } author { bio } previous { title } next(strict: true) { title } related { title } }";
    let statements = |first: u32| {
        site.statements(|| _ = site.admin.query("articles", json!({ "first": first }), selection).unwrap())
    };
    assert_eq!(statements(5), statements(50));
}

#[test]
fn an_offset_gives_numbered_pages() {
    let site = Site::new();
    for title in ["A", "B", "C"] {
        site.admin.live(title);
    }
    let page = |arguments| {
        site.anyone.query("articles", arguments, "totalCount nodes { title } pageInfo { hasPreviousPage hasNextPage }")
    };
    for (offset, titles, previous, next) in [(0, "CB", false, true), (1, "BA", true, false), (10_000, "", true, false)]
    {
        let found = page(json!({ "first": 2, "offset": offset })).unwrap();
        assert_eq!((each(&found["nodes"], "/title").concat(), &found["totalCount"]), (titles.into(), &json!(3)));
        assert_eq!(found["pageInfo"], json!({ "hasPreviousPage": previous, "hasNextPage": next }));
    }
    for bad in [json!({ "offset": -1 }), json!({ "offset": 10_001 }), json!({ "offset": 1, "last": 1 })] {
        assert_eq!(page(bad).fields(), ["offset:invalid"]);
    }
}

#[test]
fn a_tag_keeps_its_slug_through_renames_and_merges() {
    let site = Site::new();
    let id = post(&site, "One", "2020-01-01", &["C", "C++", "C#", "c!", "🙂", "Bread", "Baking"]);
    let (other, _) = (
        post(&site, "Two", "2020-01-02", &["BREAD"]),
        site.admin.create(json!({ "title": "Draft", "tags": ["Layoffs"] })),
    );
    let slugs = |id: &str| each(&site.anyone.read(id, "tags { slug }")["tags"], "/slug").join(" ");
    assert_eq!(slugs(&id), "c c-plus-plus c-sharp c-2 tag bread baking");
    let tag = |slug| {
        site.anyone
            .query("tag", json!({ "slug": slug }), "name slug pt: label(locale: \"pt-BR\") ja: label(locale: \"ja\")")
            .unwrap()
    };
    let rename = |name, to| site.admin.mutate("renameTag", json!({ "name": name, "to": to }), "slug");
    assert_eq!((tag("layoffs"), rename("none", "x").code()), (NULL, "NOT_FOUND".into()));
    assert_eq!(
        site.account("AUTHOR").mutate("renameTag", json!({ "name": "C", "to": "D" }), "slug").code(),
        "FORBIDDEN"
    );

    let changes = || site.database.column("SELECT kind FROM events WHERE change IS NOT NULL").len();
    let before = changes();
    for _ in 0..2 {
        site.admin.mutate("labelTag", json!({ "name": "bread", "locale": "pt", "label": "Pão" }), "name").unwrap();
    }
    assert_eq!(changes(), before + 2);
    site.admin.update(&post(&site, "Was", "2020-01-01", &["loaves"]), json!({ "tags": [] })).unwrap();
    rename("bread", "Loaves").unwrap();
    assert_eq!(tag("Bread"), json!({ "name": "Loaves", "slug": "bread", "pt": "Pão", "ja": "Loaves" }));
    assert_eq!(site.anyone.titles(json!({ "filter": { "tag": "loaves" } })), ["Two", "One"]);
    rename("Loaves", "baking").and(rename("Baking", "C")).unwrap();
    assert_eq!(
        (tag("bread"), slugs(&id), slugs(&other)),
        (
            json!({ "name": "C", "slug": "c", "pt": "Pão", "ja": "C" }),
            "c c-plus-plus c-sharp c-2 tag".into(),
            "c".into()
        )
    );
    assert_eq!(slugs(&post(&site, "Three", "2020-01-03", &["Bread"])), "bread-2");

    let (copy, file) = (Database::new(), site.database.folder.path().join("backup"));
    succeeds(site.command(&["backup", "backup"]));
    succeeds(perene(&copy).arg("restore").arg(file).output().unwrap());
    let all = "{ tags { name slug count label(locale: \"pt\") } }";
    assert_eq!(Site::on(copy.into(), Default::default(), &[]).anyone.run(all), site.anyone.run(all));
}

#[test]
fn a_bio_falls_back_to_the_first_that_was_written() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let id = author.live("One");
    let set = |client: &Client, locale, bio: Option<&str>| {
        client.mutate("setBio", json!({ "accountId": author.id, "locale": locale, "bio": bio }), "id")
    };
    let read = || {
        ["en-GB", "ja"].map(|locale| {
            site.anyone.read(&id, &format!("author {{ bio(locale: \"{locale}\") }}"))["author"]["bio"].take()
        })
    };
    assert_eq!(read(), [NULL, NULL]);
    set(&author, "pt", Some("Um."))
        .and(set(&site.account("EDITOR"), "en", Some("One.")))
        .and(set(&author, "pt", Some("Dois.")))
        .unwrap();
    assert_eq!(read(), ["One.", "Dois."]);
    set(&author, "pt", None).unwrap();
    assert_eq!(read(), ["One.", "One."]);
    for other in [site.account("AUTHOR"), author.key("READER")] {
        assert_eq!(set(&other, "en", Some("Defaced.")).code(), "FORBIDDEN");
    }
    assert_eq!(set(&author, "en", Some(&"x".repeat(1001))).fields(), ["bio:too_long"]);
}
