//! Random changes of the model between edits. A failure names its seed and its steps.

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

/// The kinds of three fields at the top, and of two in the group that the last of those holds.
const KINDS: [&str; 5] = ["Int", "String", "Part", "String", "[Int]"];
const GROUP: usize = 2;

#[derive(Clone)]
struct Slot {
    name: String,
    former: Option<String>,
    is_there: bool,
    /// What it must show whenever it is there.
    value: Value,
}

fn sdl(type_name: &str, former: Option<&str>, slots: &[Slot]) -> String {
    let renamed = |former: Option<&str>| former.map(|name| format!("@renamed(from: {name:?})")).unwrap_or_default();
    let field = |at: usize| {
        slots[at]
            .is_there
            .then(|| format!("{}: {} {}\n", slots[at].name, KINDS[at], renamed(slots[at].former.as_deref())))
    };
    let [top, inner] = [0..3, 3..5].map(|range| range.filter_map(field).collect::<String>());
    format!("type {type_name} @page {} {{ kept: ID\n{top} }}\ntype Part {{ kept: ID\n{inner} }}", renamed(former))
}

fn shown(slots: &[Slot]) -> Value {
    let object = |range: std::ops::Range<usize>| {
        Value::from_iter(
            slots[range]
                .iter()
                .filter(|own| own.is_there && !own.value.is_null())
                .map(|own| (own.name.clone(), own.value.clone())),
        )
    };
    let mut all = object(0..3);
    if all.get(&slots[GROUP].name).is_some() {
        all[&slots[GROUP].name] = object(3..5);
    }
    all["kept"] = "1".into();
    all
}

#[test]
fn no_change_of_the_model_loses_a_value() {
    for seed in 0..3 {
        let (Site { admin, .. }, mut rng, mut steps) =
            (&Site::new(), StdRng::seed_from_u64(seed), vec![format!("seed {seed}")]);
        let mut slots =
            Vec::from_iter((0..5).map(|at| Slot { name: format!("f{at}"), former: None, is_there: true, value: NULL }));
        let (mut type_name, mut versions) = ("T".to_owned(), Vec::new());
        admin.set_model(&sdl(&type_name, None, &slots)).unwrap();
        let id = admin.typed("T", "A", json!({ "kept": "1" }));
        for step in 1..80 {
            let (at, action, mut former_type) = (rng.random_range(0..5), rng.random_range(0..8), None);
            match action {
                0 | 1 => (slots[at].is_there, slots[at].former) = (!slots[at].is_there, None),
                2 if slots[at].is_there => {
                    slots[at].former = Some(std::mem::replace(&mut slots[at].name, format!("n{step}")))
                }
                3 => former_type = Some(std::mem::replace(&mut type_name, format!("T{step}"))),
                4 if !versions.is_empty() => {
                    let (version, values): &(Value, Vec<Slot>) = &versions[rng.random_range(0..versions.len())];
                    admin
                        .mutate("restoreRevision", json!({ "articleId": id, "locale": "en", "version": version }), "id")
                        .unwrap();
                    slots.iter_mut().zip(values).for_each(|(slot, then)| slot.value = then.value.clone());
                }
                _ if slots[at].is_there && slots[at.min(GROUP)].is_there && at != GROUP => {
                    // A group that is given anew holds only what the model shows of it.
                    slots[3..].iter_mut().filter(|own| at > GROUP && !own.is_there).for_each(|own| own.value = NULL);
                    slots[at].value =
                        [json!(step), json!(format!("s{step}")), NULL, json!(format!("s{step}")), json!([step])][at]
                            .take();
                    if at > GROUP {
                        slots[GROUP].value = json!({});
                    }
                    let name = &slots[at.min(GROUP)].name;
                    admin.set_values(&id, json!({ name: shown(&slots)[name] })).unwrap();
                    versions.push((
                        admin.read(&id, "translations { version }")["translations"][0]["version"].take(),
                        slots.clone(),
                    ));
                }
                _ => {}
            }
            steps.push(format!("action {action} on {at}"));
            admin.break_model(&sdl(&type_name, former_type.as_deref(), &slots)).unwrap();
            assert_eq!(admin.values(&id), shown(&slots), "{steps:#?}");
        }
        assert!(versions.len() > 3, "{steps:#?}");
    }
}
