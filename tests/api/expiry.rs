use crate::support::*;

fn expire(client: &Client, id: &str, hours: Option<u32>) -> Answer {
    client.mutate(
        "expireArticle",
        json!({ "id": id, "at": hours.map(|hours| after(HOUR * hours)) }),
        "status expiresAt",
    )
}

#[test]
fn two_servers_unpublish_an_article_once_at_its_time_and_forget_the_time() {
    let site = Site::new();
    let second = Site::on(site.database.clone(), site.clock.clone(), &[]);
    let [offer, kept] = ["Offer", "Kept"].map(|title| site.admin.live(title));
    let at = expire(&site.admin, &offer, Some(1)).unwrap()["expiresAt"].take();
    expire(&site.admin, &kept, Some(1)).and(expire(&site.admin, &kept, None)).unwrap();
    eventually(|| second.anyone.read(&offer, "expiresAt")["expiresAt"].take(), at);

    site.clock.advance(HOUR);
    for site in [&site, &second] {
        eventually(|| site.anyone.titles(json!({})), ["Kept"]);
    }
    assert_eq!(site.admin.read(&offer, "status expiresAt"), json!({ "status": "DRAFT", "expiresAt": null }));
    assert_eq!(site.database.column("SELECT kind FROM events WHERE channel = 'clock'"), ["article.unpublished"]);
}

#[test]
fn an_expiry_is_for_those_who_may_publish_and_comes_after_the_publication() {
    let site = Site::new();
    let id = site.admin.draft("Offer");
    assert_eq!(expire(&site.account_with("EDITOR", json!({ "mayPublish": false })), &id, Some(3)).code(), "FORBIDDEN");
    site.admin.publish_at(&id, &after(HOUR * 2)).unwrap();
    assert_eq!(expire(&site.admin, &id, Some(1)).fields(), ["at:invalid"]);
    expire(&site.admin, &id, Some(3)).unwrap();
    assert_eq!(site.admin.publish_at(&id, &after(HOUR * 4)).fields(), ["at:invalid"]);

    let site = site.restart(&[], |clock| clock.advance(HOUR * 3));
    assert_eq!(site.admin.article(&id)["status"], "DRAFT");
    assert!(site.database.column("SELECT kind FROM events WHERE kind = 'article.published'").is_empty());
    site.admin.publish(&id).unwrap();
    assert_eq!(expire(&site.admin, &id, Some(1)).unwrap(), json!({ "status": "DRAFT", "expiresAt": null }));
}
