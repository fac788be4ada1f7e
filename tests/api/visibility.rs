use std::collections::BTreeSet;

use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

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

/// `stagedTranslations` asks the policy itself, and a list of drafts asks its twin in SQL.
#[test]
fn the_policy_and_its_conditions_agree_on_who_may_edit() {
    let site = Site::new();
    let roles = ["READER", "AUTHOR", "EDITOR", "ADMIN"];
    let people: Vec<_> = (0..4).map(|_| site.account("ADMIN")).collect();
    let keys: Vec<_> = people.iter().zip(roles).map(|(person, role)| person.key(role)).collect();
    for person in &people {
        person.live(&person.id);
        person.draft(&person.id);
    }
    let mut random = StdRng::seed_from_u64(16);
    let mut sizes = BTreeSet::new();
    for round in 0..6 {
        for person in &people {
            let role = roles.choose(&mut random);
            site.admin.update_account(&person.id, json!({ "role": role })).unwrap();
        }
        for client in people.iter().chain(&keys).chain([&site.anyone]) {
            let published = client.run("{ articles { nodes { title stagedTranslations { title } } } }").unwrap();
            let editable =
                published["nodes"].as_array().unwrap().iter().filter(|one| one["stagedTranslations"] != NULL);
            let by_policy: Vec<_> = editable.map(|one| text(&one["title"])).collect();
            assert_eq!(client.titles(json!({ "filter": { "status": ["DRAFT"] } })), by_policy, "round {round}");
            sizes.insert(by_policy.len());
        }
    }
    assert_eq!(Vec::from_iter(sizes), [0, 1, 4]);
}
