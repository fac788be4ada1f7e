use crate::support::*;

fn slug_of(client: &Client, locale: &str, title: &str) -> String {
    text(&client.create(json!({ "title": title, "defaultLocale": locale })).unwrap()["slug"])
}

fn add_old(client: &Client, id: &str, slug: &str) -> Answer {
    client.mutate("addOldSlug", json!({ "articleId": id, "slug": slug }), "slugHistory { oldSlug }")
}

#[test]
fn titles_give_the_listed_slugs() {
    let site = Site::new();
    for case in cases(include_str!("cases/slugs.tsv")) {
        assert_eq!(slug_of(&site.admin, case[0], case[1]), case[2], "{case:?}");
    }
    assert_eq!(slug_of(&site.admin, "da", "Blå Sø"), "blaa-soe");
    assert_eq!(slug_of(&site.admin, "en", "Top 1\u{fe0f}\u{20e3}0"), "top-10");
    assert_eq!(slug_of(&site.admin, "ko", "\u{3164}한\u{3164}"), "한");
}

#[test]
fn the_ascii_style_transliterates_every_script_without_splitting_words() {
    let site = Site::with(&["--slug-style=ascii"]);
    assert_eq!(slug_of(&site.admin, "ko", "한국어 제목"), "hangugeo-jemog");
    assert_eq!(slug_of(&site.admin, "zh", "东京 天气"), "dongjing-tianqi");
}

#[test]
fn a_long_slug_is_cut_between_graphemes_and_leaves_room_for_its_suffix() {
    let site = Site::new();
    assert_eq!(slug_of(&site.admin, "hi", &format!("a{}", "कि".repeat(60))), format!("a{}", "कि".repeat(39)));
    assert_eq!(slug_of(&site.admin, "en", &"a".repeat(200)), "a".repeat(80));
    assert_eq!(slug_of(&site.admin, "en", &"a".repeat(200)), format!("{}-2", "a".repeat(78)));
    assert_eq!(slug_of(&site.admin, "en", &format!("{} c", "b".repeat(79))), "b".repeat(79));
}

#[test]
fn collisions_count_to_99_then_turn_random_in_a_fixed_number_of_statements() {
    let site = Site::new();
    let mut slugs = Vec::new();
    let statements: Vec<_> =
        (0..101).map(|_| site.statements(|| slugs.push(slug_of(&site.admin, "en", "Same")))).collect();
    assert_eq!(slugs[1..99], (2..=99).map(|number| format!("same-{number}")).collect::<Vec<_>>());
    assert!(slugs[99] != slugs[100] && slugs[99].len() == "same-".len() + 10, "{slugs:?}");
    assert_eq!(statements[10], statements[100]);
}

#[test]
fn simultaneous_writers_all_get_a_slug_and_only_one_gets_a_given_one() {
    let site = Site::new();
    let mut slugs = together(0..20, |_| slug_of(&site.admin, "en", "Race"));
    slugs.sort();
    slugs.dedup();
    assert_eq!(slugs.len(), 20);
    let given = together(0..10, |_| site.admin.create(json!({ "title": "Any", "slug": "wanted" })));
    assert_eq!((tally(&given, "ok"), tally(&given, "CONFLICT")), (1, 9));
}

#[test]
fn renames_redirect_in_one_hop_and_can_be_undone() {
    let site = Site::new();
    let id = site.admin.live("One");
    site.admin.rename(&id, "Two");
    site.admin.rename(&id, "Three");
    assert_eq!(each(&site.anyone.article(&id)["slugHistory"], "/oldSlug"), ["two", "one"]);
    assert_eq!(site.anyone.whereabouts("one"), "MOVED three");
    assert_eq!(site.admin.rename(&id, "One"), "one");
    assert_eq!(each(&site.anyone.article(&id)["slugHistory"], "/oldSlug"), ["three", "two"]);
    assert_eq!(
        ["one", "ONE", "three"].map(|slug| site.anyone.whereabouts(slug)),
        ["CURRENT one", "MOVED one", "MOVED one"]
    );
}

#[test]
fn a_suffix_stays_while_the_title_derives_the_same_slug() {
    let site = Site::new();
    let (first, second) = (site.admin.draft("News"), site.admin.live("News"));
    site.admin.delete(&first, None).unwrap();
    assert_eq!(site.admin.rename(&second, "NEWS!"), "news-2");
    assert_eq!(site.admin.update(&second, json!({ "resetSlug": true })).unwrap()["slug"], "news");
}

#[test]
fn a_given_slug_is_derived_gets_no_suffix_and_outlives_titles() {
    let site = Site::new();
    let (id, other) = (site.admin.live("Plain"), site.admin.live("Other"));
    assert_eq!(site.admin.update(&id, json!({ "title": "Fancy", "slug": "plain" })).unwrap()["slug"], "plain");
    assert_eq!(site.admin.rename(&id, "Fancier"), "plain");
    assert_eq!(site.admin.update(&id, json!({ "slug": "My Café" })).unwrap()["slug"], "my-cafe");
    for taken in ["plain", "my-cafe"] {
        assert_eq!(site.admin.update(&other, json!({ "slug": taken, "body": "Lost." })).code(), "CONFLICT");
    }
    assert_eq!(site.anyone.article(&other)["body"], "Text.");
    assert_eq!(
        site.admin.update(&id, json!({ "slug": "!!", "title": "" })).fields(),
        ["title:required", "slug:invalid"]
    );
    assert_eq!(site.admin.update(&id, json!({ "slug": "x", "resetSlug": true })).fields(), ["slug:invalid"]);
}

#[test]
fn a_working_title_is_only_for_those_who_may_edit() {
    let site = Site::new();
    let (id, stranger) = (site.admin.draft("Secret plan"), site.account("AUTHOR"));
    site.admin.rename(&id, "News");
    site.admin.publish(&id).unwrap();
    assert_eq!(site.admin.whereabouts("secret-plan"), "MOVED news");
    for client in [&site.anyone, &stranger] {
        assert_eq!(client.whereabouts("secret-plan"), "null");
        assert_eq!(client.article(&id)["slugHistory"], json!([]));
    }
    assert_eq!(stranger.tombstone("secret-plan").code(), "NOT_FOUND");
    site.admin.tombstone("secret-plan").unwrap();
    assert_eq!([&site.anyone, &site.admin].map(|client| client.whereabouts("secret-plan")), ["null", "GONE"]);
}

#[test]
fn a_tombstone_is_gone_until_it_is_taken_back() {
    let site = Site::new();
    let id = site.admin.live("Wrong");
    assert_eq!(site.admin.tombstone("wrong").fields(), ["slug:not_allowed"]);
    site.admin.rename(&id, "Right");
    assert_eq!(site.admin.tombstone("wrong").unwrap()["slugHistory"][0]["tombstoned"], true);
    assert_eq!(site.anyone.whereabouts("wrong"), "GONE");
    assert_eq!(site.anyone.article(&id)["slugHistory"], json!([]));
    assert_eq!(slug_of(&site.admin, "en", "Wrong"), "wrong-2");
    site.admin.rename(&id, "Wrong");
    assert_eq!(site.anyone.whereabouts("wrong"), "CURRENT wrong");
}

#[test]
fn deleting_keeps_public_slugs_answering_and_frees_the_others() {
    let site = Site::new();
    let id = site.admin.draft("Working");
    site.admin.rename(&id, "Public");
    site.admin.publish(&id).unwrap();
    site.admin.delete(&id, None).unwrap();
    assert_eq!(["public", "working"].map(|slug| site.admin.whereabouts(slug)), ["GONE", "null"]);
    assert_eq!(slug_of(&site.admin, "en", "Working"), "working");
    assert_eq!((site.admin.article(&id), site.admin.publish(&id).code()), (NULL, "NOT_FOUND".into()));
    let back = site.admin.restore(&id).unwrap();
    assert_eq!([&back["status"], &back["slug"]], ["DRAFT", "public"]);
    assert_eq!(site.anyone.whereabouts("public"), "null");
    assert_eq!(site.admin.restore(&id).fields(), ["id:not_allowed"]);
}

#[test]
fn an_heir_takes_over_the_slugs_but_not_the_tombstones() {
    let site = Site::new();
    let [first, second, third] = ["Buried", "Second", "Third"].map(|title| site.admin.live(title));
    site.admin.rename(&first, "First");
    site.admin.translate(&first, "fr", "Premier");
    site.admin.tombstone("buried").unwrap();
    assert_eq!(site.admin.delete(&first, Some(&first)).fields(), ["redirectTo:invalid"]);
    site.admin.delete(&first, Some(&second)).unwrap();
    assert_eq!(site.admin.delete(&third, Some(&first)).code(), "NOT_FOUND");
    site.admin.delete(&second, Some(&third)).unwrap();
    let found = ["first", "premier", "second", "buried"].map(|slug| site.anyone.whereabouts(slug));
    assert_eq!(found, ["MOVED third", "MOVED third", "MOVED third", "GONE"]);
    assert_eq!(site.anyone.lookup("premier", None)["permanent"], false);
    assert_eq!(site.admin.restore(&first).unwrap()["slug"], "first-2");
    assert_eq!(site.anyone.whereabouts("first"), "MOVED third");

    let author = site.account("AUTHOR");
    let own = author.live("Own");
    assert_eq!(author.delete(&own, Some(&third)).code(), "FORBIDDEN");
    assert_eq!(site.anyone.whereabouts("own"), "CURRENT own");
}

#[test]
fn editors_add_old_slugs_from_earlier_sites() {
    let site = Site::new();
    let (id, other) = (site.admin.live("Here"), site.admin.live("Before"));
    add_old(&site.admin, &id, "Ψωμί_v1.html").unwrap();
    assert_eq!(site.anyone.whereabouts("ψωμί_v1.html"), "MOVED here");
    assert_eq!(each(&add_old(&site.admin, &id, "here").unwrap()["slugHistory"], "/oldSlug"), ["ψωμί_v1.html"]);
    assert_eq!(add_old(&site.admin, &id, "before").code(), "CONFLICT");
    site.admin.rename(&other, "After");
    site.admin.tombstone("before").unwrap();
    add_old(&site.admin, &id, "before").unwrap();
    assert_eq!(site.anyone.whereabouts("before"), "MOVED here");
    assert_eq!(site.admin.article(&other)["slugHistory"], json!([]));
    for bad in ["..", "a//b", "a?b", "a#b", "a\tb"] {
        assert_eq!(add_old(&site.admin, &id, bad).fields(), ["slug:invalid"]);
    }
    assert_eq!(add_old(&site.admin, &id, &"a".repeat(201)).fields(), ["slug:too_long"]);
    let author = site.account("AUTHOR");
    assert_eq!(add_old(&author, &author.draft("Own"), "old").code(), "FORBIDDEN");
}

#[test]
fn each_locale_has_its_own_history_of_a_shared_slug() {
    let site = Site::new();
    let id = site.admin.live("Hotel");
    assert_eq!(site.admin.translate(&id, "de", "Hotel"), "hotel");
    site.admin.translate(&id, "ja", "Hotel");
    site.admin.translate(&id, "ja", "旅館");
    assert_eq!(
        site.anyone.article(&id)["slugHistory"],
        json!([{ "oldSlug": "hotel", "locale": "ja", "tombstoned": false }])
    );
    assert_eq!(site.anyone.lookup("hotel", None)["article"]["locale"], "en");
    assert_eq!(site.anyone.whereabouts_in("hotel", Some("ja")), "MOVED 旅館");
    site.admin.rename(&id, "Inn");
    assert_eq!(site.anyone.lookup("hotel", None)["article"]["locale"], "de");
    site.admin.translate(&id, "de", "Gasthof");
    assert_eq!(site.anyone.whereabouts("hotel"), "MOVED gasthof");
    site.admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "de" }), "id").unwrap();
    assert_eq!(site.anyone.whereabouts("gasthof"), "MOVED inn");
}

#[test]
fn the_argument_is_decoded_once_and_normalised() {
    let site = Site::new();
    site.admin.live_with(json!({ "title": "データ", "defaultLocale": "ja" }));
    for spelling in ["データ", "テ\u{3099}ータ", "%E3%83%87%E3%83%BC%E3%82%BF"] {
        assert_eq!(site.anyone.whereabouts(spelling), "CURRENT データ");
    }
    for odd in ["%25E3%2583%2587%25E3%2583%25BC%25E3%2582%25BF", "%", "%ff", "a\0b", "%00", "", "' OR '1'='1"] {
        assert_eq!(site.anyone.whereabouts(odd), "null");
    }
}

#[test]
fn plain_http_gives_the_same_answers() {
    let site = Site::new();
    let id = site.admin.live_with(json!({ "title": "Old", "metadata": { "cover": 1 } }));
    site.admin.rename(&id, "New");
    site.admin.translate(&id, "ja", "新");
    let get = |rest: &str| site.anyone.get(&format!("/articles/by-slug/{rest}"));
    let article = get("new").json();
    assert_eq!([&article["id"], &article["body"], &article["url"]], [&id, "Text.", "https://www.example.com/en/new"]);
    assert_eq!(article["metadata"], json!({ "cover": 1 }));
    let moved = get("old?locale=ja");
    assert_eq!((moved.status, moved.json()), (301, json!({ "redirect": true, "canonicalSlug": "新" })));
    assert_eq!(
        [moved.header("location"), moved.header("cache-control")],
        ["/articles/by-slug/%E6%96%B0?locale=ja", "no-cache"]
    );
    let statuses =
        ["%E6%96%B0", "%E6%96%B0?locale=fr", "%25E6%2596%25B0", "nothing", "new?locale=1"].map(|rest| get(rest).status);
    assert_eq!(statuses, [200, 302, 404, 404, 400]);
    site.admin.delete(&id, None).unwrap();
    assert_eq!(get("new").status, 410);
}
