//! Link domains, sources of clicks, campaigns, and what moderation needs.

use crate::support::*;

const SALE: &str = "https://example.com/sale";
const DOMAINS: &str = "--link-domains=https://go.example.org";
const PHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile/15E148 Safari/604.1";

fn link(client: &Client, input: Value) -> String {
    text(&client.create_link(input).unwrap()["code"])
}

fn many(client: &Client, inputs: Value) -> Answer {
    client.mutate("createShortLinks", json!({ "inputs": inputs }), "shortUrl")
}

fn read(client: &Client, code: &str, selection: &str) -> Value {
    client.query("shortLink", json!({ "code": code }), selection).unwrap()
}

fn counts(of: Value) -> Vec<String> {
    let rows = of["clicksBy"].as_array().unwrap().iter();
    rows.map(|row| format!("{} {}", row["value"].as_str().unwrap_or("null"), row["clicks"])).collect()
}

fn by(dimension: &str) -> String {
    format!("clicksBy(dimension: {dimension}) {{ value clicks }}")
}

#[test]
fn each_domain_has_its_own_codes_also_in_an_import() {
    let site = Site::with(&[DOMAINS]);
    let made = many(
        &site.admin,
        json!([{ "destination": SALE, "code": "sale" }, { "destination": "https://example.com/b", "code": "Sale", "domain": "GO.example.org" }]),
    );
    assert_eq!(each(&made.unwrap(), "/shortUrl"), ["https://lk.example.com/sale", "https://go.example.org/Sale"]);
    let visit = |host, code| site.anyone.with("host", host).visit(code);
    assert_eq!(
        ["lk.example.com", "GO.example.org.:443", "[::1]"].map(|host| visit(host, "sale")),
        [SALE, "https://example.com/b", SALE]
    );
    site.admin.mutate("deactivateShortLink", json!({ "code": "sale", "domain": "go.example.org" }), "id").unwrap();
    assert_eq!(["lk.example.com", "go.example.org"].map(|host| visit(host, "sale")), [SALE, "404"]);
    let refused = site.admin.create_link(json!({ "destination": "https://go.example.org/x", "domain": "example.net" }));
    assert_eq!(refused.fields(), ["destination:not_allowed", "domain:invalid"]);
    assert_eq!(site.account("READER").run("{ linkDomains }").code(), "FORBIDDEN");

    let file = site.database.folder.path().join("links.csv");
    std::fs::write(
        &file,
        format!(
            "shortCode,domain,longUrl\nx,go.example.org,{SALE}/1\nx,DEFAULT,{SALE}/2\ny,old.example.net,{SALE}/3\n"
        ),
    )
    .unwrap();
    let run = site.command(&["import", "links", file.to_str().unwrap(), DOMAINS]);
    assert!(
        String::from_utf8([run.stdout, run.stderr].concat())
            .unwrap()
            .contains("old.example.net is not in PERENE_LINK_DOMAINS")
    );
    assert_eq!(
        [visit("go.example.org", "x"), visit("other", "x"), visit("other", "y")],
        [1, 2, 3].map(|n| format!("{SALE}/{n}"))
    );
}

#[test]
fn a_batch_is_all_or_none_and_only_authors_pay_for_re_pointing() {
    let site = Site::with(&["--links-per-hour=3"]);
    let (author, good) = (site.account("AUTHOR"), json!({ "destination": SALE }));
    assert!(many(&author, json!([good, { "destination": "http://10.0.0.1/" }])).message().contains("In link 2"));
    assert_eq!(many(&author, json!([good, good, good, good])).code(), "RATE_LIMITED");
    assert_eq!(many(&author, vec![good.clone(); 101].into()).fields(), ["inputs:limit"]);
    let twice = json!({ "destination": SALE, "code": "twice" });
    assert_eq!(
        (many(&site.admin, json!([twice, twice])).code().as_str(), site.database.count("links")),
        ("CONFLICT", 0)
    );
    let codes = [(); 3].map(|()| author.shorten(SALE));
    assert_eq!(author.update_link(&codes[0], json!({ "destination": "https://example.com/" })).code(), "RATE_LIMITED");
    for number in 0..5 {
        site.admin.update_link(&codes[0], json!({ "destination": format!("{SALE}/{number}") })).unwrap();
    }
}

#[test]
fn sources_add_up_in_a_campaign_for_those_who_can_see_its_links() {
    let site = Site::with(&["--country-header=CF-IPCountry", "--trusted-proxies=127.0.0.1"]);
    let author = site.account("AUTHOR");
    let [one, two] = [(&site.admin, "Verão"), (&author, "VERÃO")]
        .map(|(client, name)| link(client, json!({ "destination": SALE, "campaign": name })));
    let agent = |agent| site.anyone.with("user-agent", agent);
    let phone = agent(PHONE)
        .with("referer", "https://News.example.org/a?user=7")
        .with("accept-language", "en;q=0.5, pt-BR")
        .with("cf-ipcountry", "br");
    let tablet = agent("Mozilla/5.0 (Linux; Android 14; SM-X710) Safari/537.36")
        .with("referer", "http://192.168.1.5/")
        .with("cf-ipcountry", "XX");
    for (client, code) in [(&phone, &one), (&tablet, &one), (&phone, &two)] {
        client.visit(code);
    }
    for machine in [
        "Viber",
        "Discourse Forum Onebox v3.2",
        "NotionEmbedder",
        "Valve/Steam HTTP Client 1.0",
        "Tumblr/14.0",
        "Mozilla/5.0 HeadlessChrome/131.0",
    ] {
        assert_eq!(agent(machine).visit(&two), SALE);
    }
    let campaign =
        |client: &Client, selection: &str| client.query("campaign", json!({ "name": "verão" }), selection).unwrap();
    eventually(
        || campaign(&site.admin, "name clicks dailyClicks(days: 1) { clicks }"),
        json!({ "name": "Verão", "clicks": 3, "dailyClicks": [{ "clicks": 3 }] }),
    );
    for (dimension, expected) in [
        ("REFERRER", ["news.example.org 2", "null 1"]),
        ("DEVICE", ["mobile 2", "tablet 1"]),
        ("LANGUAGE", ["pt 2", "null 1"]),
        ("COUNTRY", ["BR 2", "null 1"]),
    ] {
        assert_eq!(counts(campaign(&site.admin, &by(dimension))), expected);
    }
    assert_eq!(counts(read(&site.admin, &one, &by("COUNTRY"))), ["BR 1", "null 1"]);
    assert_eq!(
        [&author, &site.account("AUTHOR")].map(|client| campaign(client, "clicks")),
        [json!({ "clicks": 1 }), NULL]
    );

    let site = site.restart(&["--country-header=CF-IPCountry"], |_| {});
    site.anyone.with("cf-ipcountry", "PT").visit(&two);
    eventually(|| counts(read(&site.admin, &two, &by("COUNTRY"))), ["BR 1", "null 1"]);
}

#[test]
fn two_servers_keep_fifty_referrers_a_day_and_every_click() {
    let site = Site::new();
    let (code, other) = (site.admin.shorten(SALE), Process::start(&site.database));
    let from =
        |client: &Client, host: &str| client.with("referer", &format!("https://{host}.example.org/")).visit(&code);
    from(&site.anyone, "first");
    eventually(|| site.admin.link(&code)["clicks"].clone(), 1);
    together([(&site.anyone, "a"), (&other.anyone, "b")], |(client, name)| {
        for number in 0..60 {
            from(client, &format!("{name}{number}"));
        }
        from(client, "first")
    });
    eventually(|| site.admin.link(&code)["clicks"].clone(), 123);
    assert_eq!(counts(read(&site.admin, &code, &by("REFERRER")))[..2], ["null 71", "first.example.org 3"]);
    assert_eq!(site.database.count("link_sources"), 50);
}

#[test]
fn only_utm_is_passed_on_and_the_previews_button_takes_it_along() {
    let site = Site::new();
    let [plain, forwarding] = [false, true].map(|on| {
        link(&site.admin, json!({ "destination": "https://example.com/p?utm_source=poster#top", "forwardUtm": on }))
    });
    let query = "?utm_source=mail&utm_medium=a%26b%23%0D&utm_medium=again&next=x";
    assert_eq!(site.anyone.visit(&format!("{plain}{query}")), "https://example.com/p?utm_source=poster#top");
    assert_eq!(
        site.anyone.visit(&format!("{forwarding}{query}")),
        "https://example.com/p?utm_source=poster&utm_medium=a%26b%23%0D#top"
    );
    assert!(
        site.anyone
            .get(&format!("/{forwarding}+?utm_term=a"))
            .body
            .contains(&format!("href=\"/{forwarding}?utm_term=a\""))
    );
}

#[test]
fn a_query_is_changed_alone_and_goes_with_its_article() {
    let site = Site::new();
    let [summer, winter] = ["Summer", "Winter"].map(|title| site.admin.live(title));
    let code = link(&site.admin, json!({ "articleId": summer, "query": "a=1" }));
    for (change, query) in [
        (json!({ "query": "a=2" }), json!("a=2")),
        (json!({ "articleId": summer }), json!("a=2")),
        (json!({ "articleId": winter }), NULL),
    ] {
        site.admin.update_link(&code, change).unwrap();
        assert_eq!(read(&site.admin, &code, "query")["query"], query);
    }
    assert_eq!(
        site.admin.update_link(&site.admin.shorten(SALE), json!({ "query": "a=1" })).fields(),
        ["query:invalid"]
    );
}

#[test]
fn a_report_keeps_its_destination_and_a_locked_link_stays_as_it_is() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let code = author.shorten("https://bad.example.org/login");
    site.anyone.mutate("reportShortLink", json!({ "code": code, "reason": "Phishing" }), "").unwrap();
    author
        .update_link(&code, json!({ "destination": SALE }))
        .and(author.switch(&code, false))
        .and(site.admin.switch(&code, false))
        .unwrap();
    assert_eq!(
        site.admin.run("{ abuseReports { nodes { destination link { locked } } } }").unwrap()["nodes"],
        json!([{ "destination": "https://bad.example.org/login", "link": { "locked": true } }])
    );
    assert_eq!(author.update_link(&code, json!({ "destination": "https://example.com/" })).code(), "FORBIDDEN");
    for pasted in [" https://BAD.example.org:8443/login?a=b ", "bad.example.org/login"] {
        assert_eq!(
            site.admin.mutate("blockHost", json!({ "host": pasted }), "host").unwrap()["host"],
            "bad.example.org"
        );
    }
}

#[test]
fn a_link_is_found_as_people_know_it_and_an_exact_code_comes_first_through_every_page() {
    let site = Site::new();
    link(
        &site.admin,
        json!({ "destination": "https://bücher.example.org/promoção", "code": "book", "label": "Ótima", "campaign": "Verão" }),
    );
    for code in ["book-1", "book-2"] {
        link(&site.admin, json!({ "destination": "https://example.com/book", "code": code }));
    }
    let found = |typed: &str| {
        let (mut codes, mut after) = (Vec::new(), NULL);
        loop {
            let arguments = json!({ "filter": { "text": typed }, "first": 1, "after": after });
            let mut page =
                site.admin.query("shortLinks", arguments, "nodes { code } pageInfo { hasNextPage endCursor }").unwrap();
            codes.extend(each(&page["nodes"], "/code"));
            after = page["pageInfo"]["endCursor"].take();
            if page["pageInfo"]["hasNextPage"] == false {
                return codes;
            }
        }
    };
    for typed in ["BOOK", "/book", "lk.example.com/book", "https://lk.example.com/book+"] {
        assert_eq!(found(typed), ["book", "book-2", "book-1"], "{typed}");
    }
    for typed in ["bücher.example.org/promoção", "xn--bcher-kva", "promo%C3%A7", "ótima", "verao"] {
        assert_eq!(found(typed), ["book"], "{typed}");
    }
}

#[test]
fn an_encoded_nul_in_an_address_is_stored_and_found() {
    let site = Site::new();
    let (first, second) = ("https://example.com/a%00caf%C3%A9", "https://example.com/b?c=%00#%00");
    let code = link(&site.admin, json!({ "destination": first }));
    assert_eq!(site.anyone.visit(&code), first);
    for typed in ["café", "a%00caf"] {
        let found = site.admin.query("shortLinks", json!({ "filter": { "text": typed } }), "nodes { code }").unwrap();
        assert_eq!(each(&found["nodes"], "/code"), [code.as_str()], "{typed}");
    }
    site.admin.update_link(&code, json!({ "destination": second })).unwrap();
    assert_eq!(site.anyone.visit(&code), second);
}
