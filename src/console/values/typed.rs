//! One field's value as a form has it, where every scalar is text.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::EDIT;
use crate::{
    console::form::Form,
    domain::{
        Error, Problem, message,
        model::{Entry, Field, Holds, Id, MAX_LEVELS, Model, Object, TYPE_KEY},
    },
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Typed {
    /// A scalar, which is empty where there is none. A reference is `#12`.
    Text(String),
    /// A list. A group that is not in a list is one too, of at most one entry.
    List(Vec<Typed>),
    /// A group's type, and its values by their fields.
    Group(Id, Vec<(Id, Typed)>),
}

/// The id in a reference as its control shows it, such as `Tea #12`.
pub fn id_in(text: &str) -> Option<i64> {
    text.trim_end().rsplit_once('#')?.1.parse().ok()
}

fn has_entries(field: &Field) -> bool {
    field.is_list || field.holds.is_group()
}

impl Typed {
    pub fn of_stored(model: &Model, field: &Field, stored: Option<&Value>) -> Self {
        let mut entries = model.entries(field, stored).map(|entry| match entry {
            Entry::Media(id) | Entry::Article(id) => Self::Text(format!("#{id}")),
            Entry::Plain(Value::String(time)) if field.holds == Holds::DateTime => {
                let time = time.trim_end_matches('Z');
                Self::Text(time.strip_suffix(":00.000").or(time.strip_suffix(".000")).unwrap_or(time).into())
            }
            Entry::Plain(Value::String(text)) => Self::Text(text.replace("\r\n", "\n").replace('\r', "\n")),
            Entry::Plain(other) => {
                Self::Text(other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()))
            }
            Entry::Group(group, object) => Self::Group(
                group.id,
                group.fields.iter().map(|own| (own.id, Self::of_stored(model, own, own.within(object)))).collect(),
            ),
        });
        if has_entries(field) {
            Self::List(entries.filter(|one| !one.is_empty()).collect())
        } else {
            entries.next().unwrap_or(Self::Text(String::new()))
        }
    }

    /// Reads the controls whose names begin with `name`, and does to a list what the button that was pressed says.
    pub fn of_controls(model: &Model, field: &Field, form: &Form, name: &str, level: usize) -> Self {
        let entry = |name: &str, text: &str| {
            if !field.holds.is_group() {
                let id = id_in(text).filter(|_| matches!(field.holds, Holds::Article | Holds::Media));
                return Some(Self::Text(id.map_or(text.into(), |id| format!("#{id}"))));
            }
            let group =
                model.groups_of(field).into_iter().find(|own| level <= MAX_LEVELS && own.id.to_string() == text)?;
            let inner =
                |own: &Field| (own.id, Self::of_controls(model, own, form, &format!("{name}.{}", own.id), level + 1));
            Some(Self::Group(group.id, group.fields.iter().map(inner).collect()))
        };
        if !has_entries(field) {
            return entry(name, form.get(name)).unwrap_or(Self::Text(String::new()));
        }
        let names = (0..).map(|index| format!("{name}.{index}")).take_while(|own| form.has(own));
        let mut all = Vec::from_iter(names.filter_map(|own| entry(&own, form.get(&own))));
        let edit = Vec::from_iter(form.get(EDIT).split(' '));
        let index = edit.get(2).and_then(|index| index.parse::<usize>().ok()).filter(|&index| index < all.len());
        match (&edit[..], index) {
            ([""], _) => all.retain(|one| !one.is_empty()),
            ([_, list, ..], _) if *list != name => {}
            (["add", _, group], _) => all.extend(entry("", group)),
            (["remove", ..], Some(index)) => _ = all.remove(index),
            (["up", ..], Some(index @ 1..)) => all.swap(index - 1, index),
            _ => {}
        }
        Self::List(all)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.trim().is_empty(),
            Self::List(all) => all.is_empty(),
            Self::Group(..) => false,
        }
    }

    pub fn entries(&self) -> &[Self] {
        if let Self::List(all) = self { all } else { std::slice::from_ref(self) }
    }

    /// What a group has for one of its fields.
    pub fn within(&self, field: &Field) -> Option<&Self> {
        let Self::Group(_, values) = self else { return None };
        values.iter().find(|(id, _)| *id == field.id).map(|(_, own)| own)
    }

    /// Each reference at any depth, with what it refers to.
    pub fn references<'a>(&'a mut self, model: &Model, field: &Field) -> Vec<(Holds, &'a mut String)> {
        match self {
            Self::Text(text) => {
                Vec::from_iter(matches!(field.holds, Holds::Article | Holds::Media).then_some((field.holds, text)))
            }
            Self::List(all) => all.iter_mut().flat_map(|one| one.references(model, field)).collect(),
            Self::Group(id, values) => {
                let field_with = |field_id: Id| model.by_id(*id)?.fields.iter().find(|own| own.id == field_id);
                values
                    .iter_mut()
                    .filter_map(|(id, one)| Some(one.references(model, field_with(*id)?)))
                    .flatten()
                    .collect()
            }
        }
    }

    /// The references that were typed as words.
    pub fn unresolved<'a>(&'a mut self, model: &Model, field: &Field) -> Vec<(Holds, &'a mut String)> {
        self.references(model, field)
            .into_iter()
            .filter(|(_, text)| !text.trim().is_empty() && id_in(text).is_none())
            .collect()
    }

    /// The value as the API takes it. What is no number or time stays text, for saving to refuse.
    pub fn as_given(&self, model: &Model, field: &Field, path: &str, errors: &mut Vec<Error>) -> Value {
        match (self, field.holds) {
            _ if self.is_empty() => Value::Null,
            (Self::List(all), _) if field.is_list => all
                .iter()
                .enumerate()
                .map(|(index, one)| one.as_given(model, field, &format!("{path}.{index}"), errors))
                .collect(),
            (Self::List(all), _) => all[0].as_given(model, field, path, errors),
            (Self::Group(id, _), _) => {
                let Some(group) = model.by_id(*id) else { return Value::Null };
                let given = |own: &Field| {
                    Some((
                        own.name.clone(),
                        self.within(own)?.as_given(model, own, &format!("{path}.{}", own.name), errors),
                    ))
                };
                Object::from_iter(
                    [(TYPE_KEY.into(), json!(group.name))].into_iter().chain(group.fields.iter().filter_map(given)),
                )
                .into()
            }
            (Self::Text(text), Holds::Article | Holds::Media) => {
                let unknown =
                    if field.holds == Holds::Media { message!("value-no-file") } else { message!("article-unknown") };
                errors.extend(id_in(text).is_none().then(|| Problem::invalid(unknown).at(path.to_owned())));
                json!(id_in(text))
            }
            (Self::Text(text), Holds::Int | Holds::Float) => {
                text.trim().parse::<f64>().ok().filter(|own| own.is_finite()).map_or(json!(text), Into::into)
            }
            (Self::Text(text), Holds::Boolean) => json!(text == "true"),
            (Self::Text(time), Holds::DateTime) => {
                json!(format!("{time}{}Z", if time.matches(':').count() == 1 { ":00" } else { "" }))
            }
            (Self::Text(text), _) => json!(text),
        }
    }
}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        json!(self).fmt(f)
    }
}
