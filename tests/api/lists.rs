use crate::support::*;

const PAGE: &str = "edges { cursor node { title } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";

/// Every title, read two at a time from the start or from the end. `between` runs after each page.
fn walk(client: &Client, mut arguments: Value, backward: bool, between: impl Fn()) -> Vec<String> {
    let (size, from, cursor, more) = if backward {
        ("last", "before", "startCursor", "hasPreviousPage")
    } else {
        ("first", "after", "endCursor", "hasNextPage")
    };
    arguments[size] = 2.into();
    let mut titles = Vec::new();
    loop {
        let page = client.query("articles", arguments.clone(), PAGE).unwrap();
        let at = if backward { 0 } else { titles.len() };
        titles.splice(at..at, each(&page["edges"], "/node/title"));
        if page["pageInfo"][more] == false {
            return titles;
        }
        arguments[from] = page["pageInfo"][cursor].clone();
        between();
    }
}

#[test]
fn pages_hold_each_article_once_in_every_order_despite_ties_and_writes() {
    let site = Site::new();
    for (title, day) in [("a", 1), ("c", 2), ("d", 2), ("e", 2), ("f", 3), ("b", 1), ("g", 3)] {
        site.admin.publish_at(&site.admin.draft(title), &format!("2024-01-0{day}T00:00:00Z")).unwrap();
    }
    for (order, expected) in [("NEWEST", "gfedcba"), ("OLDEST", "abcdefg"), ("RECENTLY_UPDATED", "gbfedca")] {
        for (backward, strict) in [(false, false), (true, false), (false, true), (true, true)] {
            let arguments = json!({ "orderBy": order, "locale": "en", "strict": strict });
            assert_eq!(
                walk(&site.anyone, arguments, backward, || {}).concat(),
                expected,
                "{order} {backward} {strict}"
            );
        }
    }
    assert_eq!(walk(&site.anyone, json!({}), false, || drop(site.admin.live("new"))).concat(), "gfedcba");
}

#[test]
fn a_bad_size_or_cursor_is_refused() {
    let site = Site::new();
    site.admin.live("Only");
    let list = |arguments| site.anyone.query("articles", arguments, PAGE);
    let cursor = list(json!({})).unwrap()["pageInfo"]["endCursor"].clone();
    assert_eq!(list(json!({ "first": 101, "after": "nonsense" })).fields(), ["first:invalid", "after:invalid"]);
    assert_eq!(list(json!({ "last": -1 })).fields(), ["last:invalid"]);
    assert_eq!(list(json!({ "first": 1, "last": 1 })).fields(), ["last:invalid"]);
    assert_eq!(list(json!({ "after": cursor, "orderBy": "RECENTLY_UPDATED" })).fields(), ["after:invalid"]);
    assert_eq!(list(json!({ "first": 0 })).unwrap()["pageInfo"]["hasNextPage"], true);
}

#[test]
fn filters_narrow_the_list_and_its_count() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let early = site.admin.draft("Early");
    site.admin.publish_at(&early, "2020-01-01T00:00:00Z").unwrap();
    site.admin.translate(&early, "pt-BR", "Cedo");
    author.publish_at(&author.draft("Late"), "2021-01-01T00:00:00Z").unwrap();
    site.admin.draft("Draft");
    for (filter, expected) in [
        (json!({}), &["Late", "Early"][..]),
        (json!({ "authorId": author.id }), &["Late"]),
        (json!({ "publishedAfter": "2020-01-01T00:00:00Z", "status": ["DRAFT", "PUBLISHED"] }), &["Late"]),
        (json!({ "publishedBefore": "2021-01-01T00:00:00Z" }), &["Early"]),
        (json!({ "missingLocale": "pt_br" }), &["Late"]),
        (json!({ "missingLocale": "sv, pt-BR;q=0.5" }), &["Late"]),
        (json!({ "status": ["PUBLISHED", "DRAFT"] }), &["Draft", "Late", "Early"]),
    ] {
        let list = site.admin.query("articles", json!({ "filter": filter }), "totalCount nodes { title }").unwrap();
        assert_eq!(each(&list["nodes"], "/title"), expected, "{filter}");
        assert_eq!(list["totalCount"], expected.len());
    }
}

#[test]
fn a_page_of_100_takes_as_many_statements_as_a_page_of_5() {
    let site = Site::new();
    let authors = ["AUTHOR"; 3].map(|role| site.account(role));
    for number in 0..100 {
        let author = &authors[number % 3];
        let id = author.live_with(json!({ "title": format!("Old {number}"), "metadata": { "number": number } }));
        author.rename(&id, &format!("New {number}"));
        author.translate(&id, if number % 2 == 0 { "pt" } else { "pt-BR" }, &format!("Novo {number}"));
    }
    let selection = "nodes { title body tags { name } author { name } viewerHasPinned slugHistory { oldSlug } \
                     translation(locale: \"en\") { title } translations { locale body metadata revisions { nodes { body editor { name } } } } }";
    let [few, many] = [5, 100].map(|size| {
        site.statements(|| {
            let page = site.admin.query("articles", json!({ "first": size, "locale": "pt" }), selection).unwrap();
            assert_eq!(each(&page["nodes"], "/slugHistory/0/oldSlug").len(), size);
        })
    });
    assert_eq!(few, many);
    assert!(many <= 12, "{many}");
}

#[test]
fn a_current_slug_with_its_body_and_author_takes_one_statement() {
    let site = Site::with(&["--cache-mb=0"]);
    site.admin.live("Quick");
    let query = r#"{ articleBySlug(slug: "quick") { article { title body author { name } } } }"#;
    assert_eq!(site.statements(|| assert_eq!(site.anyone.run(query).unwrap()["article"]["body"], "Text.")), 1);
}

#[test]
fn plain_fields_answer_the_same_in_a_fragment_and_when_asked_twice() {
    let site = Site::new();
    let (title, summary) = (r#"["Ação", \ 😀]"#, "One\ttwo\n\"three\"");
    site.admin.live_with(json!({ "title": title, "summary": summary }));
    let plain = "__typename id articleId status kind published defaultLocale locale own: title slug url summary \
                 publishedAt createdAt updatedAt author { __typename id name }";
    let read =
        |fields: &str| site.anyone.run(&format!("{{ articles {{ nodes {{ {fields} }} }} }}")).unwrap()["nodes"].take();
    let nodes = read(plain);
    assert_eq!([&nodes[0]["own"], &nodes[0]["summary"]], [title, summary]);
    assert_eq!(read(&format!("... on Article {{ {plain} }}")).to_string(), nodes.to_string());
    assert_eq!(read("author { id } author { name }"), read("author { id name }"));
}
