use reqwest::Method;

use crate::support::*;

const NEW_MEDIA: &str = "application/graphql-response+json";

#[test]
fn get_runs_queries_and_never_mutations() {
    let site = Site::new();
    let document = "query Read($id: ID!) { article(id: $id) { title } } mutation Write { signOut }";
    let variables = json!({ "id": site.admin.live("By GET") }).to_string();
    let get = |name| site.admin.get_graphql(&[("query", document), ("operationName", name), ("variables", &variables)]);
    assert_eq!((get("Write").status, get("Write").header("allow")), (405, "POST".into()));
    assert_eq!(get("Read").json()["data"]["article"]["title"], "By GET");
}

#[test]
fn a_failed_nullable_field_leaves_the_rest_of_the_reply() {
    let site = Site::new();
    let query = format!(
        r#"{{ pins {{ count }} article(id: {}) {{ title translation(locale: "!") {{ id }} }} }}"#,
        site.admin.live("Whole")
    );
    let reply = site.anyone.post(json!({ "query": query })).json();
    assert_eq!(reply["data"], json!({ "pins": null, "article": { "title": "Whole", "translation": null } }));
    assert_eq!(each(&reply["errors"], "/extensions/code"), ["UNAUTHENTICATED", INVALID]);
}

#[test]
fn a_request_that_cannot_run_has_no_data_and_a_status_that_fits_the_media_type() {
    let site = Site::new();
    for query in
        ["{", "{ nothing }", "query($id: ID!) { article(id: $id) { id } }", "subscription { a }", "{ a } { b }"]
    {
        for (accept, status) in [("application/json", 200), (NEW_MEDIA, 400)] {
            let reply = site.anyone.with("accept", accept).post(json!({ "query": query }));
            assert_eq!((reply.status, reply.json().get("data")), (status, None), "{query}");
            assert_eq!(reply.json()["errors"][0]["extensions"]["code"], INVALID);
            assert!(reply.header("content-type").starts_with(accept));
        }
    }
    let executed = site.anyone.with("accept", NEW_MEDIA).post(json!({ "query": "mutation { signOut }" }));
    assert_eq!((executed.status, executed.json().get("data")), (200, Some(&NULL)));
}

#[test]
fn batches_multipart_and_unknown_media_are_refused() {
    let site = Site::new();
    let batch = site.anyone.post(json!([{ "query": "{ __typename }" }]));
    assert!(batch.status == 400 && batch.body.contains("Batches"), "{batch:?}");
    assert_eq!(
        site.anyone.with("content-type", "multipart/form-data; boundary=x").send(Method::POST, "/graphql", "").status,
        415
    );
    assert_eq!(site.anyone.with("accept", "image/png").post(json!({ "query": "{ __typename }" })).status, 406);
}

#[test]
fn directives_see_the_defaults_of_variables() {
    let site = Site::new();
    assert_eq!(
        site.anyone.run("query($on: Boolean = true) { locales @include(if: $on) { count } }").unwrap(),
        json!([])
    );
}

#[test]
fn an_omitted_variable_is_an_omitted_argument() {
    let site = Site::new();
    site.admin.live("One");
    let query = "query A($o: ArticleOrder, $s: Boolean, $t: String) { ...F } query B($o: ArticleOrder, $s: Boolean, $t: String) { ...F }
                 fragment F on Query { articles(orderBy: $o, strict: $s, filter: {tag: $t}) { totalCount } }";
    for (variables, count) in [(json!({}), 1), (json!({ "t": "absent" }), 0), (json!({ "o": "OLDEST", "s": true }), 1)]
    {
        let reply = site.admin.post(json!({ "query": query, "operationName": "B", "variables": variables })).json();
        assert_eq!(reply, json!({ "data": { "articles": { "totalCount": count } } }));
    }
    assert!(site.admin.run("query($unused: Int) { locales { count } }").message().contains("not used"));
}

#[test]
fn a_misspelt_field_is_refused_whichever_variables_are_given() {
    let site = Site::new();
    let id = site.admin.live("One");
    let update =
        format!(r#"mutation($s: String) {{ updateArticle(id: {id}, input: {{titel: "Two", summary: $s}}) {{ id }} }}"#);
    assert!(site.admin.run(&update).message().contains("titel"));
    let query = r#"query Good { locales { count } } query Bad($t: String) { articles(filter: {tagg: "x", tag: $t}) { totalCount } }"#;
    let ask = |name, variables| {
        site.admin.post(json!({ "query": query, "operationName": name, "variables": variables })).body
    };
    ask("Good", json!({}));
    for variables in [json!({}), json!({ "t": "b" })] {
        assert!(ask("Bad", variables).contains("tagg"));
    }
}

#[test]
fn an_empty_name_or_empty_variables_are_none() {
    let site = Site::new();
    let expected = json!({ "data": { "__typename": "Query" } });
    assert_eq!(site.anyone.post(json!({ "query": "{ __typename }", "operationName": "" })).json(), expected);
    assert_eq!(
        site.anyone.get_graphql(&[("query", "{ __typename }"), ("variables", ""), ("operationName", "")]).json(),
        expected
    );
}

#[test]
fn every_escape_of_a_string_means_what_graphql_says() {
    let site = Site::new();
    let id = site.admin.draft("One");
    let store = |literal| {
        site.admin
            .run(&format!("mutation {{ # \"\\u\n updateArticle(id: {id}, input: {{body: {literal}}}) {{ body }} }}"))
    };
    for (literal, body) in [
        (r#""\uD83D\ude00 \u{1F600} \u{22}\u00e9\u00e9""#, "😀 😀 \"éé"),
        (r#""\\uD83D\\uDE00 \\u{41} # \" \n""#, "\\uD83D\\uDE00 \\u{41} # \" \n"),
        ("\"\"\"\n  a \\\"\"\" \\u{41}\n    b\n\"\"\"", "a \"\"\" \\u{41}\n  b"),
        (r#""""\u{41}""""#, r"\u{41}"),
    ] {
        assert_eq!(store(literal).unwrap()["body"], body);
    }
    for literal in [r#""\uD83D""#, r#""\u{D83D}""#, r#""\u{110000}""#, r#""\u{}""#, r#""\é\u""#] {
        assert_eq!(store(literal).code(), INVALID, "{literal}");
    }
}

#[test]
fn a_number_in_metadata_comes_back_to_its_last_digit() {
    let site = Site::new();
    let metadata = r#"{"lon":-122.41941550000001,"lat":94.95886283158103,"r":0.9999999999999999}"#;
    let query =
        r#"mutation($m: JSON) { createArticle(input: {title: \"T\", body: \"B\", metadata: $m}) { metadata } }"#;
    let request = format!(r#"{{"query": "{query}", "variables": {{"m": {metadata}}}}}"#);
    let reply = site.admin.with("content-type", "application/json").send(reqwest::Method::POST, "/graphql", &request);
    assert!(reply.body.contains(metadata), "{}", reply.body);
}

#[test]
fn a_repeated_mutation_is_refused_rather_than_run_twice() {
    let site = Site::new();
    let create = r#"createArticle(input: {title: "T", body: "B"})"#;
    assert_eq!(site.admin.run(&format!("mutation {{ {create} {{ id }} {create} {{ slug }} }}")).code(), INVALID);
    assert_eq!(site.database.count("articles"), 0);
}

#[test]
fn only_listed_origins_may_read_replies() {
    let site = Site::with(&["--cors-origins=https://www.example.com/", "--rate-limit=3"]);
    let allowed = |origin| {
        let reply = site.anyone.with("origin", origin).post(json!({ "query": "{ __typename }" }));
        (reply.status, reply.header("access-control-allow-origin"))
    };
    assert_eq!(allowed("https://example.net"), (200, String::new()));
    assert_eq!(allowed("https://www.example.com"), (200, "https://www.example.com".into()));
    assert_eq!(allowed("https://www.example.com"), (429, "https://www.example.com".into()));
}

#[test]
fn a_browser_gets_graphiql_and_the_root_leads_home() {
    let site = Site::with(&["--home-url=https://www.example.com/"]);
    let page = site.anyone.with("accept", "text/html,*/*;q=0.8").get("/graphql").body;
    assert_eq!(page.matches("data-integrity=\"sha384-").count(), 4);
    assert_eq!(site.anyone.get("/").header("location"), "https://www.example.com/");
    assert_eq!(
        ["/healthz", "/readyz", "/graphiql/start.js", "/graphiql/other.js"].map(|path| site.anyone.get(path).status),
        [200, 200, 200, 404]
    );
}

#[test]
fn a_query_that_names_no_origin_gets_the_headers_for_pages_too() {
    for (origins, header, value) in [("*", "access-control-allow-origin", "*"), ("https://a.example", "vary", "origin")]
    {
        let reply =
            Site::with(&[&format!("--cors-origins={origins}")]).anyone.post(json!({ "query": "{ __typename }" }));
        assert_eq!(reply.header(header), value);
        assert!(reply.header("access-control-expose-headers").contains("x-request-id"));
    }
}
