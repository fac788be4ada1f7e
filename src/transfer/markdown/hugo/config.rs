//! Hugo's configuration, whose keys have any case.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::transfer::markdown::tree::{Tree, parts};

const FORMATS: &[&str] = &["toml", "yaml", "yml", "json"];

/// Reads the configuration as a production build sees it. Returns `None` if the site has none.
pub fn read(tree: &Tree) -> anyhow::Result<Option<Value>> {
    let mut config = tree.find(&["hugo", "config"], FORMATS).map(|file| tree.data(&file)).transpose()?.map(lower_case);
    for folder in ["config/_default", "config/production"] {
        for file in tree.files(folder)?.iter().filter(|file| FORMATS.iter().any(|format| file.ends_with(format))) {
            let (values, name) = (lower_case(tree.data(&Path::new(folder).join(file))?), parts(file).1.to_lowercase());
            let placed = match name.split_once('.') {
                None if name == "hugo" || name == "config" || values.get(&name).is_some() => values,
                None => json!({ name: values }),
                Some(("languages" | "hugo" | "config", language)) => json!({ "languages": { language: values } }),
                Some((key, language)) => json!({ "languages": { language: { key: values } } }),
            };
            merge(config.get_or_insert_default(), placed);
        }
    }
    Ok(config)
}

pub fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            from.into_iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value))
        }
        (_, Value::Null) => {}
        (into, from) => *into = from,
    }
}

pub fn lower_case(value: Value) -> Value {
    match value {
        Value::Object(entries) => entries
            .into_iter()
            .map(|(key, value)| (key.to_lowercase(), lower_case(value)))
            .collect::<Map<_, _>>()
            .into(),
        Value::Array(items) => items.into_iter().map(lower_case).collect(),
        plain => plain,
    }
}
