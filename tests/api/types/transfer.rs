use std::{fs, sync::Arc};

use perene::Clock;

use super::*;

const ALL: &str = r#"{ articles(filter: {ids: [1, 2, 3, 4, 5, 6, 7, 8]}, locale: "es", orderBy: OLDEST) { nodes { slug type fields {
    ... on RecipeFields { minutes level photo { name alt } ingredients { amount name } goesWith { slug } }
    ... on LandingFields { sections { _type ... on QuestionFields { answer { text } } } }
    ... on NavigationFields { items { label items { page { slug } } } } } } } }"#;

#[test]
fn the_model_and_the_values_go_through_a_backup_and_an_export() {
    let site = shop();
    let admin = &site.admin;
    admin.upload("a.png", include_bytes!("../media/pictures/palette.png"));
    admin.mutate("describeMedia", json!({ "id": 1, "locale": "en", "alt": "A cake" }), "id").unwrap();
    let cake =
        admin.recipe("Cake", json!({ "photo": 1, "level": "HARD", "ingredients": [{ "amount": "2", "name": "no" }] }));
    let tea = admin.recipe("Tea", json!({ "goesWith": [cake] }));
    admin.set_values(&cake, json!({ "goesWith": [tea, cake] })).unwrap();
    admin
        .upsert(
            &cake,
            "es",
            json!({ "title": "Pastel", "body": "", "values": { "ingredients": [{ "name": "huevos" }] } }),
        )
        .unwrap();
    admin.typed(
        "Landing",
        "Start",
        json!({ "sections": [{ "_type": "Question", "question": "When?", "answer": "*Now*.\n" }] }),
    );
    admin.typed("Navigation", "Menu", json!({ "items": [{ "label": "A", "items": [{ "label": "B", "page": tea }] }] }));
    let path = |name: &str| site.database.folder.path().join(name).display().to_string();
    let (backup, export) = (path("backup"), path("export"));
    succeeds(site.command(&["backup", &backup]));
    succeeds(site.command(&["export", "markdown", &export]));
    assert!(succeeds(site.command(&["import", "markdown", &export])).contains("0 created, 0 updated, 4 unchanged"));
    for words in [&["restore", &backup][..], &["import", "markdown", &export]] {
        let copy = Arc::new(Database::new());
        if words[0] == "import" {
            assert!(succeeds(perene(&copy).args(words).arg("--dry-run").output().unwrap()).contains("4 created"));
        }
        succeeds(perene(&copy).args(words).output().unwrap());
        let copy = Site::on(copy, Clock::default(), &[]);
        assert_eq!(copy.anyone.run(ALL).unwrap(), site.anyone.run(ALL).unwrap(), "{words:?}");
        assert_eq!(
            copy.anyone
                .titles(json!({ "filter": { "type": "Recipe", "where": [{ "field": "level", "eq": "HARD" }] } })),
            ["Cake"]
        );
    }
}

#[test]
fn front_matter_fills_a_type_however_it_is_spelled() {
    let site = shop();
    let write = |path: &str, front: &str| {
        let path = site.database.folder.path().join("site").join(path);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, format!("---\n{front}\n---\n")))
            .unwrap();
    };
    write(
        "recipes/cake.md",
        "title: Cake\nMinutes: '45'\nlevel: hard\ngoes_with: tea\ningredients:\n- Amount: 2\n  name: eggs",
    );
    write("recipes/tea.md", "title: Tea\nminutes: 3");
    write("recipes/unready.md", "title: Unready");
    write("recipes/wrong.md", "title: Wrong\nminutes: soon");
    write("stores/porto.md", "title: Porto\ncity: Porto\nopens: 31.01.2030");
    let words = ["import", "markdown", "site", "--type", "recipes/=Recipe", "--type", "stores=Store"];
    let said = fails(site.command(&words));
    assert!(
        said.contains("wrong.md:3: failed: values.minutes: This must be a whole number")
            && said.contains("It lacks `minutes`"),
        "{said}"
    );
    let read = |slug| site.anyone.read_by_slug(slug, "id translations { values }");
    let cake = json!({ "minutes": 45, "level": "HARD", "ingredients": [{ "amount": "2", "name": "eggs" }], "goesWith": [read("tea")["id"]] });
    assert_eq!(
        ["cake", "_store/porto", "unready"].map(|slug| read(slug)["translations"][0]["values"].clone()),
        [cake, json!({ "city": "Porto", "opens": "2030-01-31" }), NULL]
    );
    assert!(String::from_utf8_lossy(&site.command(&words).stdout).contains("0 created, 0 updated, 4 unchanged"));
    assert!(
        fails(site.command(&["import", "markdown", "site", "--type", "recipies=Recipe"]))
            .contains("no page is in such a folder")
    );
}

#[test]
fn custom_fields_fill_a_type_and_other_ones_stay_behind() {
    let site = shop();
    let item = |id: u32, kind: &str, fields: &[(&str, &str)]| {
        let meta = |(key, value): &(&str, &str)| {
            format!(
                "<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value><![CDATA[{value}]]></wp:meta_value></wp:postmeta>"
            )
        };
        let fields: String = fields.iter().map(meta).collect();
        format!(
            "<item><title>T{id}</title><wp:post_id>{id}</wp:post_id><wp:post_name>p{id}</wp:post_name><wp:status>publish</wp:status><wp:post_type>{kind}</wp:post_type>{fields}</item>"
        )
    };
    let items = [
        item(
            7,
            "dish",
            &[
                ("minutes", "45"),
                ("_minutes", "field_1"),
                ("cost", "secret"),
                ("goes_with", r#"a:1:{i:0;s:1:"8";}"#),
                ("ingredients", "1"),
                ("ingredients_0_name", "eggs"),
            ],
        ),
        item(8, "dish", &[("minutes", "3")]),
        item(
            9,
            "start",
            &[
                ("sections", r#"a:1:{i:0;s:8:"question";}"#),
                ("sections_0_question", "When?"),
                ("sections_0_answer", "<p><b>Now</b></p>"),
            ],
        ),
    ];
    fs::write(
        site.database.folder.path().join("a.xml"),
        format!("<rss><channel><wp:wxr_version>1.2</wp:wxr_version>{}</channel></rss>", items.concat()),
    )
    .unwrap();
    succeeds(site.command(&["import", "wordpress", "a.xml", "--type", "dish=Recipe", "--type", "start=Landing"]));
    assert_eq!(
        site.anyone.values("1"),
        json!({ "minutes": 45, "ingredients": [{ "name": "eggs" }], "goesWith": ["2"] })
    );
    assert_eq!(text(&site.anyone.values("3")["sections"][0]["answer"]).trim(), "**Now**");
    assert!(!site.anyone.article("1").to_string().contains("secret"));
}
