use std::collections::HashSet;

use reqwest::Method;

use crate::support::*;

const SALE: &str = "https://example.com/sale";

fn to_article(client: &Client, id: &str, query: Option<&str>) -> String {
    text(&client.create_link(json!({ "articleId": id, "query": query })).unwrap()["code"])
}

fn host(client: &Client, verb: &str, host: &str) -> Answer {
    client.mutate(verb, json!({ "host": host }), if verb == "blockHost" { "host" } else { "" })
}

#[test]
fn a_link_to_an_article_follows_renames_merges_and_the_visitors_language() {
    let site = Site::new();
    let [id, heir, last] = ["Sale", "Heir", "Last"].map(|title| site.admin.live(title));
    let code = to_article(&site.admin, &id, Some("?utm_source=whats app&é"));
    let visit =
        |language| site.anyone.with("accept-language", language).visit(&code).replace("https://www.example.com", "");
    assert_eq!(visit("pt"), "/en/sale?utm_source=whats%20app&%C3%A9");
    site.admin.translate(&id, "pt", "Promoção");
    site.admin.rename(&id, "Big sale");
    assert!(visit("de, pt-BR;q=0.5").starts_with("/pt/promocao?") && visit("!!").starts_with("/en/big-sale?"));
    site.admin.delete(&id, Some(&heir)).and(site.admin.delete(&heir, Some(&last))).unwrap();
    assert!(visit("pt").starts_with("/en/last?"));
    assert_eq!(site.admin.link(&code)["destination"], "https://www.example.com/en/last");
    site.admin.restore(&id).unwrap();
    assert_eq!([visit("pt"), text(&site.admin.link(&code)["status"])], ["404", "WAITING"]);
    site.admin.update_link(&code, json!({ "destination": SALE })).unwrap();
    assert_eq!(site.anyone.visit(&code), SALE);
}

#[test]
fn a_query_joins_an_address_that_has_one_already() {
    let site = Site::with(&["--article-url=https://example.com/read?post={slug}#top"]);
    let code = to_article(&site.admin, &site.admin.live("Post"), Some("a=1"));
    assert_eq!(site.anyone.visit(&code), "https://example.com/read?post=post&a=1#top");
}

#[test]
fn a_link_has_one_target_and_does_not_show_a_hidden_article() {
    let site = Site::new();
    let (author, id) = (site.account("AUTHOR"), site.admin.live("Public"));
    for (input, field) in [
        (json!({ "articleId": id, "destination": SALE }), "articleId:invalid"),
        (json!({ "destination": SALE, "query": "a=1" }), "query:invalid"),
        (json!({ "articleId": id, "query": "a#b" }), "query:invalid"),
        (json!({ "articleId": id, "query": "a\r\nb" }), "query:invalid"),
        (json!({ "articleId": id, "query": "a".repeat(501) }), "query:too_long"),
    ] {
        assert_eq!(author.create_link(input).fields(), [field]);
    }
    let code = to_article(&author, &id, None);
    site.admin.unpublish(&id).unwrap();
    site.admin.rename(&id, "Secret");
    let seen = author.query("shortLink", json!({ "code": code }), "destination shortUrl article { id }").unwrap();
    assert_eq!([&seen["destination"], &seen["article"]], [&seen["shortUrl"], &NULL]);
    assert_eq!(author.create_link(json!({ "articleId": id })).code(), "NOT_FOUND");
}

#[test]
fn the_preview_shows_the_host_in_punycode_in_three_languages_and_counts_no_click() {
    let site = Site::new();
    let code = site.admin.shorten("https://tübingen.example.org/'?a=1&b=2");
    for (language, words) in
        [("fr", "This link leads to"), ("pt-BR", "Este link leva a"), ("de, es;q=0.5", "Este enlace lleva a")]
    {
        let page = site.anyone.with("accept-language", language).get(&format!("/{code}+.")).body;
        assert!(page.contains(words) && page.contains(">xn--tbingen-n2a.example.org<"), "{page}");
        assert!(!page.contains("a=1&b=2") && !page.contains("<script"));
    }
    site.admin.switch(&code, false).unwrap();
    let gone = site.anyone.with("accept-language", "es").get(&format!("/{code}+"));
    assert!(gone.status == 404 && gone.body.contains("no funciona"));
    assert_eq!(site.restart(&[], |_| {}).admin.link(&code)["clicks"], 0);
}

#[test]
fn reports_queue_for_editors_ten_an_hour_and_leave_the_link_on() {
    let site = Site::new();
    let code = site.admin.shorten(SALE);
    let by_form = |reason: &str| site.anyone.send(Method::POST, &format!("/{code}+"), &format!("reason={reason}"));
    let by_api = |code: &str| site.anyone.mutate("reportShortLink", json!({ "code": code, "reason": "Spam" }), "");
    let refused = by_form(&"<b>".repeat(400));
    assert!(
        refused.status == 400 && refused.body.contains("&#60;b&#62;") && !refused.body.contains("<b>"),
        "{refused:?}"
    );
    assert_eq!(by_api("unknown").code(), "NOT_FOUND");
    assert_eq!(tally(&together(0..12, |_| by_api(&code)), "ok"), 10);
    assert_eq!(by_form("Late").status, 429);
    site.clock.advance(HOUR);
    assert_eq!(by_form("Fake+bank").status, 200);

    let queue = |client: &Client, resolved| {
        client.query("abuseReports", json!({ "resolved": resolved }), "nodes { id reason link { status } }")
    };
    assert_eq!(queue(&site.account("AUTHOR"), false).code(), "FORBIDDEN");
    let newest = queue(&site.admin, false).unwrap()["nodes"][0].clone();
    assert_eq!([&newest["reason"], &newest["link"]["status"]], ["Fake bank", "ACTIVE"]);
    site.admin.mutate("resolveAbuseReport", json!({ "id": newest["id"] }), "resolvedAt").unwrap();
    assert_eq!(
        [false, true].map(|resolved| each(&queue(&site.admin, resolved).unwrap()["nodes"], "/id").len()),
        [10, 1]
    );
}

#[test]
fn blocking_matches_on_labels_after_normalising_and_can_be_undone() {
    let site = Site::new();
    let links =
        ["https://WWW.bücher.example.net./x", "https://notbücher.example.net/"].map(|to| site.admin.shorten(to));
    let work = || links.each_ref().map(|code| site.anyone.visit(code) != "404");
    assert_eq!(work(), [true, true]);
    assert_eq!(host(&site.account("AUTHOR"), "blockHost", "example.net").code(), "FORBIDDEN");
    assert_eq!(host(&site.admin, "blockHost", "*.example.net").fields(), ["host:invalid"]);
    for spelling in [" BÜCHER.example.net. ", "xn--bcher-kva.example.net"] {
        assert_eq!(host(&site.admin, "blockHost", spelling).unwrap()["host"], "xn--bcher-kva.example.net");
    }
    assert_eq!(each(&site.admin.run("{ blockedHosts { nodes { host } } }").unwrap()["nodes"], "/host").len(), 1);
    assert_eq!((work(), text(&site.admin.link(&links[0])["status"])), ([false, true], "BLOCKED".into()));
    let input = json!({ "destination": "https://bücher.example.net/" });
    assert_eq!(
        [site.admin.create_link(input.clone()), site.admin.update_link(&links[1], input)].map(|a| a.fields()),
        [["destination:not_allowed"]; 2]
    );
    host(&site.admin, "unblockHost", "bücher.example.net").unwrap();
    assert_eq!(work(), [true, true]);
}

#[test]
fn the_allow_list_bounds_admins_and_existing_links() {
    let site = Site::new();
    let links = ["https://shop.example.org/", "https://example.org.example.net/"].map(|to| site.admin.shorten(to));
    let site = site.restart(&["--link-hosts=Example.org., example.com"], |_| {});
    assert_eq!(links.each_ref().map(|code| site.anyone.visit(code)), ["https://shop.example.org/", "404"]);
    assert_eq!(
        site.admin.create_link(json!({ "destination": "https://badexample.com/" })).fields(),
        ["destination:not_allowed"]
    );
}

#[test]
fn what_a_stolen_account_made_or_repointed_goes_off_at_once() {
    let site = Site::new();
    let (stolen, victim) = (site.account("EDITOR"), site.account("AUTHOR"));
    let [earlier, repointed, untouched] = [&stolen, &victim, &victim].map(|client| client.shorten(SALE));
    site.clock.advance(HOUR * 2);
    let made = stolen.shorten(SALE);
    stolen.update_link(&repointed, json!({ "destination": "https://example.net/" })).unwrap();
    let switch_off = |client: &Client| {
        client.mutate("deactivateShortLinksOf", json!({ "accountId": stolen.id, "since": after(HOUR) }), "")
    };
    assert_eq!(switch_off(&victim).code(), "FORBIDDEN");
    assert_eq!(switch_off(&site.admin).unwrap(), 2);
    assert_eq!(
        [&earlier, &untouched, &made, &repointed].map(|code| site.anyone.visit(code)),
        [SALE, SALE, "404", "404"]
    );
    assert_eq!(victim.switch(&repointed, true).code(), "FORBIDDEN");
}

#[test]
fn only_a_clean_verdict_lets_a_destination_in_and_the_key_is_never_logged() {
    let service = StandIn::new(|request| match request.uri.split("%2F").last().unwrap().split('&').next().unwrap() {
        "clean" => Some((200, "{}\n")),
        "listed" => Some((200, r#"{"threat": {"threatTypes": ["MALWARE"], "expireTime": "2030-01-01T00:00:00Z"}}"#)),
        "quota" => Some((429, r#"{"error": {"code": 429}}"#)),
        "empty-error" => Some((500, "{}")),
        "error-body" => Some((200, r#"{"error": {"code": 403}}"#)),
        "nonsense" => Some((200, "<html>")),
        "moved" => Some((302, "{}")),
        _ => None,
    });
    let database = Database::new();
    let settings = [("PERENE_WEB_RISK_KEY", "s3cret"), ("PERENE_WEB_RISK_URL", &service.url), ("PERENE_LOG", "debug")];
    let server = Process::run(&database, perene(&database).envs(settings));
    let admin = server.admin();
    let code = admin.shorten("https://example.com/clean");
    let asked = "/v1/uris:search?uri=https%3A%2F%2Fexample.com%2Fclean&key=s3cret\
                 &threatTypes=MALWARE&threatTypes=SOCIAL_ENGINEERING&threatTypes=UNWANTED_SOFTWARE";
    assert_eq!(service.received()[0].uri, asked);
    let to = |path: &str| json!({ "destination": format!("https://example.com/{path}") });
    assert_eq!(
        [admin.create_link(to("listed")), admin.update_link(&code, to("listed"))].map(|a| a.fields()),
        [["destination:not_allowed"]; 2]
    );
    for path in ["quota", "empty-error", "error-body", "nonsense", "moved", "silent"] {
        assert_eq!(admin.create_link(to(path)).code(), "UNAVAILABLE", "{path}");
    }
    assert_eq!(server.anyone.visit(&code), "https://example.com/clean");
    assert_eq!((service.received().len(), database.count("links")), (9, 1));
    assert!(server.log().contains("429") && !server.log().contains("s3cret"));
}

#[test]
fn daily_clicks_run_oldest_first_with_zeros() {
    let site = Site::new();
    let code = site.admin.shorten(SALE);
    let daily = |days: i32| {
        site.admin.query("shortLink", json!({ "code": code }), &format!("dailyClicks(days: {days}) {{ date clicks }}"))
    };
    let now = chrono::Utc::now();
    let until_noon = (36 * 3600 - now.timestamp() % 86_400) as u32;
    site.clock.advance(HOUR / 3600 * until_noon);
    site.anyone.visit(&code);
    site.clock.advance(HOUR * 48);
    together(0..2, |_| site.anyone.visit(&code));
    let day = |ahead, clicks| json!({ "date": (now + HOUR * 24 * ahead).date_naive().to_string(), "clicks": clicks });
    eventually(|| daily(4).unwrap()["dailyClicks"].clone(), json!([day(0, 0), day(1, 1), day(2, 0), day(3, 2)]));
    assert_eq!([0, 367].map(|days| daily(days).fields()), [["days:invalid"]; 2]);
}

#[test]
fn an_independent_reader_finds_the_short_url_in_the_qr_code() {
    let site = Site::new();
    let link = site.admin.query("shortLink", json!({ "code": site.admin.shorten(SALE) }), "shortUrl qrSvg").unwrap();
    let svg = text(&link["qrSvg"]);
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let size: usize = svg.root_element().attribute("viewBox").unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    let mut dark = HashSet::new();
    // Each piece of the path is a bar of one module's height: Mx,yhWIDTHv1h-WIDTH.
    for bar in svg.descendants().filter_map(|node| node.attribute("d")).flat_map(|path| path.split('M').skip(1)) {
        let numbers: Vec<usize> =
            bar.split([',', ' ', 'h', 'v']).take(3).map(|number| number.parse().unwrap()).collect();
        dark.extend((0..numbers[2]).map(|step| (numbers[0] + step, numbers[1])));
    }
    let mut image = rqrr::PreparedImage::prepare_from_bitmap(size * 4, size * 4, |x, y| dark.contains(&(x / 4, y / 4)));
    assert_eq!(image.detect_grids()[0].decode().unwrap().1, link["shortUrl"]);
}

#[test]
fn a_link_can_be_pointed_at_an_article_under_the_rules_of_a_new_destination() {
    let site = Site::with(&["--links-per-hour", "3"]);
    let (author, id, hidden) = (site.account("AUTHOR"), site.admin.live("One"), site.admin.draft("Hidden"));
    let code = author.shorten("https://example.com/");
    let point = |input| author.update_link(&code, input);
    assert_eq!(point(json!({ "articleId": hidden })).code(), "NOT_FOUND");
    assert_eq!(
        point(json!({ "articleId": id, "destination": "https://example.com/" })).fields(),
        ["articleId:invalid"]
    );
    assert_eq!(point(json!({ "query": "a=1" })).fields(), ["query:invalid"]);
    point(json!({ "articleId": id, "query": "a=1" })).and(point(json!({ "articleId": id }))).unwrap();
    site.admin.rename(&id, "Two");
    assert!(site.anyone.visit(&code).ends_with("/en/two?a=1"));
    point(json!({ "articleId": id, "query": null })).unwrap();
    assert_eq!(point(json!({ "articleId": id, "query": "b=2" })).code(), "RATE_LIMITED");
}
