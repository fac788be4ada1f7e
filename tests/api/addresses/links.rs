//! Links between articles.

use super::set;
use crate::support::*;

fn broken(client: &Client) -> Vec<String> {
    let mut all = each(&client.run("{ brokenLinks { nodes { href } } }").unwrap()["nodes"], "/href");
    all.sort();
    all
}

fn linking(client: &Client, id: &str) -> Vec<String> {
    each(&client.read(id, "linkedFrom { title }")["linkedFrom"], "/title")
}

#[test]
fn every_way_to_link_to_an_article_counts_and_no_other() {
    let site = Site::new();
    set(&site, &[("/early", "/en/target")]);
    let id = site.admin.live_with(json!({ "title": "Target", "body": "[myself](/en/target)" }));
    set(&site, &[("/?p=12", &id), ("/2019/aim.html", &id), ("/blog/*", "/en/*"), ("/all/*", &id)]);
    let ways = [
        "[a](/en/target#part)",
        "[a](target)",
        "[a][b]\n\n[b]: ../en/Target/",
        "See https://www.example.com/en/target.",
        "[a](//www.example.com/en/target)",
        "<a href='/?utm_id=12345&amp;p=12'>a</a>",
        "[a](/2019/aim.html?x=1)",
        "[a](/blog/target)",
        "[a](/early)",
        "[a](/all/x)",
        "[a](/?p=12&ref=2024)",
    ];
    for body in ways.iter().chain(&[
        "`[a](/en/target)`",
        "[a](https://example.org/en/target)",
        "![a](/en/target)",
        "[a](/shop/target/x)",
    ]) {
        site.admin.live_with(json!({ "title": body, "body": body }));
    }
    site.admin.create(json!({ "title": "Draft", "body": ways[0] })).unwrap();
    site.admin.rename(&id, "Renamed");
    assert_eq!(linking(&site.anyone, &id), ways.iter().rev().copied().collect::<Vec<_>>());
    assert_eq!(linking(&site.admin, &id)[0], "Draft");
    site.admin.update("2", json!({ "body": "No more." })).unwrap();
    assert_eq!(linking(&site.anyone, &id).len(), ways.len() - 1);

    let statements = |first: u32| {
        site.statements(|| {
            _ = site
                .admin
                .query("articles", json!({ "last": first }), "nodes { linkedFrom { tags { name } } }")
                .unwrap()
        })
    };
    assert_eq!(statements(1), statements(16));
}

#[test]
fn broken_links_follow_what_happens_to_their_targets() {
    let site = Site::new();
    let (author, target) = (site.account("AUTHOR"), site.admin.live("Target"));
    set(&site, &[("/closed", "gone"), ("/aim", &target), ("/blog/*", "/en/*")]);
    let id = author.live("Source");
    let body = "[a](/en/target) [b](/aim) [c](/closed) [d](/blog/typo) [e](/) [f](/feeds/en.xml) [g](https://example.org/en/x) [h](#top) <a@example.com>";
    author.upsert(&id, "fr", json!({ "title": "La source", "body": body })).unwrap();
    site.admin.live_with(json!({ "title": "Other", "body": "[a](/en/typo)" }));
    assert_eq!(broken(&author), ["/blog/typo", "/closed"]);
    assert_eq!(broken(&site.admin), ["/blog/typo", "/closed", "/en/typo"]);
    assert_eq!(
        author.run("{ brokenLinks { nodes { article { id } } } }").unwrap()["nodes"][0]["article"]["id"],
        "2:fr"
    );
    assert_eq!(site.account("READER").run("{ brokenLinks { nodes { href } } }").code(), "FORBIDDEN");
    site.admin.unpublish(&target).unwrap();
    site.admin.live("Typo");
    assert_eq!(broken(&site.admin), ["/aim", "/closed", "/en/target"]);
    author.unpublish(&id).unwrap();
    assert_eq!(broken(&site.admin), [""; 0]);
    site.admin.translate(&site.admin.draft("Draft"), "it", "Bozza");
    site.admin.live_with(json!({ "title": "Early", "body": "[a](/it/bozza) [b](/it/other)" }));
    assert_eq!(broken(&site.admin), ["/it/bozza", "/it/other"]);
}

#[test]
fn a_page_of_broken_links_goes_on_past_many_sound_ones() {
    let site = Site::with(&["--max-body-chars=1000000"]);
    site.admin.live_with(json!({ "title": "Broken", "body": "[a](/en/lost)" }));
    site.admin.live_with(
        json!({ "title": "Sound", "body": (0..20_100).map(|n| format!("[a](/en/broken?{n})\n\n")).collect::<String>() }),
    );
    let page = |after: &Value| {
        site.admin
            .query("brokenLinks", json!({ "after": after }), "nodes { href } pageInfo { hasNextPage endCursor }")
            .unwrap()
    };
    let first = page(&NULL);
    assert_eq!((&first["nodes"], &first["pageInfo"]["hasNextPage"]), (&json!([]), &json!(true)));
    assert_eq!(each(&page(&first["pageInfo"]["endCursor"])["nodes"], "/href"), ["/en/lost"]);
}

#[test]
fn a_backup_keeps_redirects_and_its_links_are_found_anew() {
    let (site, target) = (Site::new(), Database::new());
    let id = site.admin.live("Target");
    set(&site, &[("/?p=12", &id)]);
    site.admin.live_with(json!({ "title": "Source", "body": "[a](/?p=12)" }));
    let file = site.database.folder.path().join("backup");
    succeeds(site.command(&["backup", "backup"]));
    succeeds(perene(&target).arg("restore").arg(file).output().unwrap());
    assert_eq!([target.count("text_links"), target.count("unread_texts")], [0, 2]);
    assert_eq!(linking(&Site::on(target.into(), Default::default(), &[]).anyone, &id), ["Source"]);
}

#[test]
fn a_page_of_linking_articles_is_full_however_many_hidden_ones_or_translations_come_first() {
    let site = Site::new();
    let (id, body) = (site.admin.live("Target"), "[a](/en/target) [b](/aim) [c](/en/target#end)");
    set(&site, &[("/aim", &id)]);
    for title in ["A", "B", "C", "D", "E", "F"] {
        let source = site.admin.live_with(json!({ "title": title, "body": body }));
        for locale in ["de", "fr", "it"] {
            site.admin.upsert(&source, locale, json!({ "title": title, "body": body })).unwrap();
        }
    }
    for _ in 0..40 {
        site.admin.create(json!({ "title": "Draft", "body": body })).unwrap();
    }
    let first = |count| {
        each(&site.anyone.read(&id, &format!("linkedFrom(first: {count}) {{ title }}"))["linkedFrom"], "/title")
            .concat()
    };
    assert_eq!([1, 4, 5, 100].map(first), ["F", "FEDC", "FEDCB", "FEDCBA"]);
}
