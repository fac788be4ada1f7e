use crate::support::*;

fn stage(client: &Client, id: &str, locale: &str, mut input: Value) -> Answer {
    input.as_object_mut().unwrap().entry("body").or_insert("Staged.".into());
    let selection = "title slug summary html metadata baseVersion editor { name }";
    client.mutate("stageTranslation", json!({ "articleId": id, "locale": locale, "input": input }), selection)
}

fn apply(client: &Client, id: &str, locale: &str, expected: Option<i32>) -> Answer {
    let arguments = json!({ "articleId": id, "locale": locale, "expectedVersion": expected });
    client.mutate("applyStagedTranslation", arguments, "title slug summary version")
}

#[test]
fn staged_text_builds_on_the_earlier_one_and_changes_nothing_until_applied() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Live", "summary": "Live summary.", "metadata": { "a": 1 } }));
    let before = site.anyone.article(&id);
    assert_eq!(
        stage(&site.admin, &id, "en", json!({ "title": "First", "slug": "My Own" })).unwrap()["summary"],
        "Live summary."
    );
    stage(&site.admin, &id, "en", json!({ "title": "Second", "summary": "Staged summary." })).unwrap();
    let staged = stage(&site.admin, &id, "en", json!({ "title": "Third" })).unwrap();
    let expected = json!({
        "title": "Third", "slug": "my-own", "summary": "Staged summary.", "html": "<p>Staged.</p>\n", "metadata": { "a": 1 },
        "baseVersion": 1, "editor": { "name": "Admin" },
    });
    assert_eq!(staged, expected);
    assert_eq!((site.anyone.article(&id), site.admin.whereabouts("my-own")), (before, "null".into()));
    assert_eq!(apply(&site.admin, &id, "en", None).unwrap()["version"], 2);
    assert_eq!(site.anyone.whereabouts("live"), "MOVED my-own");
    assert_eq!(apply(&site.admin, &id, "en", None).code(), "NOT_FOUND");
}

#[test]
fn applying_never_overwrites_a_newer_edit_unless_it_is_named() {
    let site = Site::new();
    let id = site.admin.live("Base");
    for locale in ["en", "fr"] {
        stage(&site.admin, &id, locale, json!({ "title": "Slow" })).unwrap();
        site.admin.translate(&id, locale, "Urgent");
        stage(&site.admin, &id, locale, json!({ "title": "Slower" })).unwrap();
        assert_eq!(apply(&site.admin, &id, locale, None).code(), "CONFLICT");
    }
    assert_eq!(apply(&site.admin, &id, "en", Some(2)).unwrap()["title"], "Slower");
    let left = site.admin.mutate(
        "discardStagedTranslation",
        json!({ "articleId": id, "locale": "fr" }),
        "stagedTranslations { title }",
    );
    assert_eq!(left.unwrap()["stagedTranslations"], json!([]));
}

#[test]
fn a_preview_token_shows_one_article_for_a_day_while_its_issuer_may_edit() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let id = author.draft("Draft");
    stage(&author, &id, "pt-BR", json!({ "title": "Rascunho" })).unwrap();
    let issue = |client: &Client| {
        text(&client.mutate("createPreviewToken", json!({ "articleId": id }), "token").unwrap()["token"])
    };
    let show = |token: &str, locale| {
        site.anyone.query("preview", json!({ "token": token, "locale": locale }), "staged slug").unwrap()
    };
    let (own, admins) = (issue(&author), issue(&site.admin));
    assert_eq!(
        [show(&own, "pt"), show(&own, "de")],
        [json!({ "staged": true, "slug": "rascunho" }), json!({ "staged": false, "slug": "draft" })]
    );
    assert_eq!(site.anyone.with_token(&own).run("{ viewer { id } }").code(), "UNAUTHENTICATED");
    assert_eq!(show(&author.headers[0].1["Bearer ".len()..], "en"), NULL);
    let by_get = site.anyone.get_graphql(&[("query", &format!("{{ preview(token: {own:?}) {{ title }} }}"))]);
    assert_eq!(by_get.header("cache-control"), "private, no-store");
    site.admin.update(&id, json!({ "authorId": site.admin.id })).unwrap();
    assert_eq!([show(&own, "pt") == NULL, show(&admins, "pt") == NULL], [true, false]);
    site.clock.advance(HOUR * 24);
    assert_eq!(show(&admins, "pt"), NULL);
}

#[test]
fn every_version_is_kept_with_its_editor_and_can_be_restored() {
    let site = Site::new();
    let author = site.account("AUTHOR");
    let id = author.live_with(json!({ "title": "One", "body": "First." }));
    site.admin.update(&id, json!({ "title": "Two", "body": "Second.", "summary": "Added." })).unwrap();
    let restore = |version| {
        author.mutate(
            "restoreRevision",
            json!({ "articleId": id, "locale": "en", "version": version }),
            "version slug summary",
        )
    };
    assert_eq!(restore(1).unwrap(), json!({ "version": 3, "slug": "one", "summary": null }));
    assert_eq!(restore(9).code(), "NOT_FOUND");
    let read = |client: &Client, arguments: &str| {
        let selection = format!(
            "translations {{ revisions({arguments}) {{ nodes {{ body editor {{ name }} }} pageInfo {{ endCursor }} }} }}"
        );
        client.read(&id, &selection)["translations"][0]["revisions"].clone()
    };
    let first = read(&author, "first: 2");
    assert_eq!(each(&first["nodes"], "/editor/name"), ["AUTHOR", "Admin"]);
    assert_eq!(
        each(&read(&author, &format!("after: {}", first["pageInfo"]["endCursor"]))["nodes"], "/body"),
        ["First."]
    );
    assert_eq!([&site.anyone, &site.account("AUTHOR")].map(|client| read(client, "first: 2")), [NULL, NULL]);
}

#[test]
fn a_translation_is_outdated_by_the_default_text_until_it_is_saved_again() {
    let site = Site::new();
    let id = site.admin.live("Source");
    site.admin.translate(&id, "de", "Quelle");
    let outdated = || site.anyone.titles(json!({ "filter": { "outdatedLocale": "de" } })).len();
    site.admin.update(&id, json!({ "slug": "other", "metadata": { "a": 1 }, "tags": ["a"] })).unwrap();
    assert_eq!(outdated(), 0);
    site.admin.update(&id, json!({ "summary": "New." })).unwrap();
    assert_eq!(outdated(), 1);
    assert_eq!(site.admin.upsert(&id, "de", json!({ "title": "Quelle" })).unwrap()["version"], 1);
    assert_eq!(outdated(), 0);
    site.admin.rename(&id, "Again");
    site.admin.update(&id, json!({ "defaultLocale": "de" })).unwrap();
    assert_eq!(
        site.anyone.read(&id, "translations { outdated }")["translations"],
        json!([{ "outdated": false }, { "outdated": false }])
    );
}

#[test]
fn tags_merge_by_case_and_count_published_articles() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "One", "tags": ["C++", " Straße ", "c++", "C#", "STRASSE"] }));
    assert_eq!(each(&site.anyone.read(&id, "tags { name }")["tags"], "/name"), ["C++", "Straße", "C#"]);
    site.admin.translate(&site.admin.live_with(json!({ "title": "Two", "tags": ["c#"] })), "fr", "Deux");
    let counts = |locale: Option<&str>| site.anyone.query("tags", json!({ "locale": locale }), "name count").unwrap();
    assert_eq!(counts(None)[0], json!({ "name": "C#", "count": 2 }));
    assert_eq!(counts(Some("FR")), json!([{ "name": "c#", "count": 1 }]));
    assert_eq!(["C#", "c", "\0"].map(|tag| site.anyone.titles(json!({ "filter": { "tag": tag } })).len()), [2, 0, 0]);
    let many: Vec<_> = (0..21).map(|number| number.to_string()).collect();
    for (tags, problem) in
        [(json!(many), "tags:limit"), (json!([" "]), "tags:required"), (json!(["x".repeat(51)]), "tags:too_long")]
    {
        assert_eq!(site.admin.update(&id, json!({ "tags": tags })).fields(), [problem]);
    }
    site.admin.update(&id, json!({ "tags": null })).unwrap();
    assert_eq!(each(&counts(None), "/name"), ["c#"]);
}
