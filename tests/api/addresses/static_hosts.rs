//! nginx gives the answers of `resolveUrl`, with the configurations that the docs give.

use std::fs;

use super::set;
use crate::support::*;

const REQUESTS: &[&str] = &[
    "/en/before",
    "/EN/Before/?a=1&b=$x",
    "/ja/before",
    "/ja/旧",
    "/en/deleted",
    "/with%20space/index.html",
    "/quote%22';%7B%7D",
    "/price$5",
    "/price%245?x",
    "/日本語/ページ",
    "/%C3%89cole",
    "/%C3%A9cole",
    "/?p=12",
    "/?a=1&p=12&b=2",
    "/?p=13",
    "/shop?b=2&x&a=1",
    "/shop?a=1",
    "/shop",
    "/closed",
    "/back%5Cslash",
    "/blog/Some%20Page/?a=1",
    "/blog",
    "/blog/private/x",
    "/blogs",
    "/ブログ/a",
    "/old$/x",
    "/unknown",
    "/?s=a+b",
    "/?s=a%20b",
];

fn site() -> (Site, String) {
    let site = Site::new();
    let (id, other) = (site.admin.live("Before"), site.admin.live("Other"));
    site.admin.rename(&id, "After");
    site.admin.translate(&other, "ja", "旧");
    site.admin.translate(&other, "ja", "新");
    site.admin.delete(&site.admin.live("Deleted"), None).unwrap();
    let long = format!("/{}(x).html", "long-".repeat(80));
    set(
        &site,
        &[
            ("/ja/before", "/ja/after"),
            ("/With Space", "/a b"),
            ("/quote\"';{}", "/it's\"$host;"),
            ("/price$5", "/cost?usd=$5#$uri"),
            ("/日本語/ページ", &other),
            ("/École", &id),
            ("/?p=12", &id),
            ("/shop?a=1&b=2", "/two"),
            ("/shop", "/plain"),
            ("/?s=a b", "/search"),
            ("/closed", "gone"),
            ("/back%5Cslash", "https://example.org/"),
            (&long, "/short"),
            ("/blog/*", "/news/*"),
            ("/blog/private/*", "gone"),
            ("/ブログ/*", "gone"),
            ("/old$/*", "/new$/*?from=old"),
        ],
    );
    (site, long)
}

/// The docs' block of nginx configuration that holds `mark`.
fn documented(mark: &str) -> &'static str {
    let blocks = include_str!("../../../docs/addresses.md").split("```nginx\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap()).find(|block| block.contains(mark)).unwrap()
}

fn compare(site: &Site, nginx: &Neighbour, long: &str) {
    for request in REQUESTS.iter().chain(&[long]) {
        let reply = nginx.client.get(request);
        let answer = match reply.status {
            301 => format!("MOVED {}", reply.header("location")),
            302 => format!("FOUND {}", reply.header("location")),
            410 => "GONE".into(),
            404 => "null".into(),
            _ => format!("{reply:?}"),
        };
        assert_eq!(answer.replace(" https://www.example.com/", " /"), site.anyone.resolve(request), "{request}");
    }
    assert_eq!(nginx.client.get("/blog/static.html").body, "A file.");
    assert_eq!(nginx.client.get("/blog/a%0D%0ASet-Cookie:%20a").header("set-cookie"), "");
}

fn root(site: &Site) -> String {
    let folder = site.database.folder.path().join("public");
    fs::create_dir_all(folder.join("blog")).unwrap();
    fs::write(folder.join("blog/static.html"), "A file.").unwrap();
    folder.display().to_string()
}

#[test]
#[ignore = "needs nginx"]
fn nginx_answers_from_the_exported_file_as_perene_does() {
    let (site, long) = site();
    succeeds(site.command(&[
        "export",
        "redirects",
        "perene.conf",
        "--format=nginx",
        "--article-url=https://www.example.com/{locale}/{slug}",
    ]));
    let http = format!("include {}/perene.conf;", site.database.folder.path().display());
    compare(&site, &Neighbour::nginx(&http, &documented("$perene_301").replace("/srv/site", &root(&site))), &long);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_passes_what_a_static_folder_lacks_to_perene() {
    let (site, long) = site();
    let server = documented("/api/redirect")
        .replace("/srv/site", &root(&site))
        .replace("127.0.0.1:8000", &site.anyone.address.to_string());
    compare(&site, &Neighbour::nginx("", &server), &long);
}

#[test]
fn the_plain_route_answers_with_real_statuses() {
    let (site, _) = site();
    for (path, status, location) in [
        ("/en/before?a=1", 301, "/en/after?a=1"),
        ("/ja/before", 302, "/en/after"),
        ("/?p=12", 301, "/en/after"),
        ("/closed", 410, ""),
        ("/en/after", 404, ""),
        ("//evil.example/", 404, ""),
    ] {
        let reply = site.anyone.get(&format!("/api/redirect{path}"));
        assert_eq!(
            (reply.status, reply.header("location").replace("https://www.example.com", "")),
            (status, location.into()),
            "{path}"
        );
    }
}
