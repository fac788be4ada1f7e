use crate::support::*;

#[test]
fn pinning_appends_and_is_idempotent() {
    let site = Site::new();
    let (reader, [a, b]) = (site.account("READER"), ["A", "B"].map(|title| site.admin.live(title)));
    let results = [&a, &b, &a].map(|id| reader.pin(id).unwrap());
    assert_eq!(results.each_ref().map(|result| &result["created"]), [true, true, false]);
    assert_eq!(results.each_ref().map(|result| &result["pin"]["position"]), [1, 2, 1]);
    assert_eq!(reader.pin(&site.admin.draft("Hidden")), reader.pin("999"));
    assert_eq!(reader.pin("999").code(), "NOT_FOUND");
}

#[test]
fn a_reorder_takes_exactly_the_pinned_articles() {
    let site = Site::new();
    let [a, b, c] = ["A", "B", "C"].map(|title| site.admin.live(title));
    site.admin.pin(&a).and(site.admin.pin(&b)).unwrap();
    for wrong in [vec![], vec![&a], vec![&a, &a], vec![&a, &c], vec![&a, &b, &b], vec![&a, &b, &c]] {
        assert_eq!(
            site.admin.reorder(&wrong.into_iter().cloned().collect::<Vec<_>>()).fields(),
            ["articleIds:invalid"]
        );
    }
    site.admin.reorder(&[format!("{b}:ja"), a.clone()]).unwrap();
    assert_eq!(site.admin.pins(), [b, a]);
}

#[test]
fn lists_are_private_and_their_ids_differ_by_account_and_locale() {
    let site = Site::new();
    let (id, other) = (site.admin.live("A"), site.account("READER"));
    site.admin.pin(&id).unwrap();
    assert_eq!((other.pins(), other.unpin(&id).code()), (vec![], "NOT_FOUND".into()));
    let has_pinned = [&site.anyone, &other, &site.admin]
        .map(|client| client.read(&id, "viewerHasPinned")["viewerHasPinned"].clone());
    assert_eq!(has_pinned, [NULL, json!(false), json!(true)]);
    assert_eq!(site.anyone.with("x-user-id", &site.admin.id).run("{ pins { count } }").code(), "UNAUTHENTICATED");
    let list_id = |client: &Client, locale| client.query("pins", json!({ "locale": locale }), "id").unwrap();
    assert_ne!(list_id(&site.admin, "en"), list_id(&site.admin, "fr"));
    assert_ne!(list_id(&site.admin, "en"), list_id(&other, "en"));
}

#[test]
fn the_limit_holds_under_a_race() {
    let site = Site::new();
    let ids: Vec<_> = (0..20).map(|_| site.admin.live("Pin")).collect();
    let race = together(&ids, |id| site.admin.pin(id));
    assert_eq!((tally(&race, "ok"), tally(&race, INVALID)), (10, 10));
    let refused = race.iter().find(|answer| answer.is_err()).unwrap();
    assert_eq!(refused.fields(), ["articleId:limit"]);
    assert_eq!(refused.as_ref().unwrap_err()["extensions"]["max"], 10);
    assert_eq!(site.admin.pin(&site.admin.pins()[0]).unwrap()["created"], false);
}
