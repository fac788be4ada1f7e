//! Random moves, renames, translations, hidings and deletions. A failure names its seed and its steps.

use std::collections::{HashMap, HashSet};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::support::*;

const ACTIONS: usize = 13;

#[derive(Default)]
struct Model {
    /// Each address that was ever public, and its article.
    public: HashMap<String, String>,
    /// The titles that were given to a hidden article, and have never been published.
    working: HashSet<String>,
}

impl Model {
    fn check(&mut self, Site { admin, anyone, .. }: &Site, steps: &[String]) {
        let fields = "nodes { articleId status url translations { url title } }";
        let all = admin.run(&format!("{{ articles(filter: {{status: [PUBLISHED, DRAFT, DELETED]}}) {{ {fields} }} }}"));
        let (all, mut status, mut present) = (all.unwrap()["nodes"].take(), HashMap::new(), HashSet::new());
        for one in all.as_array().unwrap() {
            let id = text(&one["articleId"]);
            for own in one["translations"].as_array().unwrap().iter().filter(|_| one["status"] == "PUBLISHED") {
                let url = text(&own["url"]);
                assert_eq!(*self.public.entry(url.clone()).or_insert(id.clone()), id, "{url} after {steps:#?}");
                self.working.remove(&text(&own["title"]));
                present.insert(url);
            }
            status.insert(id, text(&one["status"]));
        }
        for title in &self.working {
            assert!(present.iter().all(|url| !url.contains(title)), "{title} in {present:?} after {steps:#?}");
        }
        for some in Vec::from_iter(&self.public).chunks(12) {
            let ask =
                |(at, (url, _))| format!("a{at}: resolveUrl(url: {url:?}) {{ status url article {{ articleId }} }} ");
            let query = format!("{{ {} }}", some.iter().copied().enumerate().map(ask).collect::<String>());
            let answers = anyone.post(json!({ "query": query })).json();
            for ((url, id), found) in some.iter().zip(answers["data"].as_object().unwrap().values()) {
                let is_right = match status[*id].as_str() {
                    "PUBLISHED" => {
                        found["article"]["articleId"] == **id
                            && present.contains(&text(&found["url"]))
                            && (found["status"] == "CURRENT") == present.contains(*url)
                    }
                    "DELETED" => found["status"] == "GONE",
                    _ => found.is_null(),
                };
                assert!(is_right, "{url} of {id} gives {found} after {steps:#?}");
            }
        }
    }
}

#[test]
fn every_address_that_was_public_answers_in_one_hop_has_one_owner_and_shows_no_working_title() {
    let mut succeeded = HashSet::new();
    for seed in 0..3 {
        let (site, mut rng, mut model) = (Site::new(), StdRng::seed_from_u64(seed), Model::default());
        let (admin, mut steps, mut ids) = (&site.admin, vec![format!("seed {seed}")], Vec::<String>::new());
        for title in ["Ant", "Bee", "Ant", "Bee", "Cat", "Ant"] {
            ids.push(admin.page(title, ids.choose(&mut rng).map(String::as_str)));
        }
        for step in 0..70 {
            model.check(&site, &steps);
            let ([id, other], action) = ([(); 2].map(|()| ids.choose(&mut rng).unwrap()), rng.random_range(0..ACTIONS));
            let mut title = ["Ant", "Bee", "Cat"].choose(&mut rng).unwrap().to_string();
            if admin.read(id, "status")["status"] == "DRAFT" {
                title = format!("work{step}x");
                model.working.insert(title.clone());
            }
            let answer = match action {
                0 | 1 => admin.move_under(id, Some(other)),
                2 => admin.move_under(id, None),
                3 | 4 => admin.update(id, json!({ "title": title })),
                5 => admin.upsert(id, "fr", json!({ "title": title })),
                6 => admin.mutate("deleteTranslation", json!({ "articleId": id, "locale": "fr" }), "id"),
                7 => admin.update(id, json!({ "folder": ([None, Some(""), Some("ant")].choose(&mut rng)) })),
                8 => admin.unpublish(id),
                9 | 10 => admin.publish(id),
                11 => admin.delete(id, None),
                _ => admin.restore(id),
            };
            steps.push(format!("action {action} on {id} with {title} and {other}: {}", answer.code()));
            assert!(["ok", "NOT_FOUND", "CONFLICT", INVALID].contains(&answer.code().as_str()), "{steps:#?}");
            succeeded.extend(answer.is_ok().then_some(action));
        }
        model.check(&site, &steps);
    }
    assert_eq!(succeeded.len(), ACTIONS);
}
