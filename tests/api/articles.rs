use crate::support::*;

#[test]
fn bad_input_names_every_field_and_changes_nothing() {
    let site = Site::new();
    let input = json!({
        "defaultLocale": "EN", "title": " ", "body": "b".repeat(50_001), "slug": "-", "summary": "a\0", "metadata": [1],
    });
    let expected = [
        "defaultLocale:invalid",
        "title:required",
        "body:too_long",
        "slug:invalid",
        "summary:invalid",
        "metadata:invalid",
    ];
    assert_eq!(site.admin.create(input).fields(), expected);
    assert_eq!(
        site.admin.create(json!({ "title": "T", "metadata": { "a": "x".repeat(16_384) } })).fields(),
        ["metadata:too_long"]
    );
    assert_eq!(site.admin.create(json!({ "title": "T", "metadata": { "a": ["\0"] } })).fields(), ["metadata:invalid"]);
    assert_eq!(site.admin.publish_at("0x10", "tomorrow").fields(), ["id:invalid", "at:invalid"]);
    for id in ["abc", "1.5", "-1", "+1", "0", "1:", "1:not a locale", "99999999999999999999"] {
        assert_eq!(site.anyone.query("article", json!({ "id": id }), "id").fields(), ["id:invalid"], "{id}");
    }
    assert_eq!(site.database.count("articles"), 0);
}

#[test]
fn text_is_counted_in_characters_and_returned_as_stored() {
    let site = Site::new();
    let body = format!(" <b>&\r\n{}", "😀".repeat(49_993));
    let article = site.admin.create(json!({ "title": format!(" {} ", "é".repeat(500)), "body": body })).unwrap();
    assert_eq!([&article["title"], &article["body"]], [&"é".repeat(500), &body]);
}

#[test]
fn an_omitted_field_is_kept_and_null_clears_an_optional_one() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Kept", "summary": "Short.", "metadata": { "a": 1 } }));
    let kept = site.admin.update(&id, json!({ "body": "New." })).unwrap();
    assert_eq!([&kept["summary"], &kept["metadata"]], [&json!("Short."), &json!({ "a": 1 })]);
    let cleared = site.admin.update(&id, json!({ "summary": null, "metadata": null })).unwrap();
    assert_eq!([&cleared["summary"], &cleared["metadata"], &cleared["body"]], [&NULL, &NULL, &json!("New.")]);
    assert_eq!(site.admin.update(&id, json!({ "title": null })).fields(), ["title:required"]);
}

#[test]
fn versions_rise_with_real_changes_and_go_on_after_a_deletion() {
    let site = Site::new();
    let id = site.admin.draft("Versions");
    let first = site.admin.upsert(&id, "fr", json!({ "title": "Un", "expectedVersion": 0 })).unwrap();
    site.clock.advance(HOUR);
    assert_eq!(site.admin.upsert(&id, "fr", json!({ "title": "Un" })).unwrap(), first);
    assert_eq!(site.admin.upsert(&id, "fr", json!({ "title": "Deux", "expectedVersion": 0 })).code(), "CONFLICT");
    let race =
        together(0..8, |n| site.admin.upsert(&id, "fr", json!({ "title": format!("Deux {n}"), "expectedVersion": 1 })));
    assert_eq!((tally(&race, "ok"), tally(&race, "CONFLICT")), (1, 7));
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "fr" }), "id").unwrap();
    let again = site.admin.upsert(&id, "fr", json!({ "title": "Trois", "expectedVersion": 0 })).unwrap();
    assert_eq!(again["version"], 3);
    assert_ne!(again["id"], first["id"]);
}

#[test]
fn an_article_always_has_its_default_translation() {
    let site = Site::new();
    let id = site.admin.draft("Default");
    let remove = |locale| site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": locale }), "id");
    assert_eq!((remove("en").fields(), remove("fr").code()), (vec!["locale:not_allowed".into()], "NOT_FOUND".into()));
    assert_eq!(site.admin.update(&id, json!({ "defaultLocale": "fr" })).fields(), ["defaultLocale:invalid"]);
    site.admin.translate(&id, "fr", "Défaut");
    site.admin.update(&id, json!({ "defaultLocale": "fr", "title": "Nouveau" })).unwrap();
    assert_eq!(each(&site.admin.read(&id, "translations { title }")["translations"], "/title"), ["Nouveau", "Default"]);
    remove("en").unwrap();
}

#[test]
fn publishing_keeps_an_earlier_date_and_backdates_to_the_millisecond() {
    let site = Site::new();
    let id = site.admin.draft("Dates");
    let date = "2020-01-02T02:04:05.678Z";
    assert_eq!(site.admin.publish_at(&id, "2020-01-02T03:04:05.678999+01:00").unwrap()["publishedAt"], date);
    assert_eq!(site.admin.unpublish(&id).unwrap()["publishedAt"], date);
    assert_eq!(site.admin.publish(&id).unwrap()["publishedAt"], date);
    assert_eq!(site.admin.publish_at(&id, &after(HOUR)).unwrap()["status"], "SCHEDULED");
    assert_eq!(site.anyone.article(&id), NULL);
    assert_eq!(site.admin.unpublish(&id).unwrap()["publishedAt"], NULL);
}

#[test]
fn a_scheduled_article_goes_live_on_time_or_before_a_restarted_server_answers() {
    let site = Site::new();
    site.admin.publish_at(&site.admin.draft("Soon"), &after(HOUR)).unwrap();
    site.admin.publish_at(&site.admin.draft("Later"), &after(HOUR * 3)).unwrap();
    assert_eq!(site.anyone.whereabouts("soon"), "null");
    site.clock.advance(HOUR * 2);
    eventually(|| site.anyone.whereabouts("soon"), "CURRENT soon");
    assert_eq!(site.anyone.whereabouts("later"), "null");
    let site = site.restart(&[], |clock| clock.advance(HOUR * 2));
    assert_eq!(site.anyone.whereabouts("later"), "CURRENT later");
}

#[test]
fn only_owners_and_editors_see_drafts_and_write() {
    let site = Site::new();
    let [owner, other, editor, reader] = ["AUTHOR", "AUTHOR", "EDITOR", "READER"].map(|role| site.account(role));
    assert_eq!(
        [&site.anyone, &reader].map(|c| c.create(json!({ "title": "No" })).code()),
        ["UNAUTHENTICATED", "FORBIDDEN"]
    );
    let id = owner.draft("Mine");
    let clients = [&site.anyone, &reader, &other, &owner.key("READER"), &owner, &editor];
    assert_eq!(clients.map(|client| client.article(&id) != NULL), [false, false, false, false, true, true]);
    assert_eq!(
        clients.map(|client| client.titles(json!({ "filter": { "status": ["DRAFT"] } })).len()),
        [0, 0, 0, 0, 1, 1]
    );
    assert_eq!(other.publish(&id), other.publish("999"));
    owner.publish(&id).unwrap();
    assert_eq!(
        [&reader, &other, &editor].map(|c| c.update(&id, json!({ "body": "x" })).code()),
        ["FORBIDDEN", "FORBIDDEN", "ok"]
    );
    assert_eq!(owner.update(&id, json!({ "authorId": other.id })).code(), "FORBIDDEN");
    editor.update(&id, json!({ "authorId": other.id })).unwrap();
    assert_eq!([&owner, &other].map(|client| client.delete(&id, None).code()), ["FORBIDDEN", "ok"]);
    assert_eq!(
        clients.map(|client| client.titles(json!({ "filter": { "status": ["DELETED"] } })).len()),
        [0, 0, 1, 0, 0, 1]
    );
    assert_eq!(owner.restore(&id).code(), "NOT_FOUND");
}

#[test]
fn the_hourly_limit_is_exact_under_a_race_and_a_failed_write_spends_none() {
    let site = Site::with(&["--articles-per-hour=3"]);
    site.admin.draft("Taken");
    assert_eq!(site.admin.create(json!({ "title": "T", "slug": "taken" })).code(), "CONFLICT");
    let race = together(0..10, |_| site.admin.create(json!({ "title": "Spam" })));
    assert_eq!((tally(&race, "ok"), tally(&race, "RATE_LIMITED")), (2, 8));
    site.clock.advance(HOUR / 2);
    let retry_after =
        site.admin.create(json!({ "title": "T" })).unwrap_err()["extensions"]["retryAfter"].as_u64().unwrap();
    assert!((1..=1800).contains(&retry_after), "{retry_after}");
    site.clock.advance(HOUR / 2);
    site.admin.draft("Again");
}

#[test]
fn a_mutation_sees_what_the_one_before_it_wrote_and_a_failed_one_stops_the_rest() {
    let site = Site::new();
    let id = site.admin.live("A");
    let rename =
        |title| format!(r#"updateArticle(id: {id}, input: {{title: "{title}"}}) {{ slugHistory {{ oldSlug }} }}"#);
    let data = &site
        .admin
        .post(json!({ "query": format!("mutation {{ b: {} c: {} }}", rename("B"), rename("C")) }))
        .json()["data"];
    assert_eq!(each(&data["c"]["slugHistory"], "/oldSlug"), ["b", "a"]);
    assert_eq!(site.admin.run(&format!("mutation {{ bad: {} d: {} }}", rename(""), rename("D"))).code(), INVALID);
    assert_eq!(site.anyone.article(&id)["title"], "C");
}

#[test]
fn an_update_goes_to_the_translation_that_its_id_names() {
    let site = Site::new();
    let id = site.admin.live("Hello");
    site.admin.translate(&id, "ja", "今日は");
    assert_eq!(site.admin.update("1:ja", json!({ "title": "挨拶", "tags": ["a"] })).unwrap()["id"], "1:ja");
    let texts = json!([{ "title": "Hello", "slug": "hello" }, { "title": "挨拶", "slug": "挨拶" }]);
    assert_eq!(site.anyone.read(&id, "translations { title slug }")["translations"], texts);
    assert_eq!(site.admin.update("1:de", json!({ "title": "Hallo" })).code(), "NOT_FOUND");
}

#[test]
fn a_reader_is_nobodys_author() {
    let site = Site::new();
    let (reader, id) = (site.account("READER"), site.admin.live("Signed"));
    assert_eq!(site.admin.update(&id, json!({ "authorId": reader.id })).fields(), ["authorId:invalid"]);
}
