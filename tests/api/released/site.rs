//! A small site that uses every table, and the questions whose answers no later release may change.
//! Add questions and sources freely, but change none: the fixtures hold their answers.

use std::fs;

use serde_json::Map;

use crate::support::*;

const SOURCES: &[(&str, &str)] = &[
    (
        "posts/cider.md",
        "---\ntitle: Cider\ndate: 2019-10-01\ntags: [Apples, Drinks]\naliases: [/old/most]\n---\nPress them.\n",
    ),
    ("posts/cider.fr.md", "---\ntitle: Le cidre\ndate: 2019-10-01\n---\nPressez les pommes.\n"),
    ("posts/perry.md", "---\ntitle: Perry\ndate: 2019-11-01\n---\nFrom pears.\n"),
    (
        "links.csv",
        "keyword,url,title,clicks\nq1,https://example.com/lower,Lower,4\nQ1,https://example.com/upper,Upper,6\n",
    ),
];
const SLUGS: &[&str] = &[
    "orchard",
    "the-orchard",
    "ORCHARD",
    "pomar",
    "果樹園",
    "notes",
    "trees",
    "page.php",
    "double",
    "felled",
    "someday",
    "cider",
    "most",
    "perry",
];
const CODES: &[&str] = &["stall", "STALL", "to-orchard", "to-double", "locked", "over", "barred", "q1", "Q1", "none"];
const QUERIES: &[&str] = &[
    "{ articles(filter: {status: [DRAFT, SCHEDULED, PUBLISHED, DELETED]}) { totalCount nodes { id status defaultLocale \
     publishedAt createdAt updatedAt author { id name } tags { name } viewerHasPinned slugHistory { oldSlug locale \
     tombstoned } stagedTranslations { locale title body baseVersion editor { id } } translations { id locale title \
     slug url summary body html metadata slugIsCustom version outdated updatedAt } } } }",
    "{ article(id: 1) { translations { revisions { nodes { version title slug body editor { name } createdAt } } } } }",
    r#"{ articles(locale: "pt", filter: {tag: "APPLES"}) { edges { cursor node { id title } } } }"#,
    "{ locales { locale count } }",
    "{ tags { name count } }",
    "{ slugRedirects { nodes { oldUrl url } } }",
    r#"{ search(query: "pruned") { nodes { snippetHtml } } }"#,
    r#"{ search(query: "果樹") { nodes { article { id } } } }"#,
    "{ pins { pins { position articleId createdAt } } }",
    "{ viewer { id email role apiKeys { id name role } } }",
    "{ accounts { nodes { id email name role disabled createdAt } } }",
    "{ shortLinks { nodes { id code destination label active status expiresAt clicks createdBy { id } } } }",
    r#"{ shortLinks(filter: {text: "market"}) { nodes { code } } }"#,
    "{ abuseReports { nodes { id reason link { code } } } }",
    "{ blockedHosts { nodes { host } } }",
    "{ webhooks { id url } }",
];

/// Returns an API key for each role.
pub fn fill(site: &Site) -> Value {
    let [author, editor, reader, leaver] = ["AUTHOR", "EDITOR", "READER", "AUTHOR"].map(|role| site.account(role));
    let first = json!({ "title": "Notes", "tags": ["Apples", "C#"], "metadata": { "rows": 1.5, "soil": { "ph": 6 } } });
    let id = text(&author.create(first).unwrap()["id"]);
    author.rename(&id, "Trees");
    author.publish_at(&id, "2021-04-05T06:07:08.009Z").unwrap();
    author.upsert(&id, "pt-BR", json!({ "title": "Pomar", "summary": "Maçãs" })).unwrap();
    author.translate(&id, "ja", "果樹園");
    author.rename(&id, "Orchard");
    editor.update(&id, json!({ "title": "The orchard", "body": "# Winter\n\nWe *prune* in March." })).unwrap();
    editor.tombstone("trees").unwrap();
    editor.mutate("addOldSlug", json!({ "articleId": id, "slug": "page.php" }), "id").unwrap();
    let staged = json!({ "articleId": id, "locale": "de", "input": { "title": "Obstgarten", "body": "Bald." } });
    editor.mutate("stageTranslation", staged, "locale").unwrap();
    let [double, felled, hidden] = ["Double", "Felled", "Hidden"].map(|title| leaver.live(title));
    author.publish_at(&author.draft("Someday"), "2199-01-01T00:00:00Z").unwrap();
    for pinned in [&hidden, &felled, &id] {
        reader.pin(pinned).unwrap();
    }
    for link in [
        json!({ "code": "stall", "destination": "https://example.com/stall?a=1#b", "label": "Market day" }),
        json!({ "code": "to-orchard", "articleId": id, "query": "utm_source=crate" }),
        json!({ "code": "to-double", "articleId": double }),
        json!({ "code": "over", "destination": "https://example.com/", "expiresAt": "2020-01-01T00:00:00Z" }),
        json!({ "code": "barred", "destination": "https://bad.example.org/" }),
        json!({ "code": "locked", "destination": "https://example.com/" }),
    ] {
        editor.create_link(link).unwrap();
    }
    site.admin.switch("locked", false).unwrap();
    site.anyone.mutate("reportShortLink", json!({ "code": "barred", "reason": "Odd" }), "").unwrap();
    editor.mutate("blockHost", json!({ "host": "bad.example.org" }), "host").unwrap();
    site.anyone.visit("stall");
    editor.delete(&double, Some(&id)).and(editor.delete(&felled, None)).and(editor.unpublish(&hidden)).unwrap();
    site.admin.update_account(&leaver.id, json!({ "disabled": true })).unwrap();
    import(site);
    editor.update(&text(&editor.read_by_slug("perry", "id")["id"]), json!({ "body": "Edited since." })).unwrap();
    // Nothing listens on the discard port.
    site.admin.mutate("createWebhook", json!({ "url": "http://127.0.0.1:9/hook" }), "secret").unwrap();
    eventually(|| site.admin.link("stall")["clicks"].clone(), 1);
    let people = [("ADMIN", &site.admin), ("EDITOR", &editor), ("AUTHOR", &author), ("READER", &reader)];
    let key = |(role, person): (&str, &Client)| {
        let made = person.mutate("createApiKey", json!({ "name": "kept", "role": role }), "token");
        (role.to_owned(), made.unwrap()["token"].take())
    };
    Value::Object(people.into_iter().map(key).collect())
}

/// The summaries of importing the articles and the links.
pub fn import(site: &Site) -> [String; 2] {
    let folder = site.database.folder.path();
    fs::create_dir_all(folder.join("posts")).unwrap();
    for (name, content) in SOURCES {
        fs::write(folder.join(name), content).unwrap();
    }
    [&["import", "markdown", "posts", "--site=farm"][..], &["import", "links", "links.csv"]]
        .map(|words| succeeds(site.command(words)))
}

pub fn answers(site: &Site, keys: &Value) -> Map<String, Value> {
    let holders =
        keys.as_object().unwrap().iter().map(|(role, key)| (role.as_str(), site.anyone.with_token(&text(key))));
    let mut found = Map::new();
    for (role, client) in holders.chain([("anyone", site.anyone.clone())]) {
        for query in QUERIES {
            let answer = client.run(query);
            found.insert(format!("{role}: {query}"), answer.clone().unwrap_or(answer.code().into()));
        }
        let places =
            SLUGS.iter().map(|slug| json!([client.whereabouts(slug), client.whereabouts_in(slug, Some("pt"))]));
        found.insert(format!("{role}: slugs"), places.collect());
    }
    let visitor = site.anyone.with("purpose", "prefetch").with("accept-language", "ja");
    found.extend(CODES.iter().map(|code| (format!("/{code}"), visitor.visit(code).into())));
    for (path, element) in [("/sitemap.xml", "loc"), ("/feeds/en.xml", "id")] {
        let xml = site.anyone.get(path).body;
        let document = roxmltree::Document::parse(&xml).unwrap();
        let texts = document.descendants().filter(|node| node.has_tag_name(element)).map(|node| node.text());
        found.insert(path.into(), texts.collect());
    }
    found
}
