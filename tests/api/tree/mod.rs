//! Nested slugs, branches that move, and the order of siblings.

mod console;
mod home;
mod properties;
mod transfer;

use crate::support::*;

fn children(client: &Client, id: &str) -> String {
    let all = client.read(id, "children { title position }")["children"].take();
    let all = all.as_array().unwrap().iter().map(|one| format!("{}{}", text(&one["title"]), one["position"]));
    Vec::from_iter(all).join(" ")
}

#[test]
fn a_childs_slug_follows_its_parent_in_each_language() {
    let Site { admin, anyone, .. } = &Site::new();
    let [guides, reference] = ["Guides", "Reference"].map(|title| admin.page(title, None));
    let [icons, other] = [&guides, &reference].map(|parent| admin.page("Icons", Some(parent)));
    assert_eq!([admin.slug(&icons), admin.slug(&other)], ["guides/icons", "reference/icons"]);
    assert_eq!(admin.translate(&icons, "fr", "Icônes"), "guides/icones");
    admin.translate(&guides, "fr", "Manuels");
    let asked = json!({ "id": icons, "locale": "fr" });
    assert_eq!(
        anyone.query("article", asked, "slug segment parent { title } ancestors { title }").unwrap(),
        json!({ "slug": "manuels/icones", "segment": "icones", "parent": { "title": "Manuels" }, "ancestors": [{ "title": "Manuels" }] })
    );
    assert_eq!(anyone.resolve("/fr/guides/icones/"), "MOVED /fr/manuels/icones");
    assert_eq!(anyone.get("/articles/by-slug/guides/icons").json()["title"], "Icons");
    admin.mutate("deleteTranslation", json!({ "articleId": guides, "locale": "fr" }), "id").unwrap();
    assert_eq!(anyone.resolve("/fr/manuels/icones"), "MOVED /fr/guides/icones");

    let is_listed = || anyone.get("/sitemap.xml").body.contains("<loc>https://www.example.com/en/guides/icons</loc>");
    assert!(is_listed());
    admin.update(&icons, json!({ "noindex": true })).unwrap();
    assert!(!is_listed());
}

#[test]
fn a_folder_replaces_the_parents_prefix_and_a_slug_can_be_sent_back() {
    let Site { admin, anyone, .. } = &Site::new();
    let id = admin.live_with(json!({ "title": "Lamps", "folder": "/2019/05/", "parentId": admin.page("Shop", None) }));
    for (input, slug) in [
        (json!({ "title": "Oil lamps" }), "2019/05/oil-lamps"),
        (json!({ "title": "Wicks", "slug": "2019/05/lamps" }), "2019/05/lamps"),
        (json!({ "slug": "AC/DC" }), "2019/05/ac-dc"),
        (json!({ "folder": "" }), "ac-dc"),
        (json!({ "folder": null }), "shop/ac-dc"),
    ] {
        assert_eq!(admin.update(&id, input).unwrap()["slug"], slug);
    }
    assert_eq!(anyone.whereabouts("2019/05/oil-lamps"), "MOVED shop/ac-dc");
    admin.tombstone("2019/05/oil-lamps").unwrap();
    assert_eq!(anyone.resolve("/en/2019/05/oil-lamps"), "GONE");
    for folder in ["a/../b", "a//b", "a?b", &"x/".repeat(12), &format!("{0}/{0}", "x".repeat(199))] {
        assert!(admin.update(&id, json!({ "folder": folder })).fields()[0].starts_with("folder:"), "{folder}");
    }
}

#[test]
fn a_staged_text_gets_its_prefix_when_it_goes_live() {
    let Site { admin, .. } = &Site::new();
    let top = admin.page("Top", None);
    let (id, input) = (admin.page("Low", Some(&top)), json!({ "title": "Low", "body": "", "slug": "own" }));
    admin.mutate("stageTranslation", json!({ "articleId": id, "locale": "en", "input": input }), "folder").unwrap();
    admin.rename(&top, "Summit");
    let applied = admin.mutate("applyStagedTranslation", json!({ "articleId": id, "locale": "en" }), "slug");
    assert_eq!(applied.unwrap()["slug"], "summit/own");
}

#[test]
fn a_move_tells_of_each_public_descendant_and_short_links_follow() {
    let Site { admin, anyone, .. } = &Site::new();
    let top = admin.page("Top", None);
    let low = admin.page("Low", Some(&admin.page("Middle", Some(&top))));
    admin.draft_page("Hidden", Some(&low));
    admin.create_link(json!({ "articleId": low, "code": "deep" })).unwrap();
    assert_eq!(anyone.visit("deep"), "https://www.example.com/en/top/middle/low");
    let end = anyone.run("{ changes { pageInfo { endCursor } } }").unwrap()["pageInfo"]["endCursor"].take();
    admin.rename(&top, "Summit");
    let mut changed =
        each(&anyone.query("changes", json!({ "after": end }), "nodes { articleId }").unwrap()["nodes"], "/articleId");
    changed.sort();
    assert_eq!(changed, ["1", "2", "3"]);
    assert_eq!(anyone.visit("deep"), "https://www.example.com/en/summit/middle/low");
    assert_eq!(admin.move_under(&top, Some(&low)).fields(), ["parentId:invalid"]);
    admin.move_under(&low, None).unwrap();
    let moved = admin.run("{ events(first: 1, filter: {articleId: 3}) { nodes { type details } } }").unwrap();
    assert_eq!(moved["nodes"][0]["type"], "article.moved");
    assert_eq!(admin.slug("4"), "low/hidden");
}

#[test]
fn a_derived_segment_gives_way_and_a_custom_one_stops_the_whole_change() {
    let Site { admin, .. } = &Site::new();
    let top = admin.page("Top", None);
    let (derived, custom) = (admin.page("One", Some(&top)), admin.page("Two", Some(&top)));
    admin.update(&custom, json!({ "slug": "two" })).unwrap();
    admin.live_with(json!({ "title": "One", "folder": "new" }));
    admin.live_with(json!({ "title": "Two", "folder": "taken" }));
    let refused = admin.update(&top, json!({ "title": "Taken" }));
    assert!(refused.code() == "CONFLICT" && refused.message().contains("taken/two"), "{refused:?}");
    assert_eq!([admin.slug(&top), admin.slug(&derived)], ["top", "top/one"]);
    admin.rename(&top, "New");
    assert_eq!([admin.slug(&derived), admin.slug(&custom)], ["new/one-2", "new/two"]);
}

#[test]
fn siblings_keep_their_order_without_gaps_for_an_editor() {
    let Site { admin, anyone, .. } = &Site::new();
    let top = admin.page("Top", None);
    let [a, b, c] = ["A", "B", "C"].map(|title| admin.page(title, Some(&top)));
    let place =
        |id: &str, position: i32| admin.mutate("moveArticle", json!({ "id": id, "position": position }), "position");
    // Each move halves the room after the first sibling, until the others have to be spread out.
    for id in [&c, &b].repeat(15) {
        assert_eq!(place(id, 2).unwrap()["position"], 2);
    }
    assert_eq!((place(&a, 99).unwrap()["position"].take(), place(&a, 0).code()), (3.into(), INVALID.into()));
    place(&admin.draft_page("H", Some(&top)), 2).unwrap();
    assert_eq!([children(admin, &top), children(anyone, &top)], ["B1 H2 C3 A4", "B1 C3 A4"]);
    admin.page("Deep", Some(&a));
    assert_eq!(admin.delete(&a, None).code(), "CONFLICT");
    admin.delete(&b, None).unwrap();
    assert_eq!(children(admin, &top), "H1 C2 A3");

    let listed = |filter: &str, after: &Value| {
        let page = "nodes { title } pageInfo { endCursor }";
        anyone
            .run(&format!(
                "{{ articles(filter: {{{filter}}}, orderBy: POSITION, first: 2, after: {after}) {{ {page} }} }}"
            ))
            .unwrap()
    };
    for (filter, titles) in
        [("parentId: 1", "C A"), ("topLevel: true", "Top"), ("under: 1", "Deep C A"), ("ids: [4, 5]", "C")]
    {
        let first = listed(filter, &NULL);
        let pages =
            [&first, &listed(filter, &first["pageInfo"]["endCursor"])].map(|page| each(&page["nodes"], "/title"));
        assert_eq!(pages.concat().join(" "), titles, "{filter}");
    }
}

#[test]
fn a_restored_article_goes_to_the_top_where_its_parent_is_deleted() {
    let Site { admin, anyone, .. } = &Site::new();
    let top = admin.page("Top", None);
    let low = admin.page("Low", Some(&top));
    admin.delete(&low, None).and(admin.delete(&top, None)).and(admin.restore(&low)).and(admin.publish(&low)).unwrap();
    assert_eq!(anyone.resolve("/en/top/low"), "MOVED /en/low");
    assert_eq!(admin.move_under(&low, Some(&top)).code(), "NOT_FOUND");
}

#[test]
fn no_working_title_shows_through_a_child() {
    let site = Site::new();
    let Site { admin, anyone, .. } = &site;
    let (secret, top) = (admin.draft_page("Secret", None), admin.page("Shop", None));
    let child = admin.page("Hours", Some(&top));
    assert_eq!(admin.publish(&admin.draft_page("Early", Some(&secret))).code(), INVALID);
    assert_eq!(admin.move_under(&child, Some(&secret)).code(), INVALID);
    admin.unpublish(&top).unwrap();
    admin.rename(&top, "Takeover");
    admin.rename(&child, "Times");
    assert_eq!(admin.translate(&child, "fr", "Heures"), "shop/heures");
    assert_eq!(
        anyone.read(&child, "slug parent { title } ancestors { title }"),
        json!({ "slug": "shop/times", "parent": null, "ancestors": [] })
    );
    let junior = site.account_with("EDITOR", json!({ "mayPublish": false }));
    assert_eq!([&child, &top].map(|id| junior.move_under(id, None).code()), ["FORBIDDEN"; 2]);
    assert_eq!(site.account("AUTHOR").create(json!({ "title": "Mine", "parentId": secret })).code(), "NOT_FOUND");
    admin.publish(&top).unwrap();
    assert_eq!(anyone.whereabouts("shop/hours"), "MOVED takeover/times");
}

#[test]
fn a_scheduled_child_waits_for_a_parent_that_was_never_public() {
    let site = Site::new();
    let Site { admin, anyone, .. } = &site;
    let top = admin.draft_page("Top", None);
    let (low, marker) = (admin.draft_page("Low", Some(&top)), admin.draft("Marker"));
    admin.publish_at(&top, &after(HOUR * 2)).unwrap();
    assert_eq!(admin.publish_at(&low, &after(HOUR)).code(), INVALID);
    admin
        .publish_at(&low, &after(HOUR * 3))
        .and(admin.publish_at(&marker, &after(HOUR * 4)))
        .and(admin.unpublish(&top))
        .unwrap();
    site.clock.advance(HOUR * 5);
    eventually(|| anyone.resolve("/en/marker"), "CURRENT /en/marker");
    assert_eq!(anyone.article(&low), NULL);
    admin.publish(&top).unwrap();
    eventually(|| anyone.resolve("/en/top/low"), "CURRENT /en/top/low");
}

#[test]
fn two_people_cannot_make_a_loop_at_once() {
    let Site { admin, .. } = &Site::new();
    let [a, b] = ["A", "B"].map(|title| admin.page(title, None));
    let answers = together([(&a, &b), (&b, &a)], |(id, parent)| admin.move_under(id, Some(parent)));
    assert_eq!([tally(&answers, "ok"), tally(&answers, INVALID)], [1, 1]);
}

#[test]
fn an_address_has_one_owner_across_templates() {
    let site = Site::with(&[
        "--article-url=https://www.example.com/posts/{slug}",
        "--page-url=https://www.example.com/{slug}",
    ]);
    site.admin.live("Tea");
    let twin = site.admin.page("Tea", Some(&site.admin.page("Posts", None)));
    assert_eq!(site.admin.slug(&twin), "posts/tea-2");
    assert_eq!(site.admin.update(&twin, json!({ "slug": "tea" })).code(), "CONFLICT");
}

#[test]
fn ancestors_and_children_take_the_same_statements_at_any_depth_and_page_size() {
    let site = Site::with(&["--cache-mb=0"]);
    let mut ids = vec![site.admin.page("Top", None)];
    for level in 0..10 {
        ids.push(site.admin.page(&format!("Level {level}"), Some(&ids[level])));
    }
    let statements = |ids: &[String]| {
        let selection = "nodes { ancestors { title } children { title } position }";
        site.statements(|| drop(site.anyone.query("articles", json!({ "filter": { "ids": ids } }), selection).unwrap()))
    };
    eventually(|| statements(&ids[1..]) == statements(&ids[1..2]), true);
}
