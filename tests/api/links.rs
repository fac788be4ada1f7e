use std::collections::HashSet;

use reqwest::Method;

use crate::support::*;

const SALE: &str = "https://example.com/sale";

#[test]
fn destinations_are_kept_or_refused_as_listed_on_every_path() {
    let site = Site::new();
    let existing = site.admin.shorten(SALE);
    let long = format!("https://example.com/{}", "é".repeat(400));
    let also_refused = [
        "https://LK.example.com./x",
        "https://example.com/a\r\nb",
        "https://exa\tmple.com/",
        "http://localhost../",
        "http://[64:ff9b::808:808]/",
        "http://[2002:808:808::]/",
        "http://[2606:4700::5efe:808:808]/",
        "http://198.18.0.1/",
        "http://255.255.255.255/",
        "http://router.home.arpa/",
        &long,
    ];
    let listed = cases(include_str!("cases/destinations.tsv"));
    for case in listed.into_iter().chain(also_refused.map(|destination| vec![destination, "refused"])) {
        let input = json!({ "destination": case[0] });
        for answer in [site.admin.create_link(input.clone()), site.admin.update_link(&existing, input)] {
            match case[1] {
                "refused" => assert!(answer.fields()[0].starts_with("destination:"), "{case:?}"),
                "same" => assert_eq!(site.anyone.visit(&text(&answer.unwrap()["code"])), case[0]),
                location => assert_eq!(site.anyone.visit(&text(&answer.unwrap()["code"])), location),
            }
        }
    }
    assert!(site.admin.create_link(json!({ "destination": "example.com/x" })).message().contains("https://"));
    assert_eq!(site.admin.create_link(json!({})).fields(), ["destination:required"]);
}

#[test]
fn random_codes_use_all_of_the_56_characters_and_no_other() {
    let site = Site::new();
    let codes: Vec<_> = (0..200).map(|_| site.admin.shorten(SALE)).collect();
    assert!(codes.iter().all(|code| code.len() == 7));
    let used: HashSet<_> = codes.concat().chars().collect();
    assert_eq!(used, ('a'..='z').chain('A'..='Z').chain('2'..='9').filter(|&c| !"lIoO".contains(c)).collect());
    assert_eq!(site.admin.link(&codes[0])["shortUrl"], format!("https://lk.example.com/{}", codes[0]));
    let mixed = codes.iter().find(|code| code.to_lowercase() != **code).unwrap();
    assert_eq!(site.anyone.visit(&mixed.to_lowercase()), "404");
}

#[test]
fn custom_codes_are_for_editors_and_match_in_any_case() {
    let site = Site::new();
    let custom = |client: &Client, code: &str| client.create_link(json!({ "destination": SALE, "code": code }));
    assert_eq!(custom(&site.account("AUTHOR"), "mine").code(), "FORBIDDEN");
    custom(&site.admin, "Sale-24").unwrap();
    assert_eq!(custom(&site.admin, "sale-24").code(), "CONFLICT");
    assert_eq!(site.anyone.visit("SALE-24"), SALE);
    for (code, problem) in [
        ("GraphQL", "not_allowed"),
        ("abc", "too_short"),
        ("-abc", "invalid"),
        ("a.bc", "invalid"),
        (&"a".repeat(33), "too_long"),
    ] {
        assert_eq!(custom(&site.admin, code).fields(), [format!("code:{problem}")]);
    }
}

#[test]
fn nothing_in_a_request_changes_the_destination() {
    let site = Site::new();
    let code = site.admin.shorten(SALE);
    for tail in ["?url=https://example.net/", "/", ".", ",", ")!", "*"] {
        assert_eq!(site.anyone.with("host", "example.net").visit(&format!("{code}{tail}")), SALE);
    }
    assert_eq!(site.anyone.get(&format!("/{code}")).header("cache-control"), "no-store");
}

#[test]
fn every_link_that_does_not_work_gets_the_same_page() {
    let site = Site::new();
    let off = site.admin.shorten(SALE);
    site.admin.switch(&off, false).unwrap();
    let expiring =
        text(&site.admin.create_link(json!({ "destination": SALE, "expiresAt": after(HOUR) })).unwrap()["code"]);
    assert_eq!(site.anyone.visit(&expiring), SALE);
    site.clock.advance(HOUR);
    let pages = [&off, &expiring, "unknown", "a%20b", "a/b", "%ff", &"x".repeat(300)]
        .map(|code| site.anyone.get(&format!("/{code}")));
    assert!(pages.iter().all(|page| page.status == 404 && page.body == pages[0].body), "{pages:?}");
    assert_eq!([&off, &expiring].map(|code| text(&site.admin.link(code)["status"])), ["INACTIVE", "EXPIRED"]);
    site.admin.update_link(&expiring, json!({ "expiresAt": null })).unwrap();
    assert_eq!(site.anyone.visit(&expiring), SALE);
}

#[test]
fn only_people_count_as_clicks_and_a_stop_loses_none() {
    let site = Site::new();
    let code = site.admin.shorten(SALE);
    assert_eq!(site.anyone.send(Method::HEAD, &format!("/{code}"), "").status, 302);
    for (name, value) in [
        ("sec-purpose", "prefetch;prerender"),
        ("purpose", "prefetch"),
        ("user-agent", "WhatsApp/2.24.1 A"),
        ("user-agent", "TelegramBot (like TwitterBot)"),
        ("user-agent", "Slackbot-LinkExpanding 1.0"),
        ("user-agent", "facebookexternalhit/1.1"),
        ("user-agent", "http.rb/5.2.0 (Mastodon/4.3.0)"),
        ("user-agent", "Mozilla/5.0 (compatible; Bluesky Cardyb/1.1)"),
        ("user-agent", "Mozilla/5.0 (compatible; Googlebot/2.1)"),
    ] {
        assert_eq!(site.anyone.with(name, value).visit(&code), SALE);
    }
    for agent in ["curl/8.5.0", "Mozilla/5.0 (Linux; Android 13; CUBOT P80) Chrome/120.0 Mobile Safari/537.36"] {
        site.anyone.with("user-agent", agent).visit(&code);
    }
    together(0..20, |_| site.anyone.visit(&code));
    eventually(|| site.admin.link(&code)["clicks"].clone(), 22);
    site.anyone.visit(&code);
    assert_eq!(site.restart(&[], |_| {}).admin.link(&code)["clicks"], 23);
}

#[test]
fn a_link_is_shown_only_to_its_maker_and_editors() {
    let site = Site::new();
    let [maker, other, reader] = ["AUTHOR", "AUTHOR", "READER"].map(|role| site.account(role));
    let create = |client: &Client| client.create_link(json!({ "destination": SALE })).code();
    assert_eq!([create(&site.anyone), create(&reader)], ["UNAUTHENTICATED", "FORBIDDEN"]);
    let code = maker.shorten(SALE);
    let clients = [&maker, &site.admin, &other, &reader, &maker.key("READER")];
    assert_eq!(clients.map(|client| client.link(&code) != NULL), [true, true, false, false, false]);
    assert_eq!(
        clients.map(|client| client.run("{ shortLinks { totalCount } }").unwrap()["totalCount"].clone()),
        [1, 1, 0, 0, 0]
    );
    assert_eq!(site.anyone.query("shortLink", json!({ "code": code }), "code").code(), "UNAUTHENTICATED");
    assert_eq!([other.switch(&code, false).code(), other.update_link(&code, json!({})).code()], ["NOT_FOUND"; 2]);
}

#[test]
fn what_an_editor_switches_off_stays_off() {
    let site = Site::new();
    let maker = site.account("AUTHOR");
    let code = maker.shorten(SALE);
    maker.switch(&code, false).and(maker.switch(&code, true)).and(maker.switch(&code, false)).unwrap();
    site.admin.switch(&code, false).unwrap();
    maker.switch(&code, false).unwrap();
    assert_eq!(maker.switch(&code, true).code(), "FORBIDDEN");
    site.admin.switch(&code, true).unwrap();
    maker.switch(&code, false).and(maker.switch(&code, true)).unwrap();
}

#[test]
fn links_are_listed_newest_first_and_found_by_text() {
    let site = Site::new();
    let codes = ["50% Off", "500 items", "Other"]
        .map(|label| text(&site.admin.create_link(json!({ "destination": SALE, "label": label })).unwrap()["code"]));
    site.admin.switch(&codes[2], false).unwrap();
    let list = |arguments| {
        site.admin.query("shortLinks", arguments, "nodes { label createdBy { name } } pageInfo { endCursor }").unwrap()
    };
    let labels = |arguments| each(&list(arguments)["nodes"], "/label");
    assert_eq!(
        labels(json!({ "after": list(json!({ "first": 1 }))["pageInfo"]["endCursor"] })),
        ["500 items", "50% Off"]
    );
    assert_eq!(labels(json!({ "filter": { "text": "0% oFF" } })), ["50% Off"]);
    assert_eq!(labels(json!({ "filter": { "active": false, "createdBy": site.admin.id } })), ["Other"]);
    assert!(labels(json!({ "filter": { "text": "\0" } })).is_empty());
}

#[test]
fn the_hourly_limit_is_exact_counts_repointing_and_outlives_a_restart() {
    let flags = ["--links-per-hour=5"];
    let site = Site::with(&flags);
    let author = site.account("AUTHOR");
    let code = author.shorten(SALE);
    author.update_link(&code, json!({ "destination": "https://example.com/new" })).unwrap();
    let race = together(0..12, |_| author.create_link(json!({ "destination": SALE })));
    assert_eq!((tally(&race, "ok"), tally(&race, "RATE_LIMITED")), (3, 9));
    let site = site.restart(&flags, |_| {});
    let author = Client { address: site.anyone.address, ..author };
    assert_eq!(author.update_link(&code, json!({ "destination": SALE })).code(), "RATE_LIMITED");
    author.update_link(&code, json!({ "destination": "https://example.com/new", "label": "Free" })).unwrap();
}
