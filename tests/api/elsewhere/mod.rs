//! Work that is done elsewhere: XLIFF, machines and agents.

mod agents;
mod machine;
mod xliff;

use regex::{Captures, Regex};

use crate::support::*;

const BODY: &str = "## Brew\n\nUse **fresh** beans from [a shop](https://example.com/shop).\n\n- Grind with `mill -f`.\n- Pour slowly.\n\n```sh\nkettle\n```\n";
const IN_CAPITALS: &str = "## BREW\n\nUSE **FRESH** BEANS FROM [A SHOP](https://example.com/shop).\n\n- GRIND WITH `mill -f`.\n- POUR SLOWLY.\n\n```sh\nkettle\n```\n";

/// Our stand-in for translating: the words between the tags in capitals.
fn capitals(tagged: &str) -> String {
    let words = Regex::new(r"<[^>]*>|&\w+;|(\w+)").unwrap();
    words
        .replace_all(tagged, |found: &Captures| found.get(1).map_or(found[0].into(), |own| own.as_str().to_uppercase()))
        .into()
}

fn coffee(site: &Site) -> String {
    site.admin.live_with(json!({ "title": "Coffee", "body": BODY }))
}

fn tasks(site: &Site) -> Vec<String> {
    each(&site.admin.query("tasks", json!({}), "nodes { state }").unwrap()["nodes"], "/state")
}

fn staged(site: &Site, id: &str, selection: &str) -> Value {
    site.admin.read(id, &format!("stagedTranslations {{ {selection} }}"))["stagedTranslations"].take()
}

fn apply(site: &Site, id: &str) {
    site.admin.mutate("applyStagedTranslation", json!({ "articleId": id, "locale": "de" }), "id").unwrap();
}
