use crate::support::*;

/// All that a client can read by any path, as one text.
fn everything(client: &Client, ids: &[String], codes: &[String]) -> String {
    let article = "title slug summary body html tags { name } slugHistory { oldSlug } stagedTranslations { title } \
                   translations { title body revisions { nodes { title } } }";
    let mut queries = vec![
        format!(
            "articles(filter: {{status: [DRAFT, SCHEDULED, PUBLISHED, DELETED]}}) {{ totalCount nodes {{ {article} }} }}"
        ),
        r#"articles(locale: "fr", strict: true) { totalCount nodes { title } }"#.into(),
        r#"articles(filter: {tag: "secret"}) { totalCount }"#.into(),
        r#"search(query: "secret") { totalCount nodes { snippetHtml } }"#.into(),
        "tags { name } locales { locale } slugRedirects { nodes { oldSlug url } }".into(),
        format!("pins {{ pins {{ article {{ {article} }} }} }}"),
        "shortLinks { nodes { destination article { title } } }".into(),
    ];
    queries.extend(ids.iter().map(|id| format!("article(id: {id}) {{ {article} }}")));
    let slugs = ids.iter().flat_map(|id| [format!("secret-{id}"), format!("secret-old-{id}")]);
    queries.extend(
        slugs.clone().map(|slug| format!("articleBySlug(slug: {slug:?}) {{ canonicalSlug article {{ {article} }} }}")),
    );
    let paths = slugs
        .map(|slug| format!("/articles/by-slug/{slug}"))
        .chain(codes.iter().flat_map(|code| [format!("/{code}"), format!("/{code}+")]));
    let pages =
        paths.chain(["/sitemap.xml", "/feeds/en.xml", "/feeds/fr.xml"].map(String::from)).map(|path| client.get(&path));
    let replies = queries.iter().map(|query| client.post(json!({ "query": format!("{{ {query} }}") }))).chain(pages);
    replies.map(|reply| reply.header("location") + &reply.body).collect::<String>().to_lowercase()
}

#[test]
fn no_read_path_shows_a_draft_a_scheduled_a_deleted_or_a_staged_text() {
    let site = Site::new();
    let (admin, stranger) = (&site.admin, site.account("AUTHOR"));
    let (mut ids, mut codes) = (Vec::new(), Vec::new());
    for number in 1..=3 {
        let id =
            admin.live_with(json!({ "title": format!("Secret old {number}"), "body": "Secret.", "tags": ["secret"] }));
        admin.rename(&id, &format!("Secret {number}"));
        admin.translate(&id, "fr", "Secret");
        stranger.pin(&id).unwrap();
        codes.push(text(&stranger.create_link(json!({ "articleId": id })).unwrap()["code"]));
        ids.push(id);
    }
    ids.push(admin.live("Public"));
    let staged = json!({ "articleId": ids[3], "locale": "en", "input": { "title": "Secret 4", "body": "Secret." } });
    admin.mutate("stageTranslation", staged, "title").unwrap();
    // This also fills the caches.
    assert!(everything(&site.anyone, &ids, &codes).matches("secret").count() > 50);

    admin.unpublish(&ids[0]).and(admin.publish_at(&ids[1], &after(HOUR))).and(admin.delete(&ids[2], None)).unwrap();
    for client in [&site.anyone, &stranger] {
        let seen = everything(client, &ids, &codes);
        assert!(!seen.contains("secret") && !seen.contains("\"locale\":\"fr\"") && seen.contains("public"), "{seen}");
        assert_eq!([seen.matches("\"totalcount\":1").count(), seen.matches("\"totalcount\":0").count()], [1, 3]);
    }
    assert!(everything(admin, &ids, &codes).contains("secret 4"));
}
