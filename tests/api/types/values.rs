use super::*;
use crate::teams::stage;

const PICTURE: &[u8] = include_bytes!("../media/pictures/palette.png");

#[test]
fn every_scalar_is_served_as_it_was_given_and_every_bad_one_is_named() {
    let site = Site::new();
    let scalars =
        "s: String, m: Markdown, c: ID, i: Int, f: Float, b: Boolean, d: Date, t: DateTime, u: Url, e: E, l: [Int]";
    site.admin.set_model(&format!("type All @post {{ {scalars} }} enum E {{ A }}")).unwrap();
    let mut good = json!({ "s": "<a>", "m": "*a*", "c": "7", "i": -3, "f": 0.5, "b": false, "d": "2030-01-31",
        "t": "2030-01-31T09:00:00.000Z", "u": "tel:+351", "e": "A", "l": [1, 2] });
    let id = site.admin.typed("All", "All", good.clone());
    assert_eq!(site.anyone.values(&id), good);
    good["m"] = json!({ "html": "<p><em>a</em></p>\n" });
    assert_eq!(site.anyone.read(&id, "fields { ... on AllFields { s m { html } c i f b d t u e l } }")["fields"], good);
    let bad = json!({ "s": "a\nb", "m": 1, "c": true, "i": 2.5, "f": "1", "b": 0, "d": "2030-1-31", "t": "2030-01-31",
        "u": "//example.com", "e": "B", "l": 1 });
    let names = Vec::from_iter(bad.as_object().unwrap().keys().map(|name| format!("values.{name}:invalid")));
    assert_eq!(site.admin.set_values(&id, bad).fields(), names);
    for url in ["javascript:x()", "/\\example.com", "/\t/example.com", "https:example.com", "a/b"] {
        assert_eq!(site.admin.set_values(&id, json!({ "u": url })).fields(), ["values.u:invalid"], "{url}");
    }
    let past = [json!({ "l": vec![1; 501] }), json!({ "m": "a".repeat(270_000) }), json!({ "x": 1 })];
    assert_eq!(
        past.map(|values| site.admin.set_values(&id, values).fields().join("")),
        ["values.l:limit", "values:too_long", "values.x:not_allowed"]
    );
}

#[test]
fn shared_values_follow_the_default_locale_and_only_translated_ones_outdate() {
    let Site { admin, anyone, .. } = &shop();
    let id = admin.recipe("Cake", json!({ "level": "EASY", "ingredients": [{ "name": "eggs" }] }));
    admin.translate(&id, "es", "Pastel");
    admin.upsert(&id, "fr", json!({ "title": "Gâteau", "values": { "ingredients": [{ "name": "œufs" }] } })).unwrap();
    assert_eq!(
        admin.upsert(&id, "es", json!({ "title": "Pastel", "values": { "minutes": 1 } })).fields(),
        ["values.minutes:not_allowed"]
    );
    let outdated = || admin.read(&id, "translations { outdated }").to_string().matches("true").count();
    admin.set_values(&id, json!({ "minutes": 20 })).unwrap();
    stage(admin, &id, "es", json!({ "title": "Tarta" })).unwrap();
    admin.update(&id, json!({ "defaultLocale": "es" })).unwrap();
    admin.mutate("applyStagedTranslation", json!({ "articleId": id, "locale": "es" }), "id").unwrap();
    let served = |locale| anyone.recipe_fields(&id, locale, "minutes ingredients { name }");
    let with = |name| json!({ "minutes": 20, "ingredients": [{ "name": name }] });
    assert_eq!(["en", "es", "fr"].map(served), ["eggs", "eggs", "œufs"].map(with));
    assert_eq!(
        admin.read(&id, r#"translation(locale: "en") { values }"#)["translation"]["values"],
        json!({ "ingredients": [{ "name": "eggs" }] })
    );
    admin.mutate("restoreRevision", json!({ "articleId": id, "locale": "es", "version": 1 }), "id").unwrap();
    assert_eq!(admin.values(&id), json!({ "minutes": 20, "level": "EASY" }));
    for locale in ["en", "fr"] {
        admin.translate(&id, locale, locale);
    }
    admin.set_values(&id, json!({ "minutes": 30 })).unwrap();
    assert_eq!(outdated(), 0);
    admin.set_values(&id, json!({ "ingredients": [] })).unwrap();
    assert_eq!(outdated(), 2);
}

#[test]
fn a_required_value_may_be_lacking_only_while_no_reader_sees_it() {
    let Site { admin, .. } = &shop();
    let draft = text(
        &admin.create(json!({ "type": "Recipe", "title": "A", "values": { "ingredients": [{}] } })).unwrap()["id"],
    );
    for refused in [admin.publish(&draft), admin.publish_at(&draft, &after(HOUR))] {
        assert_eq!(refused.fields(), ["values.minutes:required", "values.ingredients.0.name:required"]);
    }
    let live = admin.recipe("B", json!({}));
    stage(admin, &live, "en", json!({ "title": "B", "values": { "minutes": null } })).unwrap();
    let of = json!({ "articleId": live, "locale": "en" });
    let later = json!({ "articleId": live, "locale": "en", "at": after(HOUR) });
    for refused in [
        admin.set_values(&live, json!({ "minutes": null })),
        admin.mutate("applyStagedTranslation", of, "id"),
        admin.mutate("scheduleStagedTranslation", later, "version"),
        admin.update(&admin.live("C"), json!({ "type": "Recipe" })),
    ] {
        assert_eq!(refused.fields(), ["values.minutes:required"]);
    }
    admin.set_model(&MODEL.replace("level: Level", "level: Level!")).unwrap();
    assert_eq!(admin.update(&live, json!({ "tags": ["a"] })).unwrap()["status"], "PUBLISHED");
    admin.translate(&live, "es", "B");
}

#[test]
fn a_reference_is_to_what_its_writer_can_see_and_stays_when_that_is_hidden() {
    let site = shop();
    let (admin, author) = (&site.admin, &site.account("AUTHOR"));
    let [tea, milk, heir] = ["Tea", "Milk", "Chai"].map(|title| admin.recipe(title, json!({})));
    let (cake, post) = (author.recipe("Cake", json!({ "goesWith": [tea, milk] })), admin.live("Post"));
    admin.unpublish(&milk).and(admin.delete(&tea, Some(&heir))).unwrap();
    author.set_values(&cake, json!({ "goesWith": [milk, tea] })).unwrap();
    assert_eq!(
        site.anyone.recipe_fields(&cake, "en", "goesWith { title }"),
        json!({ "goesWith": [{ "title": "Chai" }] })
    );
    assert_eq!(each(&site.anyone.read(&heir, "linkedFrom { title }")["linkedFrom"], "/title"), ["Cake"]);
    assert_eq!(
        site.anyone.titles(json!({ "filter": { "type": "Recipe", "where": [{ "field": "goesWith", "eq": heir }] } })),
        ["Cake"]
    );
    let refused = author
        .create(json!({ "type": "Recipe", "title": "Pie", "values": { "goesWith": [milk, post, 99], "photo": 1 } }));
    assert_eq!(
        refused.fields(),
        ["goesWith.0", "goesWith.1", "goesWith.2", "photo"].map(|path| format!("values.{path}:invalid"))
    );
}

#[test]
fn data_has_no_address_and_no_place() {
    let Site { admin, anyone, .. } = &shop();
    let (page, store) = (admin.page("Lisbon", None), admin.typed("Store", "Lisbon", json!({ "city": "Lisbon" })));
    admin.update(&store, json!({ "tags": ["shop"], "title": "Lisboa" })).unwrap();
    assert_eq!(anyone.whereabouts("_store/lisbon"), "MOVED _store/lisboa");
    assert_eq!(anyone.get("/articles/by-slug/_store/lisboa").json()["values"], json!({ "city": "Lisbon" }));
    assert_eq!([anyone.resolve("/en/_store/lisboa"), anyone.resolve("/en/_store/lisbon")], ["null", "null"]);
    assert_eq!((anyone.titles(json!({})), anyone.hits("lisboa")), (vec!["Lisbon".into()], json!(0)));
    assert_eq!(anyone.titles(json!({ "filter": { "type": "Store" }, "locale": "en", "strict": true })), ["Lisboa"]);
    assert_eq!(
        [anyone.run("{ tags { name } }").unwrap(), anyone.run("{ redirects { nodes { from } } }").unwrap()],
        [json!([]), json!({ "nodes": [] })]
    );
    for refused in [
        admin.move_under(&store, Some(&page)),
        admin.move_under(&page, Some(&store)),
        admin.update(&store, json!({ "folder": "a" })),
        admin.update(&page, json!({ "type": "Store" })),
        admin.set_home(Some(&store)),
        admin.redirect("/old", &store),
        admin.create_link(json!({ "articleId": store })),
        admin.delete(&store, Some(&page)),
        admin.delete(&page, Some(&store)),
        admin.run(r#"mutation { createArticle(input: {kind: DATA, title: "A", body: "A"}) { id } }"#),
    ] {
        assert_eq!(refused.code(), INVALID, "{refused:?}");
    }
    assert_eq!(admin.update(&admin.draft("Faro"), json!({ "type": "Store" })).unwrap()["slug"], "_store/faro");
}

#[test]
fn a_single_type_has_one_article_whoever_comes_first() {
    let Site { admin, .. } = &shop();
    let answers = together(0..4, |_| admin.create(json!({ "type": "Navigation", "title": "Menu" })));
    assert_eq!((tally(&answers, "ok"), tally(&answers, "CONFLICT")), (1, 3));
    admin.delete("1", None).and(admin.create(json!({ "type": "Navigation", "title": "Next" }))).unwrap();
    assert_eq!(admin.restore("1").code(), "CONFLICT");
    assert_eq!(admin.query("single", json!({ "type": "Navigation" }), "title").unwrap()["title"], "Next");
}

#[test]
fn statements_grow_neither_with_the_page_nor_with_references() {
    let site = Site::with(&["--cache-mb=0"]);
    site.admin.set_model(&MODEL.replace("photo: Media", "photo: Media, tip: Markdown")).unwrap();
    let tip = format!("![a]({})", text(&site.admin.upload("a.png", PICTURE).json()["url"]));
    let mut ids = Vec::new();
    for number in 0..24 {
        ids.push(site.admin.recipe("Cake", json!({ "goesWith": ids, "photo": 1, "tip": format!("{tip} {number}") })));
    }
    let fields =
        "nodes { fields { ... on RecipeFields { tip { html } photo { alt } goesWith { fields { _type } } } } }";
    let cost = |first: i32| {
        site.statements(|| drop(site.anyone.query("articles", json!({ "first": first }), fields).unwrap()))
    };
    assert_eq!(cost(2), cost(20));
    let deep = format!("{}title{}", "fields { ... on RecipeFields { goesWith { ".repeat(6), " } } }".repeat(6));
    assert_eq!(site.anyone.query("article", json!({ "id": 24 }), &deep).code(), INVALID);
}

#[test]
fn a_cached_server_answers_like_an_uncached_one_across_edits_and_models() {
    let site = shop();
    let (admin, plain) = (&site.admin, Site::on(site.database.clone(), site.clock.clone(), &["--cache-mb=0"]));
    admin.upload("a.png", PICTURE);
    let [tea, heir] = ["Tea", "Chai"].map(|title| admin.recipe(title, json!({})));
    let cake = admin.recipe("Cake", json!({ "goesWith": [tea], "photo": 1, "level": "HARD" }));
    admin.typed("Navigation", "Menu", json!({ "items": [{ "label": "A", "page": tea }] }));
    let questions = [
        r#"{ article(id: 3, locale: "es") { type fields { ... on RecipeFields { level photo { alt } goesWith { title } } } } }"#,
        r#"{ single(type: "Navigation") { fields { ... on NavigationFields { items { page { url } } } } } }"#,
        r#"{ articles(filter: {type: "Recipe"}, sortBy: {field: "level"}) { totalCount nodes { title author { name } } } }"#,
        r#"{ articles(filter: {type: "Navigation"}) { nodes { title } } }"#,
        r#"{ articles(filter: {type: "Recipe"}, orderBy: RECENTLY_UPDATED) { nodes { url tags { name } } } }"#,
        r#"{ articles(filter: {type: "Recipe", where: [{field: "goesWith", eq: 2}]}) { totalCount } }"#,
        r#"{ articles(filter: {type: "Recipe", tag: "hot"}) { totalCount } }"#,
        r#"{ model __type(name: "RecipeFields") { fields { name } } }"#,
    ];
    let steps: [&dyn Fn() -> Answer; 19] = [
        &|| admin.upsert(&cake, "es", json!({ "title": "Pastel" })),
        &|| admin.set_values(&cake, json!({ "level": "EASY" })),
        &|| admin.set_values(&heir, json!({ "level": "EASY" })),
        &|| admin.mutate("describeMedia", json!({ "id": 1, "locale": "es", "alt": "Una tarta" }), "id"),
        &|| admin.update(&tea, json!({ "title": "Green tea" })),
        &|| admin.unpublish(&tea),
        &|| admin.publish(&tea),
        &|| admin.delete(&tea, Some(&heir)),
        &|| admin.update(&heir, json!({ "title": "Spiced tea" })),
        &|| admin.update(&admin.live("Pie"), json!({ "type": "Recipe", "values": { "minutes": 1 } })),
        &|| admin.mutate("renameViewer", json!({ "name": "Another" }), "id"),
        &|| admin.move_under(&cake, Some(&admin.page("Baking", None))),
        &|| admin.update("6", json!({ "title": "Sweets" })),
        &|| admin.update(&cake, json!({ "tags": ["warm"] })),
        &|| admin.mutate("renameTag", json!({ "name": "warm", "to": "hot" }), "name"),
        &|| admin.delete(&heir, None),
        &|| admin.break_model(&MODEL.replace("EASY, ", "")),
        &|| admin.break_model(&MODEL.replace("level: Level", "")),
        &|| admin.set_model(MODEL),
    ];
    for (number, step) in steps.iter().enumerate() {
        step().unwrap();
        eventually(|| plain.anyone.run("{ model }"), admin.run("{ model }"));
        for question in questions {
            assert_eq!(site.anyone.run(question), plain.anyone.run(question), "step {number}: {question}");
        }
    }
}

#[test]
fn values_come_in_the_statement_of_a_look_up_by_slug_and_a_translation_lies_over_them() {
    let site = Site::with(&["--cache-mb=0"]);
    site.admin.set_model("type Note @page { size: Int, text: String }").unwrap();
    let id = site.admin.typed("Note", "Tea", json!({ "size": 3, "text": "Hot" }));
    site.admin.translate(&id, "pt", "Cha");
    let read = |slug| site.anyone.read_by_slug(slug, "fields { ... on NoteFields { size text } }")["fields"].take();
    assert_eq!(["tea", "cha"].map(read), [(); 2].map(|()| json!({ "size": 3, "text": "Hot" })));
    assert_eq!(site.statements(|| drop(read("tea"))), 1);
}
