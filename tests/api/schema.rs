use crate::support::*;

#[test]
fn the_committed_schema_is_the_one_that_is_served() {
    let printed = perene(&Database::sqlite()).arg("schema").output().unwrap().stdout;
    assert!(printed == include_bytes!("../../schema.graphql"), "run `cargo run -- schema > schema.graphql`");
}

#[test]
fn every_type_field_and_value_is_described() {
    let site = Site::new();
    let selection = "types { name description fields { name description } inputFields { name description } \
                     enumValues { name description } }";
    let schema = site.anyone.query("__schema", json!({}), selection).unwrap();
    let ours = schema["types"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|kind| !text(&kind["name"]).starts_with("__") && kind["name"] != "ID");
    for kind in ours {
        let members =
            ["fields", "inputFields", "enumValues"].into_iter().filter_map(|key| kind[key].as_array()).flatten();
        for part in members.chain([kind]) {
            assert!(part["description"].is_string(), "{} in {}", part["name"], kind["name"]);
        }
    }
}

#[test]
fn the_tabs_of_graphiql_work_in_order_against_the_demo() {
    let site = Site::with(&["--demo"]);
    let mut client = site.anyone.clone();
    for example in include_str!("../../src/http/graphiql/examples.graphql").split("\n\n\n") {
        let answer = client
            .run(&example.replace("$article: ID!", "$article: ID! = 20"))
            .unwrap_or_else(|error| panic!("{error} in {example}"));
        assert_ne!(answer, NULL, "{example}");
        if let Some(token) = answer["token"].as_str() {
            client = client.with_token(token);
        }
    }
    assert_eq!(site.anyone.whereabouts("hello-world"), "MOVED welcome-to-perene");
    assert_eq!(site.anyone.whereabouts("my-first-article"), "MOVED an-even-better-title");
    let articles = site.database.count("articles");
    assert_eq!(site.restart(&["--demo"], |_| {}).database.count("articles"), articles);
}
