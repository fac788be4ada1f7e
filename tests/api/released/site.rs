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
    "{ tasks { nodes { article { id } locale state note by { id } } } }",
    "{ article(id: 1) { stagedTranslations { locale version applyAt source { version } } \
     setAsideTranslations { locale title editor { id } } } }",
    "{ accounts { nodes { id mayPublish translates apiKeys { name mayPublish } } } }",
    "{ articles { nodes { id kind cover { name } tags { slug label(locale: \"pt\") } linkedFrom { id } \
     author { bio avatar { name } } } } }",
    "{ mediaLibrary { nodes { id name url contentType width height alt usedBy { id } } } }",
    "{ redirects { nodes { from status permanent url } } }",
    r#"{ search(query: "maçãs") { nodes { article { id } } } }"#,
    "{ events(filter: {articleId: 1}, first: 100) { nodes { id type actor { id } locale details createdAt } } }",
    "{ changes(first: 100) { nodes { type articleId } } }",
    r#"{ shortLink(code: "fair") { campaign forwardUtm clicks } }"#,
];
const ADDRESSES: &[&str] =
    &["/?p=7", "/index.php?id=8&view=post", "/blog/cider", "/shop?a=1", "/newsletter", "/en/visit", "/old/most"];
/// For what the API shows only for some days, or not at all.
const STORED: &[&str] = &["SELECT subject FROM identities", "SELECT value FROM link_sources ORDER BY value"];
/// A GIF of one pixel, whose comment says where it was made.
const MAP: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff\x21\xfe\x12+48.8500+002.2900/\0\
                     \x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3b";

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
    add_team(site, &editor, &id);
    add_pages_and_files(site, &editor, &id);
    // Nothing listens on the discard port.
    site.admin.mutate("createWebhook", json!({ "url": "http://127.0.0.1:9/hook" }), "secret").unwrap();
    site.admin.mutate("testWebhook", json!({ "id": 1 }), "id").unwrap();
    eventually(|| ["stall", "fair"].map(|code| site.admin.link(code)["clicks"].clone()), [1, 1]);
    let people = [("ADMIN", &site.admin), ("EDITOR", &editor), ("AUTHOR", &author), ("READER", &reader)];
    let key = |(role, person): (&str, &Client)| {
        let made = person.mutate("createApiKey", json!({ "name": "kept", "role": role }), "token");
        (role.to_owned(), made.unwrap()["token"].take())
    };
    Value::Object(people.into_iter().map(key).collect())
}

fn add_team(site: &Site, editor: &Client, id: &str) {
    let translator = site.account_with("AUTHOR", json!({ "translates": ["fr", "it"], "mayPublish": false }));
    let place = |locale: &str| json!({ "articleId": id, "locale": locale });
    for (writer, title) in [(editor, "Verger"), (&translator, "Le verger")] {
        let staged = json!({ "articleId": id, "locale": "fr", "input": { "title": title, "body": "Bientôt." } });
        writer.mutate("stageTranslation", staged, "locale").unwrap();
    }
    translator.mutate("submitForReview", place("fr"), "state").unwrap();
    editor.mutate("requestTranslation", place("it"), "state").unwrap();
    let approval = json!({ "articleId": id, "locale": "fr", "at": "2199-01-01T00:00:00Z" });
    editor.mutate("scheduleStagedTranslation", approval, "locale").unwrap();
    // The year 2199, so that it is not cleaned up.
    site.database.execute("UPDATE set_aside_translations SET set_aside_at = 7226582400000");
    site.database.execute(&format!("INSERT INTO identities VALUES ('https://id.example', 'ana', {})", editor.id));
}

fn add_pages_and_files(site: &Site, editor: &Client, id: &str) {
    let photo = editor.upload("trees.jpg", include_bytes!("../media/pictures/grey.jpg")).json();
    let map = editor.upload("map.gif", MAP).json();
    let body = format!("See [the orchard](/en/the-orchard) and ![its map]({}).", text(&map["url"]));
    editor.live_with(json!({ "title": "Visit", "body": body, "coverId": photo["id"] }));
    let page = text(&editor.read_by_slug("visit", "id")["id"]);
    editor.run(&format!("mutation {{ updateArticle(id: {page}, input: {{kind: PAGE}}) {{ id }} }}")).unwrap();
    for (mutation, arguments, selection) in [
        ("describeMedia", json!({ "id": photo["id"], "locale": "en", "alt": "Bare trees" }), "id"),
        ("setAvatar", json!({ "accountId": editor.id, "mediaId": photo["id"] }), "id"),
        ("setBio", json!({ "accountId": editor.id, "locale": "en", "bio": "Prunes." }), "id"),
        ("labelTag", json!({ "name": "Apples", "locale": "pt", "label": "Maçãs" }), "name"),
    ] {
        editor.mutate(mutation, arguments, selection).unwrap();
    }
    for (from, to) in [
        ("/?p=7", id),
        ("/index.php?view=post&id=8", &page),
        ("/blog/*", "/en/*"),
        ("/shop", "https://example.com/store"),
        ("/newsletter", "gone"),
    ] {
        editor.redirect(from, to).unwrap();
    }
    let fair =
        json!({ "code": "fair", "destination": "https://example.com/", "campaign": "Autumn", "forwardUtm": true });
    editor.create_link(fair).unwrap();
    site.anyone.with("referer", "https://news.example/").visit("fair");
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
    found.extend(ADDRESSES.iter().map(|&address| (address.into(), site.anyone.resolve(address).into())));
    found.extend(STORED.iter().map(|&sql| (sql.into(), site.database.column(sql).into())));
    let files = site.admin.run(r#"{ mediaLibrary(text: "trees") { nodes { url } } }"#).unwrap();
    let photos = files["nodes"].as_array().unwrap().iter().map(|file| site.anyone.fetch(&file["url"]).bytes);
    found.insert("photos".into(), photos.collect());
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
