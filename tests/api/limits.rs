use std::{
    io::{Read, Write},
    net::TcpStream,
};

use reqwest::Method;

use crate::support::*;

/// A short query that expands to `wide ** deep` fields.
fn fragments(wide: usize, deep: usize) -> String {
    let level = |n| format!("fragment F{n} on Author {{ {} }}", format!("...F{} ", n + 1).repeat(wide));
    format!(
        "{{ article(id: 1) {{ author {{ ...F0 }} }} }} {} fragment F{deep} on Author {{ id }}",
        (0..deep).map(level).collect::<String>()
    )
}

fn aliases(count: usize, field: &str) -> String {
    (0..count).map(|n| format!("a{n}: {field} ")).collect()
}

/// Sends bytes, and reads until the server closes the connection.
fn raw(site: &Site, request: &str) -> String {
    let mut stream = TcpStream::connect(site.anyone.address).unwrap();
    stream.set_read_timeout(Some(HOUR / 60)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn each_kind_of_costly_query_is_refused_by_name_before_any_statement() {
    let site = Site::new();
    let deep = |inner: &str| format!("{}{inner}{}", "[".repeat(5000), "]".repeat(5000));
    let page = format!("articles(first: 100) {{ nodes {{ translations {{ {} }} }} }}", aliases(9, "title"));
    let big = json!({ "v": "x".repeat(1_000_000) });
    for (query, variables, limit) in [
        (format!("{{ articles(filter: {}) {{ totalCount }} }}", deep("")), NULL, "nesting"),
        (format!("query($v: {}) {{ a }}", deep("Int")), NULL, "nesting"),
        (format!(r#"{{ a(b: ["""\""" """ "\"" {}]) }}"#, deep("")), NULL, "nesting"),
        (format!("{{ a(b: # \"\r{} \") }}", deep("")), NULL, "nesting"),
        (format!(r#"{{ a(b: ["""x" {}]) }}"#, deep("")), NULL, "not closed"),
        (fragments(2, 40), NULL, "expanded"),
        (fragments(10, 10), NULL, "expanded"),
        (fragments(1, 500), NULL, "nesting"),
        ("{ ...A } fragment A on Query { ...A }".into(), NULL, "includes itself"),
        (fragments(2, 40).replace("...F0", "id"), NULL, "never used"),
        (format!("{{ {} }}", aliases(101, "__typename")), NULL, "top-level"),
        (format!("{{ a(b: [{}]) }}", "1 ".repeat(20_000)), NULL, "tokens"),
        (format!("{{ {}: __typename }}", "a".repeat(1000)), NULL, "one name"),
        (format!("{{ a({}) }}", aliases(100, "1")), NULL, "arguments"),
        (format!("{{ __schema {{ types {{ {} name {} }} }} }}", "ofType {".repeat(20), "}".repeat(20)), NULL, "depth"),
        (
            format!("{{ __schema {{ types {{ {} name {} }} }} }}", "fields { type {".repeat(8), "}}".repeat(8)),
            NULL,
            "cost",
        ),
        (format!("{{ {} }}", aliases(100, &page)), NULL, "cost"),
        (format!("query($n: Int = 100) {{ {} }}", aliases(100, &page.replace("100", "$n"))), NULL, "cost"),
        (
            format!("{{ articles(first: 100) {{ nodes {{ translations {{ {} }} }} }} }}", aliases(900, "__typename")),
            NULL,
            "cost",
        ),
        (format!("{{ {} }}", aliases(100, "articles { totalCount again: totalCount }")), NULL, "cost"),
        (
            "query($v: String!) { articles { nodes { translation(locale: $v) { id } } } }".into(),
            big.clone(),
            "bytes of arguments",
        ),
        (format!("query($v: ID!) {{ a(b: [{}]) }}", "$v ".repeat(1000)), big, "bytes of arguments"),
    ] {
        let statements = site.statements(|| {
            let reply = site.anyone.post(json!({ "query": query, "variables": variables })).json();
            assert!(text(&reply["errors"][0]["message"]).contains(limit), "{limit}: {reply}");
            assert_eq!((&reply["errors"][0]["extensions"]["code"], reply.get("data")), (&json!(INVALID), None));
        });
        assert_eq!(statements, 0);
    }
}

#[test]
fn brackets_in_strings_and_comments_are_not_nesting() {
    let site = Site::new();
    let brackets = "[{(".repeat(100);
    let query = format!(
        "mutation {{ # {brackets}\n createArticle(input: {{title: \"\\\"{brackets}\", body: \"\"\"{brackets}\"\"\"}}) {{ body }} }}"
    );
    assert_eq!(site.admin.run(&query).unwrap()["body"], brackets);
}

#[test]
fn a_page_of_100_with_every_field_fits() {
    let site = Site::new();
    let fields = |kind: &str, nested: &dyn Fn(&str) -> String| {
        let kind = site.anyone.query("__type", json!({ "name": kind }), "fields { name }").unwrap();
        each(&kind["fields"], "/name").iter().map(|name| format!("{name} {} ", nested(name))).collect::<String>()
    };
    let translation = fields("Translation", &|name| match name {
        "revisions" => "{ nodes { version title slug summary body metadata editor { id name } createdAt } }".into(),
        "source" => "{ version title }".into(),
        _ => String::new(),
    });
    let article = fields("Article", &|name| match name {
        "headings" => "{ level id text }".into(),
        "fields" => "{ __typename }".into(),
        "parent" | "ancestors" => "{ title url }".into(),
        "children" => "(first: 5) { title url }".into(),
        "linkedFrom" | "previous" | "next" | "related" => "{ id title url }".into(),
        "author" | "tags" | "cover" => "{ name }".into(),
        "translation" => format!("(locale: \"fr\") {{ {translation} }}"),
        "translations" => format!("{{ {translation} }}"),
        "slugHistory" => "{ oldSlug locale tombstoned createdAt }".into(),
        "setAsideTranslations" => "{ locale title version }".into(),
        "stagedTranslations" => {
            "{ locale title slug summary body html metadata baseVersion editor { name } updatedAt }".into()
        }
        _ => String::new(),
    });
    site.admin.live("Whole");
    let page =
        site.admin.query("articles", json!({ "first": 100 }), &format!("totalCount nodes {{ {article} }}")).unwrap();
    assert_eq!(page["nodes"][0]["title"], "Whole");
}

#[test]
fn a_reply_cannot_grow_without_bound_from_long_texts() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Long", "body": "😀".repeat(50_000) }));
    assert!(site.anyone.query("article", json!({ "id": id }), &aliases(1000, "body")).message().contains("64 MiB"));
}

#[test]
fn a_large_or_deeply_nested_request_is_refused() {
    let site = Site::new();
    let head = "POST /graphql HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Type: application/json\r\n";
    assert!(raw(&site, &format!("{head}Content-Length: 2097153\r\n\r\n")).starts_with("HTTP/1.1 413"));
    let chunked = format!("{head}Transfer-Encoding: chunked\r\n\r\n300000\r\n{}\r\n0\r\n\r\n", " ".repeat(0x300000));
    assert!(raw(&site, &chunked).contains("limit of 2097152 bytes"));
    assert!(raw(&site, &format!("{head}X-Long: {}\r\n\r\n", "a".repeat(200_000))).starts_with("HTTP/1.1 431"));
    let nested = format!(r#"{{"query": "{{ a }}", "variables": {{"v": {}{}}}}}"#, "[".repeat(5000), "]".repeat(5000));
    let reply = site.anyone.with("content-type", "application/json").send(Method::POST, "/graphql", &nested);
    assert!(reply.status == 400 && reply.body.contains("recursion limit"), "{reply:?}");
}

#[test]
fn the_request_size_follows_the_body_length() {
    let site = Site::with(&["--max-body-chars=600000"]);
    let query = "mutation($b: String!) { createArticle(input: {title: \"T\", body: $b}) { id } }";
    let reply = site.admin.post(json!({ "query": query, "variables": { "b": "😀".repeat(600_000) } }));
    assert_eq!(reply.json()["data"]["createArticle"]["id"], "1");
}

#[test]
fn slow_headers_and_bodies_are_cut_off() {
    let site = Site::new();
    let head = "POST /graphql HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 9\r\n";
    let replies = together([head.to_owned(), format!("{head}\r\n{{")], |request| raw(&site, &request));
    assert_eq!(replies[0], "");
    assert!(replies[1].starts_with("HTTP/1.1 408"), "{replies:?}");
}

#[test]
fn the_address_limit_spares_health_checks_and_staff_keys() {
    let site = Site::new();
    let (staff_key, reader_key) = (site.admin.key("READER"), site.account("READER").key("READER"));
    let site = site.restart(&["--rate-limit=4"], |_| {});
    let at_site = |client: Client| Client { address: site.anyone.address, ..client };
    let (staff_key, reader_key) = (at_site(staff_key), at_site(reader_key));
    let ask = |client: &Client| client.post(json!({ "query": "{ __typename }" }));
    assert_eq!([(); 5].map(|()| ask(&staff_key).status), [200; 5]);
    let forged = [1, 2, 3, 4].map(|n| ask(&site.anyone.with("x-forwarded-for", &format!("203.0.113.{n}"))));
    assert_eq!(forged.each_ref().map(|reply| reply.status), [200, 200, 200, 429]);
    assert_eq!(forged[3].header("retry-after"), forged[3].json()["errors"][0]["extensions"]["retryAfter"].to_string());
    assert_eq!([&staff_key, &reader_key, &site.admin].map(|client| ask(client).status), [200, 429, 429]);
    assert_eq!(["/healthz", "/readyz", "/abcd"].map(|path| site.anyone.get(path).status), [200, 200, 429]);
}

#[test]
fn an_address_over_its_limit_has_few_unknown_keys_looked_up_and_its_staff_key_still_works() {
    let site = Site::with(&["--rate-limit=9"]);
    let key = site.admin.key("ADMIN");
    let ask = |client: &Client| client.post(json!({ "query": "{ __typename }" })).status;
    let statements = || {
        let metrics = key.get("/metrics").body;
        metrics.lines().find_map(|line| line.strip_prefix("perene_sql_statements_total ")?.parse::<u64>().ok()).unwrap()
    };
    statements();
    eventually(|| ask(&site.anyone), 429);
    let (before, start) = (statements(), std::time::Instant::now());
    for number in 0..300 {
        ask(&key.with("authorization", &format!("{}{number:03}", &key.headers[0].1[..key.headers[0].1.len() - 3])));
    }
    assert!(statements() - before <= 15 + 4 * start.elapsed().as_secs());
    assert_eq!(ask(&key), 200);
}

#[test]
fn a_trusted_proxys_header_is_read_from_the_right_and_ipv6_counts_by_64() {
    let site = Site::with(&["--rate-limit=1", "--trusted-proxies=127.0.0.1, 10.0.0.0/8"]);
    for (header, status) in [
        ("198.51.100.1, 203.0.113.1, 10.1.1.1", 404),
        ("198.51.100.2, 203.0.113.1:4711", 429),
        ("::ffff:203.0.113.1", 429),
        ("2001:db8::1", 404),
        ("2001:db8::2", 429),
        ("2001:db8:0:1::1", 404),
    ] {
        assert_eq!(site.anyone.with("x-forwarded-for", header).get("/abcd").status, status, "{header}");
    }
}
