//! Importing, exporting and checking addresses.

use std::{fs, process::Output};

use super::{answers, listed, set};
use crate::support::*;

const SETTING: &str = "--article-url=https://www.example.com/{locale}/{slug}";

fn run(site: &Site, words: [&str; 2], content: impl AsRef<[u8]>) -> Output {
    fs::write(site.database.folder.path().join("file"), content).unwrap();
    site.command(&[words[0], words[1], "file", SETTING])
}

fn import(site: &Site, content: impl AsRef<[u8]>) -> Output {
    run(site, ["import", "redirects"], content)
}

/// Each reported line, as `3 failed`.
fn reported(output: Output) -> Vec<String> {
    let mut lines: Vec<_> =
        fails(output).lines().map(|line| line.split(':').skip(1).take(2).collect::<String>()).collect();
    lines.sort_by_key(|line| (line.split(' ').next().unwrap().parse::<u32>().unwrap(), line.clone()));
    lines
}

#[test]
fn every_format_gives_the_same_rules_however_it_was_saved() {
    let site = Site::new();
    let files = [
        "source,target,status\n/a b,/new,301\n/?p=1,/one,\n/closed,,410\n/blog/*,/news/*,308\n",
        "\u{feff}Our redirects;;\r\n\r\n Old URL ;Status code;New URL\r\n;;\r\na b;301.0;new\r\nhttps://old.example/?p=1;Permanent;https://www.example.com/one\r\n/closed;410 Gone;\r\n/blog/*;301;/news/:splat",
        "/a%20b,/new\r/?p=1,/one\r/closed,,410\r/blog/*,/news/*\r",
        "# Old site\n/a%20b   /new\n/ p=1\t/one 301! # Why not\n\n/closed /404.html 410\n/blog/* /news/:splat 301\n",
        "source,target,regex,code,type,hits,title,status\n\"/a b\",\"/new\",0,301,\"url\",200,\"\",\"active\"\n/?p=1,/one,0,301,url,0,,active\n/closed,/unknown,0,410,error,0,,active\n/blog/*,/news/*,0,301,url,0,,active",
        r#"{"redirects": [{"url": "/a b", "action_data": {"url": "/new"}, "action_code": 301}, {"url": "/?p=1", "action_data": {"url": "/one"}},
            {"url": "/closed", "action_type": "error", "action_code": 410, "action_data": null}, {"url": "/blog/*", "action_data": "/news/*"}]}"#,
    ];
    assert!(succeeds(import(&site, files[0])).starts_with("4 created"));
    assert_eq!(listed(&site.admin), ["/?p=1 /one", "/a%20b /new", "/blog/* /news/*", "/closed gone"]);
    for file in files {
        fs::write(site.database.folder.path().join("file"), file).unwrap();
        let output = site.command(&["import", "redirects", "file", SETTING, "--host", "old.example"]);
        assert_eq!(succeeds(output), "0 created, 0 updated, 4 unchanged, 0 skipped, 0 failed\n", "{file}");
    }
}

#[test]
fn a_rule_that_cannot_be_kept_is_named_with_its_line_and_the_rest_go_in() {
    let site = Site::new();
    site.admin.live("Owned");
    let netlify = "/app/* /index.html 200\r\n\r\n/news/:year /:year\r\n/ /de 302 Language=de\r\n/kept /a 302\r\n/kept /b\r\n/x /y\r\n/y /x\r\n\
                   /en/owned /z\r\n/slash /slash/\r\n/out http://10.0.0.1/\r\nhttps://old.example/* https://example.org/:splat\r\nnonsense\r\n";
    let expected = [
        "1 failed",
        "3 failed",
        "4 failed",
        "6 failed",
        "8 failed",
        "9 failed",
        "10 skipped",
        "11 failed",
        "12 failed",
        "13 failed",
    ];
    assert_eq!(reported(import(&site, netlify)), expected);
    let csv = b"source,target,regex,code,type,hits,title,status\r\n\r\n\"/old/(\\d+)\",/$1,1,301,url,0,,active\r\n/off,/a,0,301,url,0,,disabled\r\n\r\n\
                /cookie,/unknown,0,301,url,0,,active\r\n/caf\xe9,/a,0,301,url,0,,active\r\n/pass,/a,0,0,pass,0,,active\r\n/csv,/a,0,301,url,0,,active\r\n";
    assert_eq!(reported(import(&site, csv)), ["3 failed", "4 skipped", "6 failed", "7 failed", "8 failed"]);
    let json = "{\"groups\": [{\"id\": 2, \"enabled\": false}], \"redirects\": [\n{\"url\": \"/g\", \"group_id\": 2},\n{\"url\": \"/r\", \"regex\": true},\n\n{\"url\": \"/l\", \"match_type\": \"login\"}]}";
    assert_eq!(reported(import(&site, json)), ["2 skipped", "3 failed", "5 failed"]);
    assert!(fails(import(&site, "RewriteRule ^a$ /b [R=301,L]\n")).contains("Apache or nginx"));
    assert_eq!(listed(&site.admin), ["/csv /a", "/kept /a", "/x /y"]);
}

#[test]
fn another_hosts_rule_is_refused_by_name_unless_that_was_the_site() {
    let site = Site::new();
    let rules = "source,target\nhttps://shop.example.org/,/shop\nOld.Example.org/sale,old.example.org/offers\n\
                 index.php/a,partner.example.net/b\nv1.2/b,page.html\n";
    let said = fails(import(&site, rules));
    assert!(
        said.contains(":2: failed: It is for shop.example.org") && said.contains("--host old.example.org"),
        "{said}"
    );
    let said = fails(site.command(&["import", "redirects", "file", SETTING, "--host", "https://OLD.example.org/"]));
    assert!(said.contains("shop.example.org") && !said.contains("old.example.org"), "{said}");
    let kept = ["/index.php/a https://partner.example.net/b", "/sale /offers", "/v1.2/b /page.html"];
    assert_eq!((listed(&site.admin), site.anyone.resolve("/")), (kept.map(String::from).into(), "null".into()));
}

#[test]
fn a_target_that_cannot_be_followed_is_refused() {
    let site = Site::new();
    let targets =
        ["/news/$1", "/news/${1}", "/:year/x", "/find?q=:splat", "/:splat/more", "../up", "#top", "mailto:a@b.example"];
    let rules: String = targets.iter().enumerate().map(|(number, to)| format!("/{number}/*,{to},301\n")).collect();
    assert_eq!(
        reported(import(&site, format!("from,to,status\n{rules}"))),
        Vec::from_iter((2..10).map(|line| format!("{line} failed")))
    );
    assert_eq!(site.database.count("redirects"), 0);
}

#[test]
fn a_temporary_redirect_stays_temporary_through_every_export() {
    let site = Site::new();
    succeeds(import(&site, "/a /x 302\n/b /x 303\n/c /x 307\n/d /x 308\n"));
    for format in ["csv", "netlify"] {
        let copy = Site::new();
        succeeds(site.command(&["export", "redirects", format, "--format", format, SETTING]));
        succeeds(import(&copy, fs::read(site.database.folder.path().join(format)).unwrap()));
        answers(&copy.anyone, &[("/a", "FOUND /x"), ("/b", "FOUND /x"), ("/c", "FOUND /x"), ("/d", "MOVED /x")]);
    }
    assert!(succeeds(import(&site, "/a /x 301\n/b /x 302\n")).starts_with("0 created, 1 updated, 1 unchanged"));
}

#[test]
fn a_second_run_updates_whole_chains_and_keeps_what_an_editor_changed() {
    let site = Site::new();
    let chain = |end: &str| {
        (0..700).map(|n| format!("/{n} /{}\n", n + 1)).collect::<String>() + &format!("/700 {end}\n/mine /theirs\n")
    };
    fs::write(site.database.folder.path().join("dry"), chain("/a")).unwrap();
    assert!(
        succeeds(site.command(&["import", "redirects", "dry", "--dry-run"])).starts_with("702 created")
            && site.database.count("redirects") == 0
    );
    succeeds(import(&site, chain("/a")));
    set(&site, &[("/mine", "/edited")]);
    assert_eq!(succeeds(import(&site, chain("/b"))), "0 created, 701 updated, 0 unchanged, 1 skipped, 0 failed\n");
    answers(&site.admin, &[("/0", "MOVED /b"), ("/mine", "MOVED /edited")]);
}

#[test]
fn an_export_imports_back() {
    let site = Site::new();
    site.admin.rename(&site.admin.live("Before"), "After");
    site.admin.delete(&site.admin.live("Deleted"), None).unwrap();
    set(&site, &[("/a b\"c,d/日本?x=1&y", "/new?q=1#top"), ("/blog/*", "https://example.org/*"), ("/=1+1", "gone")]);
    for format in ["csv", "netlify"] {
        let (copy, name) = (Site::new(), format!("out.{format}"));
        for _ in 0..2 {
            assert!(
                succeeds(site.command(&["export", "redirects", &name, "--format", format, SETTING]))
                    .starts_with("Wrote 5 ")
            );
        }
        succeeds(import(&copy, fs::read(site.database.folder.path().join(name)).unwrap()));
        for url in ["/a b\"c,d/日本?y&x=1", "/blog/a", "/=1+1", "/en/before", "/en/deleted"] {
            assert_eq!(copy.admin.resolve(url), site.anyone.resolve(url), "{url} in {format}");
        }
    }
    fs::write(site.database.folder.path().join("_redirects"), "/mine /own\n").unwrap();
    assert!(fails(site.command(&["export", "redirects", "_redirects"])).contains("exists"));
}

#[test]
fn a_check_prints_the_addresses_that_are_lost() {
    let site = Site::new();
    site.admin.live("Here");
    site.admin.draft("Draft");
    set(&site, &[("/?a=1&b=2", "gone")]);
    let sitemap = "<?xml version=\"1.0\"?><urlset><url><loc>\n https://old.example/?a=1&amp;b=2 </loc><image:image><image:loc>/x.png</image:loc></image:image></url>\
                   <url><loc><![CDATA[https://old.example/en/here/]]></loc></url><url><loc>https://old.example/en/draft</loc></url></urlset>";
    let checked = run(&site, ["check", "urls"], sitemap);
    assert_eq!(
        (checked.stdout.clone(), fails(checked)),
        ("https://old.example/en/draft\n".into(), "2 of 3 addresses resolve.\n".into())
    );
    assert_eq!(succeeds(run(&site, ["check", "urls"], "\u{feff}# Ours\r\n/en/here\r\n\r\nen/here\r\n")), "");
    for (content, cause) in [
        ("<sitemapindex><sitemap/></sitemapindex>", "index of other"),
        (&sitemap[..100], "sitemap"),
        ("\n", "no address"),
    ] {
        assert!(fails(run(&site, ["check", "urls"], content)).contains(cause), "{content}");
    }
}
