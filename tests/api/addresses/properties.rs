//! Random renames, merges, kinds, redirects and prefixes. A failure names its seed and its steps.

use std::collections::{HashMap, HashSet};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::TWO_KINDS;
use crate::support::*;

const SITE: &str = "https://www.example.com";
const TITLES: [&str; 4] = ["Ant", "Bee", "Cat", "Dog"];
const PATHS: &[&str] = &[
    "/a",
    "/b",
    "/a/x",
    "/b/x",
    "/a?p=1",
    "/b?p=1",
    "/a/ant",
    "/en/elk",
    "/en/blog/elk",
    "/a/*",
    "/b/*",
    "/a/x/*",
    "/en/*",
    "/en/blog/*",
    "/*",
];
const ODD: &[&str] = &[
    "/a//evil.example",
    "/a/\\evil.example",
    "/b/%2F%2Fevil.example",
    "/a/@evil.example",
    "//evil.example/a",
    "https://evil.example/b/x",
    "/a/..//evil.example",
];

#[derive(Default)]
struct Model {
    status: HashMap<String, &'static str>,
    /// Each address that was ever public, and the article that it must lead to.
    public: HashMap<String, String>,
}

impl Model {
    fn check(&self, anyone: &Client, steps: &[String]) {
        let ask =
            |url: &str| anyone.query("resolveUrl", json!({ "url": url }), "status url article { articleId }").unwrap();
        for url in self.public.keys().map(String::as_str).chain(PATHS.iter().chain(ODD).copied()) {
            let found = ask(url);
            if found["status"] == "MOVED" {
                let next = text(&found["url"]);
                let expected = if found["article"] == NULL { NULL } else { "CURRENT".into() };
                assert!(
                    next.starts_with(&format!("{SITE}/")) && ask(&next)["status"] == expected,
                    "{url} gives {found} after {steps:#?}"
                );
            }
            match self.public.get(url).map(|owner| (owner, self.status[owner])) {
                Some((_, "deleted")) => assert_eq!(found["status"], "GONE", "{url} after {steps:#?}"),
                Some((owner, "published")) => {
                    assert_eq!(found["article"]["articleId"], *owner, "{url} after {steps:#?}")
                }
                // A prefix may answer in its place.
                Some((owner, _)) => assert_ne!(found["article"]["articleId"], *owner, "{url} after {steps:#?}"),
                None => {}
            }
        }
    }
}

#[test]
fn every_address_that_was_public_leads_to_its_article_in_one_hop_and_none_loops_or_leaves_the_site() {
    let mut succeeded = HashSet::new();
    for seed in 0..3 {
        let (site, mut rng, mut model) = (Site::with(TWO_KINDS), StdRng::seed_from_u64(seed), Model::default());
        let (admin, mut steps) = (&site.admin, vec![format!("seed {seed}")]);
        let ids = ["Ant", "Bee", "Cat"].map(|title| admin.live(title));
        model.status.extend(ids.iter().map(|id| (id.clone(), "published")));
        for step in 1..=90 {
            for id in ids.iter().filter(|id| model.status[*id] == "published") {
                for url in each(&admin.read(id, "translations { url }")["translations"], "/url") {
                    assert_eq!(model.public.entry(url.clone()).or_insert(id.clone()), id, "{url} after {steps:#?}");
                }
            }
            let ([id, other], [from, to]) =
                ([(); 2].map(|()| ids.choose(&mut rng).unwrap()), [(); 2].map(|()| *PATHS.choose(&mut rng).unwrap()));
            let (action, title, own) =
                (rng.random_range(0..15), TITLES.choose(&mut rng).unwrap(), format!("/2019/{step}"));
            let (answer, status) = match action {
                0 => (admin.update(id, json!({ "title": title })), None),
                1 => (admin.upsert(id, "fr", json!({ "title": title })), None),
                2 | 3 => (
                    admin.run(&format!(
                        "mutation {{ updateArticle(id: {id}, input: {{kind: {}}}) {{ id }} }}",
                        ["POST", "PAGE"][action % 2]
                    )),
                    None,
                ),
                4 | 5 => (admin.publish(id), Some("published")),
                6 => (admin.unpublish(id), Some("draft")),
                7 => (admin.delete(id, Some(other.as_str()).filter(|other| other != id)), Some("deleted")),
                8 => (admin.restore(id), Some("draft")),
                9 => (admin.redirect(&own, id), None),
                10 => (admin.mutate("removeRedirect", json!({ "from": from }), ""), None),
                _ => (admin.redirect(from, to), None),
            };
            steps.push(format!("action {action} on {id} with {title}, {other}, {from} and {to}: {}", answer.code()));
            assert!(["ok", "NOT_FOUND", "CONFLICT", INVALID].contains(&answer.code().as_str()), "{steps:#?}");
            if answer.is_ok() {
                succeeded.insert(action);
                model.status.extend(status.map(|status| (id.clone(), status)));
                model.public.extend((action == 9).then(|| (own, id.clone())));
                model
                    .public
                    .values_mut()
                    .filter(|owner| action == 7 && *owner == id)
                    .for_each(|owner| owner.clone_from(other));
            }
            if step % 10 == 0 {
                model.check(&site.anyone, &steps);
            }
        }
    }
    assert_eq!(succeeded.len(), 15);
}
