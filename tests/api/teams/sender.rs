//! Random mutations, taken from the schema, so that a new one is covered or fails for want of an argument.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{ok, stage};
use crate::support::*;

pub const SLUGS: &[&str] =
    &["live", "was-live", "ended", "hidden", "gone", "merged", "later", "draft", "fresh", "原文"];
const XLIFF: &str = r#"<xliff version="1.2"><file original="perene_7_1_ko"><body>
    <trans-unit id="title-0"><source>原文</source><target>원문</target></trans-unit>
    <trans-unit id="body-0"><source>Text.</source><target>글.</target></trans-unit></body></file></xliff>"#;
const TYPE: &str = "name type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }";

pub struct Sender {
    rng: StdRng,
    types: Value,
}

impl Sender {
    pub fn new(site: &Site, seed: u64) -> Self {
        let query = format!(
            "{{ __schema {{ types {{ name possibleTypes {{ kind name }} fields {{ {TYPE} args {{ {TYPE} }} }} inputFields {{ {TYPE} }} }} }} }}"
        );
        Self { rng: StdRng::seed_from_u64(seed), types: site.anyone.run(&query).unwrap()["types"].take() }
    }

    pub fn list(&self, name: &str, part: &str) -> Vec<Value> {
        self.types.as_array().unwrap().iter().find(|kind| kind["name"] == name).unwrap()[part]
            .as_array()
            .unwrap()
            .clone()
    }

    /// The mutations that would end the test's own session, are open to it on purpose or need a neighbour are left out.
    pub fn mutations(&self) -> Vec<Value> {
        self.list("Mutation", "fields")
            .into_iter()
            .filter(|field| {
                ![
                    "signOut",
                    "deleteAccount",
                    "renameViewer",
                    "requestPasswordReset",
                    "signInWithIdToken",
                    "linkIdentity",
                    "beginSecondFactor",
                    "confirmSecondFactor",
                    "deleteMedia",
                    "testWebhook",
                ]
                .contains(&&*text(&field["name"]))
            })
            .collect()
    }

    pub fn send(&mut self, client: &Client, mutation: &Value) -> (String, Answer) {
        let selection = if inner(mutation)["kind"] == "OBJECT"
            || ["createShortLinks", "setModel", "importXliff"].contains(&&*text(&mutation["name"]))
        {
            "{ __typename }"
        } else {
            ""
        };
        let arguments = Some(self.arguments(mutation["args"].as_array().unwrap())).filter(|all| !all.is_empty());
        let query = format!(
            "mutation {{ {}{} {selection} }}",
            text(&mutation["name"]),
            arguments.map(|all| format!("({all})")).unwrap_or_default()
        );
        let answer = client.run(&query);
        assert!(!["INTERNAL", "UNAVAILABLE"].contains(&&*answer.code()), "{query}: {answer:?}");
        (query, answer)
    }

    fn arguments(&mut self, all: &[Value]) -> String {
        let given: Vec<_> =
            all.iter().filter(|one| one["type"]["kind"] == "NON_NULL" || self.rng.random_ratio(1, 4)).collect();
        given
            .into_iter()
            .map(|one| format!("{}: {}", text(&one["name"]), self.value(one)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn value(&mut self, argument: &Value) -> String {
        if argument["name"] == "inputs" {
            return format!("{{{}}}", self.arguments(&self.list("CreateShortLinkInput", "inputFields")));
        }
        if inner(argument)["kind"] == "INPUT_OBJECT" {
            return format!("{{{}}}", self.arguments(&self.list(&text(&inner(argument)["name"]), "inputFields")));
        }
        let choices: &[&str] = match argument["name"].as_str().unwrap() {
            "id" | "articleId" | "parentId" | "articleIds" | "redirectTo" | "authorId" | "accountId" | "coverId"
            | "mediaId" => &["1", "1", "2", "3", "4", "5", "6", "7", "8"],
            "position" | "version" | "expectedVersion" | "expectedStaged" | "sourceVersion" => &["0", "1", "2"],
            "byMachine" => &["false"],
            "noindex" | "own" | "resetSlug" | "disabled" | "mayPublish" | "gone" | "forwardUtm" | "permanent"
            | "translatesOnly" => &["true", "false"],
            "role" => &["AUTHOR", "ADMIN"],
            "kind" => &["POST", "PAGE"],
            "metadata" => &["{a: 1}"],
            "values" => &["{}", "{minutes: 1}", "{note: \"one\", other: 1}"],
            "dryRun" | "allowBreaking" => &["true", "false"],
            name => return json!(texts(name).choose(&mut self.rng)).to_string(),
        };
        (*choices.choose(&mut self.rng).unwrap()).into()
    }
}

fn texts(argument: &str) -> &'static [&'static str] {
    match argument {
        "slug" | "title" => SLUGS,
        "locale" | "defaultLocale" | "translates" => &["en", "ja", "fr"],
        "bio" | "body" | "summary" | "note" | "reason" | "label" | "name" | "tags" | "query" | "campaign" | "alt"
        | "caption" | "token" => &["one", "two"],
        "at" | "since" | "linksSince" | "expiresAt" => &["2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"],
        "code" => &["poster", "follow"],
        "type" => &["Note"],
        "sdl" => &["type Note @page { minutes: Int, note: String, other: Article }"],
        "xliff" => &[XLIFF],
        "folder" => &["", "2019/05"],
        "from" | "to" | "address" => &["/old", "/en/live", "/en/fresh", "/blog/*"],
        "domain" => &["lk.example.com"],
        "host" => &["example.com"],
        "destination" | "url" => &["https://example.com/other"],
        "email" => &["nobody@example.com"],
        "password" | "current" | "new" => &["short"],
        other => panic!("give the property tests a value for `{other}`"),
    }
}

fn inner(field: &Value) -> &Value {
    if field["type"]["kind"] == "NON_NULL" { &field["type"]["ofType"] } else { &field["type"] }
}

/// An article in each state, with addresses in each state.
pub fn site() -> Site {
    let site = Site::new();
    let admin = &site.admin;
    let [live, hidden, gone, merged] = ["Was live", "Ended", "Gone", "Merged"].map(|title| admin.live(title));
    admin.update(&live, json!({ "title": "Live", "tags": ["one"] })).unwrap();
    admin.rename(&hidden, "Hidden");
    admin
        .tombstone("ended")
        .and(admin.unpublish(&hidden))
        .and(admin.delete(&gone, None))
        .and(admin.delete(&merged, Some(&live)))
        .unwrap();
    let (later, draft) = (admin.draft("Later"), admin.draft("Draft"));
    admin.publish_at(&later, &after(HOUR)).unwrap();
    let japanese = admin.live_with(json!({ "title": "原文", "defaultLocale": "ja" }));
    for (id, locale) in [(&live, "fr"), (&live, "ja"), (&later, "ja"), (&draft, "fr")] {
        admin.translate(id, locale, &format!("{locale} {id}"));
    }
    for (id, locale) in [(&live, "en"), (&live, "fr"), (&draft, "fr"), (&japanese, "ja")] {
        stage(admin, id, locale, json!({ "title": "Embargoed" })).unwrap();
        ok(admin, "submitForReview", id, locale);
    }
    ok(admin, "requestTranslation", &draft, "ja");
    admin.create_link(json!({ "code": "poster", "destination": "https://example.com/" })).unwrap();
    admin.mutate("setRedirect", json!({ "input": { "from": "/old", "articleId": draft } }), "from").unwrap();
    admin.create_link(json!({ "code": "follow", "articleId": draft })).unwrap();
    site
}
