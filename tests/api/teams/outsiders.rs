//! The grant `translatesOnly`.

use super::ok;
use crate::support::*;

#[test]
fn an_outside_translator_makes_no_article_or_link_also_with_a_key() {
    let site = Site::new();
    let outsider = site.account_with("AUTHOR", json!({ "translates": ["ja"], "translatesOnly": true }));
    let (key, id) = (outsider.key("AUTHOR"), site.admin.live("Public"));
    let makes = |client: &Client| {
        [client.create(json!({ "title": "Mine" })), client.create_link(json!({ "articleId": id }))]
            .map(|made| made.code())
    };
    assert_eq!([&outsider, &key].map(makes), [["FORBIDDEN"; 2]; 2]);
    assert_eq!(outsider.translate(&id, "ja", "公開"), "公開");
    site.admin.update_account(&outsider.id, json!({ "translatesOnly": false })).unwrap();
    assert_eq!([&outsider, &key].map(makes), [["ok"; 2]; 2]);
}

#[test]
fn an_outside_translator_sees_their_own_files_and_those_of_articles_that_they_can_see() {
    let site = Site::new();
    let outsider = site.account_with("AUTHOR", json!({ "translates": ["ja"], "translatesOnly": true }));
    let upload = |client: &Client, name: &str| client.upload(name, format!("%PDF-1.4\n{name}").as_bytes()).json();
    let linking = |file: &Value| json!({ "title": "T", "body": format!("[File]({})", text(&file["url"])) });
    let [embargoed, public, _] = ["embargoed.pdf", "public.pdf", "unused.pdf"].map(|name| upload(&site.admin, name));
    upload(&outsider, "own.pdf");
    site.admin.live_with(linking(&public));
    let draft = text(&site.admin.create(linking(&embargoed)).unwrap()["id"]);

    let library = || each(&outsider.run("{ mediaLibrary { nodes { name } } }").unwrap()["nodes"], "/name");
    let by_id = || outsider.query("media", json!({ "id": embargoed["id"] }), "name").unwrap();
    let described = json!({ "id": embargoed["id"], "locale": "ja", "alt": "秘密" });
    assert_eq!((library(), by_id()), (vec!["own.pdf".to_owned(), "public.pdf".into()], NULL));
    assert_eq!(outsider.mutate("describeMedia", described, "url").code(), "NOT_FOUND");
    ok(&site.admin, "requestTranslation", &draft, "ja");
    assert_eq!((library().len(), by_id()), (3, json!({ "name": "embargoed.pdf" })));
}
