//! Random sequences of operations, checked against a plain model. A failure names its seed and its steps.

use std::collections::{HashMap, HashSet};

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::support::*;

/// Few, so that titles collide and old slugs are taken back.
const TITLES: [&str; 6] = ["Ant", "Bee", "Cat", "Dog", "Elk", "Fox"];

#[derive(Default)]
struct Model {
    status: HashMap<String, &'static str>,
    /// Each slug that was ever public, and the article that it must lead to.
    public: HashMap<String, String>,
    tombstones: HashSet<String>,
    seen: HashSet<String>,
}

impl Model {
    /// Learns an article's present slugs.
    fn observe(&mut self, admin: &Client, id: &str) {
        let article = admin.read(id, "translations { slug }");
        for slug in article.get("translations").map(|all| each(all, "/slug")).unwrap_or_default() {
            assert!(self.public.get(&slug).is_none_or(|owner| owner == id), "{slug} went to another article");
            self.tombstones.remove(&slug);
            self.seen.insert(slug.clone());
            if self.status[id] == "published" {
                self.public.insert(slug, id.into());
            }
        }
    }

    fn check(&self, anyone: &Client, steps: &[String]) {
        for slug in &self.seen {
            let found = anyone.lookup(slug, None);
            match self.public.get(slug).map(|owner| (owner, self.status[owner])) {
                Some((_, status)) if status == "deleted" || self.tombstones.contains(slug) => {
                    assert_eq!(found["status"], "GONE", "{slug} after {steps:#?}");
                }
                Some((owner, "published")) => {
                    assert_eq!(found["article"]["articleId"], *owner, "{slug} after {steps:#?}");
                    let canonical = text(&found["canonicalSlug"]);
                    assert_eq!(anyone.whereabouts(&canonical), format!("CURRENT {canonical}"), "{steps:#?}");
                    for old in each(&found["article"]["slugHistory"], "/oldSlug") {
                        assert!(
                            self.public.get(&old) == Some(owner) && !self.tombstones.contains(&old),
                            "{old} after {steps:#?}"
                        );
                    }
                }
                _ => assert_eq!(found, NULL, "{slug} after {steps:#?}"),
            }
        }
    }
}

#[test]
fn a_slug_that_was_public_never_leads_to_another_article_and_no_working_title_shows() {
    for seed in 0..4 {
        let (site, mut rng, mut model) = (Site::new(), StdRng::seed_from_u64(seed), Model::default());
        let (admin, mut ids, mut steps) = (&site.admin, Vec::<String>::new(), vec![format!("seed {seed}")]);
        for step in 1..=100 {
            let title = *TITLES.choose(&mut rng).unwrap();
            if ids.len() < 2 || rng.random_ratio(1, 20) {
                ids.push(admin.draft(title));
                model.status.insert(ids[ids.len() - 1].clone(), "draft");
                model.observe(admin, &ids[ids.len() - 1]);
            }
            let [id, other] = [(); 2].map(|()| ids.choose(&mut rng).unwrap().clone());
            let (action, slug) = (rng.random_range(0..12), title.to_lowercase());
            let (answer, status) = match action {
                0..=2 => (admin.update(&id, json!({ "title": title })), None),
                3 | 4 => (admin.upsert(&id, ["fr", "de"][action % 2], json!({ "title": title })), None),
                5 | 6 => (admin.publish(&id), Some("published")),
                7 => (admin.unpublish(&id), Some("draft")),
                8 => (admin.tombstone(&slug), None),
                9 => (admin.delete(&id, Some(other.as_str()).filter(|other| *other != id)), Some("deleted")),
                _ => (admin.restore(&id), Some("draft")),
            };
            steps.push(format!("action {action} on {id} with {title} and {other}: {}", answer.code()));
            assert!(["ok", "NOT_FOUND", INVALID].contains(&answer.code().as_str()), "{steps:#?}");
            if answer.is_ok() {
                model.status.extend(status.map(|status| (id.clone(), status)));
                if action == 8 {
                    model.tombstones.insert(slug);
                }
                if action == 9 {
                    let inherited = model
                        .public
                        .iter_mut()
                        .filter(|(slug, owner)| **owner == id && !model.tombstones.contains(*slug));
                    inherited.for_each(|(_, owner)| owner.clone_from(&other));
                }
                model.observe(admin, &id);
            }
            if step % 5 == 0 {
                model.check(&site.anyone, &steps);
            }
        }
        assert!(model.public.len() > 3, "{steps:#?}");
    }
}

#[test]
fn pins_behave_like_a_plain_list() {
    let site = Site::new();
    let ids: Vec<_> = (0..14).map(|_| site.admin.live("Pin")).collect();
    let mut hidden = HashSet::new();
    let mut evictions = 0;
    for seed in 0..3 {
        let (reader, mut rng, mut list) = (site.account("READER"), StdRng::seed_from_u64(seed), Vec::<String>::new());
        for step in 0..120 {
            let id = ids.choose(&mut rng).unwrap();
            let is_visible = !hidden.contains(id);
            let (answer, expected) = match rng.random_range(0..10) {
                0..=5 => {
                    let spare = list.iter().rposition(|id| hidden.contains(id)).filter(|_| list.len() == 10);
                    let is_new = is_visible && !list.contains(id);
                    let is_full = is_new && list.len() == 10 && spare.is_none();
                    if is_new && !is_full {
                        evictions += spare.map(|at| list.remove(at)).iter().count();
                        list.push(id.clone());
                    }
                    (
                        reader.pin(id),
                        if is_full {
                            INVALID
                        } else if is_visible {
                            "ok"
                        } else {
                            "NOT_FOUND"
                        },
                    )
                }
                6 => {
                    let removed = list.iter().position(|own| own == id && is_visible).map(|at| list.remove(at));
                    (reader.unpin(id), removed.map_or("NOT_FOUND", |_| "ok"))
                }
                7 => {
                    let mut order = reader.pins();
                    order.shuffle(&mut rng);
                    list.iter_mut()
                        .filter(|id| !hidden.contains(*id))
                        .zip(&order)
                        .for_each(|(slot, id)| slot.clone_from(id));
                    (reader.reorder(&order), "ok")
                }
                _ if hidden.len() < 3 && hidden.insert(id.clone()) => (site.admin.unpublish(id), "ok"),
                _ => (site.admin.publish(&hidden.take(id).unwrap_or(id.clone())), "ok"),
            };
            assert_eq!(answer.code(), expected, "seed {seed}, step {step}");
            let listed: Vec<_> = list.iter().filter(|id| !hidden.contains(*id)).cloned().collect();
            assert_eq!(reader.pins(), listed, "seed {seed}, step {step}");
        }
    }
    assert!(evictions > 0, "no hidden pin ever had to give up its place");
}
