use super::*;

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    let Site { admin, .. } = &Site::new();
    for (bad, cause) in [
        ("type B { a: Nothing }", "there is no type `Nothing`"),
        ("type B { a: A }", r#"Write Article @of(type: "A")"#),
        ("type B { a: [[Int]] }", "no list of lists"),
        ("type B { a: Int @shared }", "@shared cannot stand here"),
        ("type B @page @data", "contradict"),
        ("type B { _type: Int }", "must begin with a letter"),
        (r#"type B { a: Int, b: Int @renamed(from: "a") }"#, "`a` is there twice"),
        ("type B { a: Article @of }", "write @of(type:"),
        ("type Media { a: Int }", "built in"),
        ("union B = A", "no group"),
        ("interface B { a: Int }", "only types"),
        ("type B { a Int }", "cannot be read"),
        (&format!("type B {{ a: {} }}", "[".repeat(100_000)), "not closed"),
        (&(0..100).map(|number| format!("type B{number} ")).collect::<String>(), "one more than the 100"),
    ] {
        let said = admin.set_model(&format!("type A @page\n\n{bad}")).message();
        assert!(said.contains("Line 3: ") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_change_says_whether_it_breaks_a_query_and_how_many_articles_are_in_its_way() {
    let site = shop();
    let admin = &site.admin;
    admin.recipe("Cake", json!({ "ingredients": [{ "name": "eggs" }] }));
    let verdict = |from: &str, to: &str| {
        let answer = admin.mutate("setModel", json!({ "sdl": MODEL.replace(from, to), "dryRun": true }), "breaking");
        answer.as_ref().map_or_else(
            |_| answer.message().rsplit(". ").next().unwrap().into(),
            |all| all.to_string().contains("true").to_string(),
        )
    };
    for (from, to, expected) in [
        ("minutes: Int!", r#"time: Int! @renamed(from: "minutes")"#, "false"),
        ("EASY,", "EASY, SOFT,", "false"),
        ("level: Level", "level: Level!", "false"),
        ("Store @data", "Store @single", "false"),
        ("type Store", r#"type Shop @renamed(from: "Store")"#, "true"),
        ("EASY,", "", "true"),
        ("Hero | Question", "Hero", "true"),
        ("opens: Date", "opens: DateTime", "true"),
        ("minutes: Int!", "minutes: Float!", "Articles in the way: 1."),
        ("minutes: Int!", "minutes: Int! @translated", "Articles in the way: 1."),
        ("name: String!", "name: [String]", "Articles in the way: 1."),
        ("Recipe @page", "Recipe @post", "Articles in the way: 1."),
        ("Recipe", "Dish", "Articles in the way: 1."),
    ] {
        assert_eq!(verdict(from, to), expected, "{to}");
    }
    assert!(admin.set_model(&MODEL.replace("EASY,", "")).message().contains("allowBreaking"));
    assert_eq!((admin.set_model(MODEL).unwrap(), admin.run("{ model }").unwrap()), (json!([]), json!(MODEL)));
    assert_eq!(site.account("EDITOR").set_model(MODEL).code(), "FORBIDDEN");
}

#[test]
fn what_a_model_hides_leaves_search_and_links_and_comes_back_whole() {
    let site = shop();
    let (admin, anyone) = (&site.admin, &site.anyone);
    let tea = admin.recipe("Tea", json!({}));
    let folder = site.database.folder.path().join("recipes");
    std::fs::create_dir(&folder).unwrap();
    for number in 0..210 {
        std::fs::write(
            folder.join(format!("{number}.md")),
            "---\ntitle: A\nminutes: 1\ningredients: [{amount: pinch, name: salt}]\n---\n",
        )
        .unwrap();
    }
    succeeds(site.command(&["import", "markdown", "recipes", "--type", ".=Recipe"]));
    let cake =
        admin.recipe("Cake", json!({ "goesWith": [tea], "ingredients": [{ "amount": "pinch", "name": "salt" }] }));
    let (before, seen) = (admin.values(&cake), || {
        (anyone.hits("pinch"), each(&anyone.read(&tea, "linkedFrom { title }")["linkedFrom"], "/title").len())
    });
    admin.break_model(&MODEL.replace("amount: String,", "").replace("goesWith", "other")).unwrap();
    eventually(seen, (json!(0), 0));
    admin.set_values(&cake, admin.values(&cake)).unwrap();
    admin.set_model(&MODEL.replace("photo: Media", "photo: Media, other: [Article] @of(type: \"Recipe\")")).unwrap();
    eventually(seen, (json!(211), 1));
    assert_eq!(admin.values(&cake), before);
}

#[test]
fn a_field_that_holds_references_is_not_limited_to_another_type_even_when_it_comes_back() {
    let site = shop();
    let admin = &site.admin;
    let tea = admin.recipe("Tea", json!({}));
    admin.recipe("Cake", json!({ "goesWith": [tea] }));
    let limited = MODEL.replace(r#"@of(type: "Recipe")"#, r#"@of(type: "Store")"#);
    assert_eq!(admin.break_model(&limited).code(), INVALID);
    admin.break_model(&MODEL.replace("goesWith", "other")).unwrap();
    assert_eq!(admin.break_model(&limited).code(), INVALID);
    admin.break_model(MODEL).unwrap();
}

#[test]
fn the_command_applies_a_file_that_running_servers_then_serve() {
    let site = Site::new();
    let write = |sdl: &str| std::fs::write(site.database.folder.path().join("model.graphql"), sdl).unwrap();
    write(&format!("\u{feff}{}", MODEL.replace('\n', "\r\n")));
    assert!(succeeds(site.command(&["model", "apply", "model.graphql"])).starts_with("Recipe is added.\n"));
    assert_eq!(succeeds(site.command(&["model", "print"])), MODEL.replace('\n', "\r\n"));
    site.admin.recipe("Cake", json!({}));
    write(&MODEL.replace("photo: Media", ""));
    assert!(fails(site.command(&["model", "apply", "model.graphql"])).contains("--allow-breaking"));
    succeeds(site.command(&["model", "apply", "model.graphql", "--allow-breaking"]));
    eventually(
        || site.anyone.run("{ article(id: 1) { fields { ... on RecipeFields { photo { id } } } } }").code(),
        INVALID,
    );
    assert_eq!(site.admin.run("{ events(first: 1) { nodes { type } } }").unwrap()["nodes"][0]["type"], "model.changed");
}
