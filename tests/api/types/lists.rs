use super::*;

/// The titles of a whole list, read two at a time from one end.
fn walk(client: &Client, conditions: &Value, sort: &Value, is_backward: bool) -> Vec<String> {
    let (mut titles, mut cursor) = (Vec::new(), NULL);
    let [size, from, end, more] = if is_backward {
        ["last", "before", "startCursor", "hasPreviousPage"]
    } else {
        ["first", "after", "endCursor", "hasNextPage"]
    };
    loop {
        let arguments =
            json!({ "filter": { "type": "Thing", "where": conditions }, "sortBy": sort, size: 2, from: cursor });
        let mut page = client
            .query("articles", arguments, &format!("totalCount nodes {{ title }} pageInfo {{ {end} {more} }}"))
            .unwrap();
        let at = if is_backward { 0 } else { titles.len() };
        titles.splice(at..at, each(&page["nodes"], "/title"));
        if page["pageInfo"][more] == false {
            assert_eq!(page["totalCount"], titles.len());
            return titles;
        }
        cursor = page["pageInfo"][end].take();
    }
}

#[test]
fn each_kind_of_value_sorts_and_filters_as_itself_with_the_missing_ones_last() {
    let Site { admin, anyone, .. } = &Site::new();
    admin
        .set_model("type Thing @data { i: Int, f: Float, t: DateTime, s: String @shared, l: [Int], words: String }")
        .unwrap();
    let long = "é".repeat(3000);
    for (title, i, f, t, s, l) in [
        ("c", 9, 0.25, "2030-01-01T02:00:00-03:00", "a:b", json!([3, 1])),
        ("a", -20, -1e9, "1950-01-01T00:00:00Z", "B", json!([1, 9])),
        ("d", 10, 1e30, "2030-01-01T06:00:00Z", &long, json!([4])),
        ("b", -3, -0.5, "2030-01-01T03:00:00Z", "a", json!([2])),
    ] {
        admin.typed("Thing", title, json!({ "i": i, "f": f, "t": t, "s": s, "l": l }));
        admin.typed("Thing", "-", json!({}));
    }
    admin.create(json!({ "type": "Thing", "title": "draft", "values": { "i": 0 } })).unwrap();
    for (field, is_backward) in ["i", "f", "t", "s", "l"].into_iter().flat_map(|field| [(field, false), (field, true)])
    {
        let order = |descending| {
            walk(anyone, &NULL, &json!({ "field": field, "descending": descending }), is_backward).concat()
        };
        assert_eq!([order(false), order(true)], ["abcd----", "dcba----"], "{field}");
    }
    assert_eq!(
        anyone.titles(json!({ "filter": { "type": "Thing" }, "sortBy": { "field": "i" }, "offset": 3, "first": 2 })),
        ["d", "-"]
    );
    for (conditions, expected) in [
        (json!([{ "field": "i", "gt": -20, "lte": 9 }]), "bc"),
        (json!([{ "field": "f", "lt": 0 }, { "field": "l", "in": [9, 4] }]), "a"),
        (json!([{ "field": "l", "gt": 1, "lt": 3 }]), "b"),
        (json!([{ "field": "t", "eq": "2030-01-01T05:00:00Z" }]), "c"),
        (json!([{ "field": "s", "in": ["b", long] }]), "d"),
        (json!([{ "field": "s", "eq": format!("{long}!") }]), ""),
    ] {
        assert_eq!(walk(anyone, &conditions, &json!({ "field": "i" }), false).concat(), expected);
    }
    for bad in [json!({ "field": "words", "eq": "a" }), json!({ "field": "i", "eq": "a" }), json!({ "field": "i" })] {
        assert_eq!(
            anyone.query("articles", json!({ "filter": { "type": "Thing", "where": [bad] } }), "totalCount").fields(),
            ["where:invalid"]
        );
    }
    assert_eq!(
        anyone.query("articles", json!({ "sortBy": { "field": "i" } }), "totalCount").fields(),
        ["sortBy:invalid"]
    );
}

#[test]
fn a_list_of_one_type_stays_cached_beside_edits_to_others_and_follows_its_own_on_any_server() {
    let site = shop();
    let (tea, post) = (site.admin.recipe("Tea", json!({})), site.admin.live("News"));
    let store = site.admin.typed("Store", "Porto", json!({ "city": "Porto" }));
    let list = || site.anyone.titles(json!({ "filter": { "type": "Recipe" } }));
    // Retried, because a busy machine can delay the poll, and the cache is then bypassed.
    eventually(
        || {
            crate::cache::warm(&site, || drop(list()));
            for id in [&post, &store] {
                site.admin.rename(id, &rand::random::<u32>().to_string());
            }
            site.statements(|| drop(list()))
        },
        0,
    );
    let other = Process::start(&site.database);
    other.admin().rename(&tea, "Chai");
    eventually(list, ["Chai"]);
}

#[test]
fn data_takes_no_position_and_a_recipe_that_is_referred_to_merges_only_into_a_recipe() {
    let site = shop();
    let tea = site.admin.recipe("Tea", json!({}));
    site.admin.typed("Store", "Porto", json!({ "city": "Porto" }));
    let cake = site.admin.recipe("Cake", json!({ "goesWith": [tea] }));
    assert_eq!(site.admin.read(&cake, "position")["position"], 2);
    let heirs = [site.admin.live("Post"), site.admin.recipe("Chai", json!({}))];
    assert_eq!(heirs.map(|heir| site.admin.delete(&tea, Some(&heir)).code()), [INVALID, "ok"]);
}

#[test]
fn a_strict_list_of_a_type_has_only_its_own_articles_in_that_language() {
    let Site { admin, anyone, .. } = &shop();
    let translated =
        [admin.recipe("Tea", json!({})), admin.live("News"), admin.typed("Store", "Porto", json!({ "city": "Porto" }))];
    admin.recipe("Cake", json!({}));
    for (id, title) in translated.iter().zip(["Chá", "Notícias", "Loja"]) {
        admin.translate(id, "pt", title);
    }
    let list = |name, sort| {
        anyone.titles(json!({ "filter": { "type": name }, "sortBy": sort, "locale": "pt", "strict": true }))
    };
    assert_eq!(
        [list("Recipe", NULL), list("Recipe", json!({ "field": "minutes" })), list("Store", NULL)],
        [["Chá"], ["Chá"], ["Loja"]]
    );
}

#[test]
fn a_value_that_hundreds_have_is_listed_like_a_rare_one() {
    let site = shop();
    let folder = site.database.folder.path().join("recipes");
    std::fs::create_dir(&folder).unwrap();
    for number in 1..=420 {
        let (level, year) = (if number % 60 == 0 { "HARD" } else { "EASY" }, 1500 + number);
        let text = format!("---\ntitle: '{number}'\ndate: {year}-01-01\nminutes: {number}\nlevel: {level}\n---\n");
        std::fs::write(folder.join(format!("{number}.md")), text).unwrap();
    }
    succeeds(site.command(&["import", "markdown", "recipes", "--type", ".=Recipe"]));
    for order in [NULL, json!({ "field": "minutes", "descending": true })] {
        let titles = |level| {
            let conditions = json!([{ "field": "level", "eq": level }, { "field": "minutes", "lt": 419 }]);
            let filter = json!({ "type": "Recipe", "where": conditions });
            site.admin.titles(json!({ "filter": filter, "sortBy": order, "first": 2 }))
        };
        assert_eq!([titles("EASY"), titles("HARD")], [["418", "417"], ["360", "300"]]);
    }
}
