use std::{fs, process::Output};

use crate::support::*;

fn import(site: &Site, csv: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    fs::write(site.database.folder.path().join("links.csv"), csv).unwrap();
    site.command(&[&["import", "links", "links.csv"], flags].concat())
}

#[test]
fn each_shorteners_file_gives_the_same_link_however_it_was_saved() {
    let site = Site::new();
    let utf16: Vec<u8> =
        "\u{feff}Bitlink\tLong URL\tClicks\tCreated\r\nbit.ly/e\thttps://example.com/\t1 234\t1612137600\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
    for (code, csv) in [
        ("a", "createdAt,shortCode,shortUrl,longUrl,visits\n2021-02-01T01:00:00+01:00,a,https://s.example/x,https://example.com/,1.234E+03\n".as_bytes()),
        ("b", "\u{feff}My links;;\r\n\r\n KEYWORD ;Url;Timestamp;clicks\r\n;;;\r\nb;https://example.com/;01.02.2021 00:00;1.234\r\n".as_bytes()),
        ("c", b"sep=,\rsource,target,hits,created\r/c/,https://example.com/,\"1,234\",\"Feb 1, 2021\"\r"),
        ("d", b"Short link,Destination URL,Clicks,Created at\nhttps://s.example/d?x=1,https://example.com/,1234.0,1/2/2021 12:00 AM"),
        ("e", &utf16),
    ] {
        succeeds(import(&site, csv, &["--date-order", "dmy"]));
        let link = site.admin.query("shortLink", json!({ "code": code }), "destination clicks createdAt").unwrap();
        assert_eq!(link, json!({ "destination": "https://example.com/", "clicks": 1234, "createdAt": "2021-02-01T00:00:00.000Z" }), "{code}");
    }
}

#[test]
fn bad_rows_are_reported_by_line_and_nothing_is_overwritten() {
    let site = Site::new();
    site.admin.create_link(json!({ "destination": "https://example.com/ours", "code": "sale" })).unwrap();
    site.admin.mutate("blockHost", json!({ "host": "example.net" }), "host").unwrap();
    let csv = "code,url,clicks\n3e,https://example.com/1\n3E,https://example.com/2\nSALE,https://example.com/3\nadmin,https://example.com/4\n\
               x,http://10.0.0.1/\ny,https://example.net/\nz,https://example.com/5,many\n3e,https://example.com/6\nw,https://example.com/a,1,2\n";
    for flags in [&["--dry-run"][..], &[]] {
        let mut lines: Vec<u8> = fails(import(&site, csv, flags))
            .lines()
            .map(|line| line.split(':').nth(1).unwrap().parse().unwrap())
            .collect();
        lines.sort();
        assert_eq!(lines, [4, 5, 6, 7, 8, 9, 10]);
        assert_eq!(site.database.count("links"), if flags.is_empty() { 3 } else { 1 });
    }
    assert_eq!(
        ["3e", "3E", "SALE"].map(|code| site.anyone.visit(code).replace("https://example.com/", "")),
        ["1", "2", "ours"]
    );
    site.admin.update_link("3e", json!({ "destination": "https://example.com/edited" })).unwrap();
    let again = succeeds(import(&site, &csv[..csv.find("SALE").unwrap()], &[]));
    assert_eq!(
        [again, site.anyone.visit("3e")],
        ["0 created, 0 updated, 1 unchanged, 1 skipped, 0 failed\n", "https://example.com/edited"]
    );
    let unclosed = "code,url,title\nq,https://example.com/,\"Oops\nr,https://example.com/,Next\n";
    assert!(fails(import(&site, unclosed, &[])).contains("links.csv:2: failed: A quote"));
    assert!(fails(import(&site, "a,b\n1,2\n", &[])).contains("no header row"));
}

#[test]
fn an_export_holds_no_formula_and_imports_back() {
    let (site, copy) = (Site::new(), Site::new());
    succeeds(import(
        &site,
        "code,url,title,clicks\n-a,https://example.com/,=1+1,7\nb,https://example.com/,'@x;=y,0\n",
        &[],
    ));
    site.admin.switch("b", false).unwrap();
    assert!(fails(site.command(&["export", "links", "links.csv"])).contains("links.csv exists"));
    succeeds(site.command(&["export", "links", "out.csv"]));
    succeeds(site.command(&["export", "links", "out.csv"]));
    let csv = fs::read_to_string(site.database.folder.path().join("out.csv")).unwrap();
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows.len() == 2 && rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{csv}");
    succeeds(import(&copy, csv, &[]));
    assert_eq!(["-a", "b"].map(|code| copy.admin.link(code)), ["-a", "b"].map(|code| site.admin.link(code)));
}

#[test]
fn a_second_run_raises_the_clicks_to_the_sources_count_and_never_adds_them_twice() {
    let site = Site::new();
    let run = |clicks: u32| succeeds(import(&site, format!("code,url,clicks\na,https://example.com/,{clicks}\n"), &[]));
    run(5);
    site.anyone.visit("a");
    eventually(|| site.admin.link("a")["clicks"].clone(), 6);
    assert!(run(6).contains("1 unchanged") && run(9).contains("1 updated") && run(2).contains("1 unchanged"));
    assert_eq!(site.admin.link("a")["clicks"], 9);
}

#[test]
fn codes_keep_their_dots_slashes_and_letters_and_match_in_any_case_where_only_one_does() {
    let site = Site::new();
    for csv in [
        "shortURL,originalURL\nhttps://s.example/shop/Sale.pdf,https://example.com/1\ns.example/봄,https://example.com/2\n",
        "address,target,banned\n3e,https://example.com/3,false\n3E,https://example.com/4,\n3Ee,https://example.com/5,true\n",
        "Link,Custom Link,Destination URL,Status\nbit.ly/xY,go.example/Fair,https://example.com/6,Active\nbit.ly/z,,https://example.com/7,Deleted\n",
    ] {
        succeeds(import(&site, csv, &[]));
    }
    let visits = ["SHOP/sale.pdf", "%EB%B4%84", "3e", "3E", "3Ee", "xy", "fair", "z"]
        .map(|code| site.anyone.visit(code).replace("https://example.com/", ""));
    assert_eq!(visits, ["1", "2", "3", "4", "404", "6", "6", "404"]);
    assert_eq!(
        site.admin.create_link(json!({ "destination": "https://example.com/", "code": "FAIR" })).code(),
        "CONFLICT"
    );
    assert!(
        fails(import(&site, "code,url\r\n\r\na,https://example.com/\r\nfeeds/a,https://example.com/\r\n", &[]))
            .starts_with("links.csv:4: failed")
    );
}

#[test]
fn web_risk_is_asked_only_for_what_is_stored_and_its_outage_fails_rows() {
    let (site, service) =
        (Site::new(), StandIn::new(|request| Some((if request.uri.contains("down") { 500 } else { 200 }, "{}"))));
    let (csv, url) =
        ("code,url\na,https://example.com/down\nb,https://example.com/\n", format!("--web-risk-url={}", service.url));
    succeeds(import(&site, csv, &["--web-risk-key=k", &url, "--dry-run"]));
    for asked in [2, 3] {
        assert!(fails(import(&site, csv, &["--web-risk-key=k", &url])).contains("links.csv:2: failed"));
        assert_eq!((service.received().len(), site.database.count("links")), (asked, 1));
    }
}

#[test]
fn a_link_whose_cells_are_names_of_columns_is_no_header() {
    let site = Site::new();
    let said = succeeds(import(&site, "code,url,title\nsource,https://example.com/,Target\ncode,url,title\n", &[]));
    assert_eq!(said, "1 created, 0 updated, 0 unchanged, 0 skipped, 0 failed\n");
}

#[test]
fn an_export_keeps_a_links_campaign_forwarding_and_query() {
    let (site, copy) = (Site::new(), Site::new());
    let sale =
        json!({ "code": "sale", "destination": "https://example.com/", "campaign": "Spring", "forwardUtm": true });
    let post = json!({ "code": "post", "articleId": site.admin.live("Tea"), "query": "utm_source=poster" });
    site.admin.create_link(sale).and(site.admin.create_link(post)).unwrap();
    let file = site.database.folder.path().join("links.csv").display().to_string();
    succeeds(site.command(&["export", "links", &file, "--article-url=https://www.example.com/{locale}/{slug}"]));
    succeeds(copy.command(&["import", "links", &file]));
    let read = |code| copy.admin.query("shortLink", json!({ "code": code }), "campaign forwardUtm").unwrap();
    assert_eq!(read("sale"), json!({ "campaign": "Spring", "forwardUtm": true }));
    assert_eq!(copy.anyone.visit("post"), "https://www.example.com/en/tea?utm_source=poster");
}

#[test]
fn one_of_shlinks_tags_is_the_campaign_and_several_end_the_label() {
    let site = Site::new();
    let csv =
        "shortCode,longUrl,title,tags\na,https://example.com/,Poster,Spring\nb,https://example.com/,Flyer,print|shop\n";
    succeeds(import(&site, csv, &[]));
    assert_eq!(
        ["a", "b"].map(|code| site.admin.query("shortLink", json!({ "code": code }), "label campaign").unwrap()),
        [
            json!({ "label": "Poster", "campaign": "Spring" }),
            json!({ "label": "Flyer [print, shop]", "campaign": null })
        ]
    );
}
