//! Values as other programs write them: with keys in any spelling, and scalars as text.

use serde_json::{Value, json};

use super::{Dates, dates::instant, markdown::switch};
use crate::domain::model::{Field, Holds, Id, MAX_LEVELS, Model, Object, TYPE_KEY, Type};

/// One `--type`: where pages come from, and the name of the type that they get.
#[derive(Clone)]
pub struct Typing {
    pub source: String,
    name: String,
}

type Leaf<'a, 'm> = &'a mut dyn FnMut(&'m Field, &Value) -> Option<Value>;

impl Typing {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (source, name) = text.rsplit_once('=').ok_or("write it as recipes=Recipe")?;
        let source = source.trim().replace('\\', "/").trim_start_matches("./").trim_matches('/').into();
        Ok(Self { source, name: name.trim().into() })
    }

    pub fn resolve(all: &[Self], model: &Model) -> anyhow::Result<Vec<(String, Id)>> {
        all.iter().map(|own| Ok((own.source.clone(), model.article_type(&own.name)?.id))).collect()
    }
}

/// Whether `key` is `name`, in any letter case and with or without separators.
pub fn is_spelling_of(key: &str, name: &str) -> bool {
    let plain = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    plain(key) == plain(name)
}

pub fn field_for<'m>(own: &'m Type, key: &str) -> Option<&'m Field> {
    own.field(key).or_else(|| own.fields.iter().find(|field| is_spelling_of(key, &field.name)))
}

/// `given` with each key as its field spells it, and with what `leaf` makes of each entry that is no group.
/// What fits no field stays, so that saving it names the cause.
pub fn map_leaves<'m>(model: &'m Model, own: &'m Type, given: &Object, leaf: Leaf<'_, 'm>) -> Object {
    map_level(model, own, given, leaf, 0)
}

fn map_level<'m>(model: &'m Model, own: &'m Type, given: &Object, leaf: Leaf<'_, 'm>, level: usize) -> Object {
    let mut mapped = Object::new();
    for (key, value) in given {
        let Some(field) = field_for(own, key).filter(|_| level <= MAX_LEVELS && !value.is_null()) else {
            mapped.insert(key.clone(), value.clone());
            continue;
        };
        let mut entry = |one: &Value| match one.as_object().filter(|_| field.holds.is_group()) {
            None => leaf(field, one),
            Some(object) => Some(match group_of(model, field, object) {
                Some((group, mut object)) => {
                    object = map_level(model, group, &object, leaf, level + 1);
                    object.extend(matches!(field.holds, Holds::Union(_)).then(|| (TYPE_KEY.into(), json!(group.name))));
                    object.into()
                }
                None => one.clone(),
            }),
        };
        let value = match value {
            Value::Array(all) if field.is_list => all.iter().filter(|one| !one.is_null()).filter_map(entry).collect(),
            one if field.is_list => entry(one).into_iter().collect(),
            one => entry(one).unwrap_or_default(),
        };
        mapped.insert(field.name.clone(), value);
    }
    mapped
}

/// The group that an object is of, and the object without the key that says so.
fn group_of<'m>(model: &'m Model, field: &Field, object: &Object) -> Option<(&'m Type, Object)> {
    let (groups, mut rest) = (model.groups_of(field), object.clone());
    if let Holds::Group(_) = field.holds {
        return Some((groups.first()?, rest));
    }
    let name = rest.shift_remove(TYPE_KEY).or_else(|| rest.shift_remove("type"))?;
    Some((groups.into_iter().find(|own| name.as_str().is_some_and(|name| is_spelling_of(name, &own.name)))?, rest))
}

/// A scalar in the form that its field takes. One that cannot be read so stays as it is, and blank text is no value.
pub fn scalar(model: &Model, field: &Field, value: &Value, dates: Dates) -> Result<Option<Value>, String> {
    let text = match value {
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => text.trim().to_owned(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        other => return Ok(Some(other.clone())),
    };
    // WordPress's custom fields write a day as 20240131.
    let date = || dates.read(&pattern!(r"^(\d{4})(\d\d)(\d\d)$").replace(&text, "$1-$2-$3"));
    let read = match field.holds {
        Holds::String | Holds::Code => Some(Vec::from_iter(text.lines().map(str::trim)).join(" ").into()),
        Holds::Markdown if !value.is_string() => Some(text.as_str().into()),
        Holds::Int | Holds::Float => text.parse::<f64>().ok().filter(|own| own.is_finite()).map(Into::into),
        Holds::Boolean => switch(&text).map(Into::into),
        Holds::Date => Some(date()?.date_naive().to_string().into()),
        Holds::DateTime => Some(instant(date()?).to_string().into()),
        _ => model.choices_of(field).iter().find(|(name, _)| is_spelling_of(&text, name)).map(|(name, _)| json!(name)),
    };
    Ok(Some(read.unwrap_or_else(|| value.clone())))
}
