//! Changes that touch many articles.

use std::{collections::BTreeMap, fs, time::Duration};

use crate::support::*;

const SETTLED: Duration = Duration::from_secs(5);

/// `count` published articles with the tag Tea, by a new author.
fn with_articles(count: usize) -> (Site, Client) {
    let site = Site::new();
    let (author, folder) = (site.account("AUTHOR"), site.database.folder.path().join("site"));
    fs::create_dir(&folder).unwrap();
    for number in 0..count {
        fs::write(folder.join(format!("{number}.md")), format!("---\ntitle: No {number}\ntags: [Tea]\n---\nText.\n"))
            .unwrap();
    }
    succeeds(site.command(&["import", "markdown", "site", "--author", &author.email]));
    (site, author)
}

/// How many articles have had how many `article.updated` in the public feed.
fn announced(site: &Site) -> Vec<(usize, usize)> {
    let (mut times, mut after) = (BTreeMap::<String, usize>::new(), NULL);
    loop {
        let selection = "nodes { type articleId } pageInfo { hasNextPage endCursor }";
        let mut page = site.anyone.query("changes", json!({ "first": 100, "after": after }), selection).unwrap();
        for change in page["nodes"].as_array().unwrap().iter().filter(|change| change["type"] == "article.updated") {
            *times.entry(text(&change["articleId"])).or_default() += 1;
        }
        if page["pageInfo"]["hasNextPage"] == false {
            let tally = |often| (times.values().filter(|&&own| own == often).count(), often);
            return (1..10).map(tally).filter(|&(articles, _)| articles > 0).collect();
        }
        after = page["pageInfo"]["endCursor"].take();
    }
}

fn audit(site: &Site, count: usize) -> Vec<String> {
    each(&site.admin.query("events", json!({ "first": count }), "nodes { type }").unwrap()["nodes"], "/type")
}

#[test]
fn a_new_name_is_one_entry_and_the_articles_past_500_are_announced_once_also_after_a_restart() {
    let (site, author) = with_articles(1100);
    let name = |site: &Site| site.anyone.read("1100", "author { name }")["author"]["name"].take();
    assert_eq!(name(&site), "AUTHOR");
    site.admin.update_account(&author.id, json!({ "name": "Ana" })).unwrap();
    assert_eq!(name(&site), "Ana");
    // The rest must still be waiting at the next edit, however slow this machine is.
    site.database.execute("UPDATE announcements SET due_at = due_at * 2");
    site.admin.update_account(&author.id, json!({ "name": "Ana Lima" })).unwrap();
    assert_eq!(audit(&site, 3), ["account.updated", "account.updated", "article.published"]);

    let site = site.restart(&[], |clock| clock.advance(SETTLED));
    eventually(|| announced(&site), [(600, 1), (500, 2)]);
    assert_eq!(name(&site), "Ana Lima");
}

#[test]
fn a_tag_of_thousands_is_renamed_whole_and_an_account_of_thousands_is_handed_over() {
    let (site, author) = with_articles(2100);
    site.admin.mutate("renameTag", json!({ "name": "Tea", "to": "Teas" }), "name").unwrap();
    assert_eq!(site.anyone.run("{ tags { name count } }").unwrap(), json!([{ "name": "Teas", "count": 2100 }]));
    assert_eq!(site.database.column("SELECT DISTINCT name FROM tags"), ["Teas"]);
    assert_eq!(audit(&site, 2), ["tag.renamed", "article.published"]);
    site.clock.advance(SETTLED);
    eventually(|| announced(&site), [(2100, 1)]);

    site.admin.mutate("deleteAccount", json!({ "id": author.id, "giveArticlesTo": site.admin.id }), "").unwrap();
    assert_eq!(site.database.column("SELECT DISTINCT CAST(author_id AS TEXT) FROM articles"), [site.admin.id.as_str()]);
    eventually(|| announced(&site), [(2100, 2)]);
}

#[test]
fn a_renamed_tag_neither_keeps_an_import_away_nor_is_undone_by_it() {
    let (site, author) = with_articles(2);
    site.admin.mutate("renameTag", json!({ "name": "Tea", "to": "Teas" }), "name").unwrap();
    site.admin.update("2", json!({ "tags": ["Teas", "Mine"] })).unwrap();
    for number in 0..2 {
        let page = format!("---\ntitle: No {number}\ntags: [Tea, Cake]\n---\nRevised.\n");
        fs::write(site.database.folder.path().join(format!("site/{number}.md")), page).unwrap();
    }
    site.command(&["import", "markdown", "site", "--author", &author.email]);
    let read = |id| site.admin.read(id, "body tags { name }");
    assert_eq!(["1", "2"].map(|id| each(&read(id)["tags"], "/name")), [["Teas", "Cake"], ["Teas", "Mine"]]);
    assert_eq!(["1", "2"].map(|id| text(&read(id)["body"]).trim().to_owned()), ["Revised.", "Text."]);
}
