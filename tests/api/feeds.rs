use roxmltree::Document;

use crate::support::*;

fn texts(xml: &str, tag: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    document.descendants().filter(|node| node.has_tag_name(tag)).map(|node| node.text().unwrap().into()).collect()
}

#[test]
fn the_sitemap_lists_each_translation_with_its_alternates_and_answers_304() {
    let site = Site::with(&["--article-url=https://example.com/?l={locale}&s={slug}"]);
    let id = site.admin.live("Fish");
    site.admin.translate(&id, "ja", "魚");
    let sitemap = site.anyone.get("/sitemap.xml");
    let [english, japanese] = ["https://example.com/?l=en&s=fish", "https://example.com/?l=ja&s=%E9%AD%9A"];
    assert_eq!(
        (texts(&sitemap.body, "loc"), texts(&sitemap.body, "lastmod").len()),
        (vec![english.into(), japanese.into()], 2)
    );
    let document = Document::parse(&sitemap.body).unwrap();
    let links: Vec<_> =
        document.descendants().filter_map(|node| node.attribute("hreflang").zip(node.attribute("href"))).collect();
    assert_eq!(links, [("en", english), ("ja", japanese), ("x-default", english)].repeat(2));
    let knowing = site.anyone.with("if-none-match", &sitemap.header("etag"));
    assert_eq!(knowing.get("/sitemap.xml").status, 304);
    site.admin.unpublish(&id).unwrap();
    assert!(texts(&knowing.get("/sitemap.xml").body, "loc").is_empty());
}

#[test]
fn a_large_sitemap_becomes_an_index_of_parts_that_hold_every_address_once() {
    // Addresses this long reach the limit in bytes with few articles.
    let site = Site::with(&[&format!("--article-url=https://example.com/{}/{{locale}}/{{slug}}", "x".repeat(250_000))]);
    for _ in 0..25 {
        let id = site
            .admin
            .mutate("createArticle", json!({ "input": { "title": "Long", "body": "B" } }), "id")
            .unwrap()["id"]
            .clone();
        site.admin.translate(&text(&id), "fr", "Long");
        site.admin.mutate("publishArticle", json!({ "id": id }), "id").unwrap();
    }
    let parts = texts(&site.anyone.get("/sitemap.xml").body, "loc");
    let bodies = parts.iter().map(|part| site.anyone.get(part.strip_prefix("https://lk.example.com").unwrap()).body);
    let sizes: Vec<_> = bodies
        .map(|xml| (xml.matches("<loc>").count(), xml.len() < 50_000_000 && xml.ends_with("</urlset>\n")))
        .collect();
    assert_eq!(sizes, [(38, true), (12, true)]);
}

#[test]
fn a_real_feed_parser_reads_the_feed_whatever_a_title_holds() {
    let site = Site::new();
    site.admin.live("English only");
    let id = site.admin.live("Fish");
    let input =
        json!({ "title": "Peixe & <b>]]>\u{b}\u{ffff}", "body": "**Bom** <script>x</script>", "summary": "a < b" });
    site.admin.upsert(&id, "pt-BR", input).unwrap();
    let read = || feed_rs::parser::parse(site.anyone.get("/feeds/pt-br.xml").body.as_bytes()).unwrap().entries;
    let [entry] = &read()[..] else { panic!("one entry") };
    assert_eq!([&entry.title, &entry.summary].map(|part| part.clone().unwrap().content), ["Peixe & <b>]]>", "a < b"]);
    assert_eq!(entry.content.clone().unwrap().body.unwrap().trim(), "<p><strong>Bom</strong> </p>");
    assert_eq!(entry.links[0].href, "https://www.example.com/pt-BR/peixe-b");
    Document::parse(&site.anyone.get("/feeds/pt-BR.xml").body).unwrap();
    site.admin.translate(&id, "pt-BR", "Outro");
    assert_eq!(read()[0].id, entry.id);
    assert_eq!(
        ["de.xml", "en", "!.xml"].map(|file| site.anyone.get(&format!("/feeds/{file}")).status),
        [200, 404, 404]
    );
}

#[test]
fn redirects_list_public_history_and_never_hide_a_live_page() {
    let site = Site::with(&["--article-url=https://example.com/{slug}"]);
    let id = site.admin.draft("Working");
    site.admin.rename(&id, "Buried");
    site.admin.publish(&id).unwrap();
    for title in ["Old", "New"] {
        site.admin.rename(&id, title);
    }
    site.admin.tombstone("buried").unwrap();
    for title in ["New", "Neuf", "Nouveau"] {
        site.admin.translate(&id, "fr", title);
    }
    let list = site.anyone.run("{ slugRedirects { nodes { oldUrl url } } }").unwrap();
    assert_eq!(each(&list["nodes"], "/oldUrl"), ["https://example.com/neuf", "https://example.com/old"]);
    assert_eq!(each(&list["nodes"], "/url"), ["https://example.com/nouveau", "https://example.com/new"]);
}

#[test]
fn one_article_in_many_languages_is_spread_over_parts() {
    let site = Site::with(&[&format!("--article-url=https://example.com/{}/{{locale}}/{{slug}}", "x".repeat(60_000))]);
    let id = text(
        &site.admin.mutate("createArticle", json!({ "input": { "title": "T", "body": "B" } }), "id").unwrap()["id"],
    );
    for variant in 100..130 {
        site.admin.translate(&id, &format!("fr-v{variant}0"), "T");
    }
    site.admin.mutate("publishArticle", json!({ "id": id }), "id").unwrap();
    let index = site.anyone.get("/sitemap.xml").body;
    let parts = Vec::from_iter(
        texts(&index, "loc")
            .into_iter()
            .map(|part| site.anyone.get(part.strip_prefix("https://lk.example.com").unwrap()).body),
    );
    assert!(parts.iter().all(|xml| xml.len() < 50_000_000));
    assert_eq!(parts.len(), 2);
    let listed =
        Vec::from_iter(parts.iter().flat_map(|xml| xml.split("<loc>").skip(1)).map(|rest| &rest[60_020..60_029]));
    assert_eq!((listed.len(), std::collections::BTreeSet::from_iter(&listed).len()), (31, 31));
}
