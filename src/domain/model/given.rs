//! Checks values as a caller gives them, by name, and turns them into the stored form.

use chrono::NaiveDate;
use serde_json::{Value, json};

use super::{
    Field, Holds, Id, Model, Object, TYPE_KEY, Type, Values,
    values::{ARTICLE, GROUP, MEDIA},
};
use crate::domain::{FieldError, Problem, ProblemKind, Time, message, parse_article_id, parse_id, text, web_url};

const MAX_BYTES: usize = 256 * 1024;
pub const MAX_LEVELS: usize = 10;
pub const MAX_ENTRIES: usize = 500;
const MAX_ERRORS: usize = 1000;

/// The outcome of giving values. `values` counts only if there are no errors, and every reference is sound.
#[derive(Default)]
pub struct Applied {
    pub values: Values,
    pub references: Vec<Reference>,
    pub errors: Vec<FieldError>,
}

/// A file or an article that was given, which only the database can vouch for.
pub struct Reference {
    pub path: String,
    pub id: i64,
    pub is_media: bool,
    pub of: Option<Id>,
}

impl Model {
    /// Applies the `given` values to those that a text had `before`.
    pub fn apply(&self, own: &Type, given: &Value, before: &Values, is_original: bool) -> Applied {
        let mut applied = Applied { values: before.clone(), ..Applied::default() };
        for (path, field, value) in applied.named(own, given, "values") {
            if field.is_shared && !is_original {
                applied.refuse(&path, Problem::not_allowed(message!("value-is-shared")));
                continue;
            }
            let stored = applied.value(self, field, value, &path, 1);
            // A value that is sent back as it was read stays as it is stored, with whatever the model hides in it.
            if self.value_as_given(field, stored.as_ref()) != self.value_as_given(field, before.get(field)) {
                let Values { shared, translated } = &mut applied.values;
                let (object, key) = (if field.is_shared { shared } else { translated }, field.id.to_string());
                object.shift_remove(&key);
                object.extend(stored.map(|stored| (key, stored)));
            }
        }
        if applied.values.to_stored().iter().flatten().map(String::len).sum::<usize>() > MAX_BYTES {
            let message = message!("values-too-large", max = MAX_BYTES / 1024);
            applied.refuse("values", Problem { kind: ProblemKind::TooLong(MAX_BYTES), message });
        }
        applied
    }

    /// The stored form of one entry that is no group.
    pub(super) fn scalar(&self, field: &Field, given: &Value) -> Result<Value, Problem> {
        let (text, invalid) = (given.as_str(), Problem::invalid);
        text.map_or(Ok(()), text::storable)?;
        let code = || text.map(String::from).or(given.as_i64().map(|number| number.to_string()));
        let one_line = |text: &String| !text.contains(['\n', '\r']);
        match field.holds {
            Holds::String => {
                text.map(String::from).filter(one_line).map(Into::into).ok_or(invalid(message!("value-no-line")))
            }
            Holds::Code => code().filter(one_line).map(Into::into).ok_or(invalid(message!("value-no-line"))),
            Holds::Markdown => text.map(Into::into).ok_or(invalid(message!("value-no-text"))),
            Holds::Int => {
                let whole = given.as_f64().filter(|&number| f64::from(number as i32) == number);
                whole.map(|number| json!(number as i32)).ok_or(invalid(message!("value-no-int", max = i32::MAX)))
            }
            // Adding zero makes -0 the same as 0.
            Holds::Float => {
                given.as_f64().map(|number| json!(number + 0.0)).ok_or(invalid(message!("value-no-number")))
            }
            Holds::Boolean => given.as_bool().map(Into::into).ok_or(invalid(message!("value-no-boolean"))),
            Holds::Date => text.filter(|text| is_date(text)).map(Into::into).ok_or(invalid(message!("value-no-date"))),
            Holds::DateTime => Ok(Time::parse(text.unwrap_or_default())?.to_string().into()),
            Holds::Url => {
                text.map(str::trim).filter(|text| is_url(text)).map(Into::into).ok_or(invalid(message!("value-no-url")))
            }
            Holds::Media => Ok(json!({ MEDIA: parse_id(&code().unwrap_or_default())? })),
            Holds::Article => Ok(json!({ ARTICLE: parse_article_id(&code().unwrap_or_default())? })),
            Holds::Enum(_) | Holds::Group(_) | Holds::Union(_) => {
                let names = Vec::from_iter(self.choices_of(field).iter().map(|(name, _)| name.as_str()));
                let refusal =
                    || invalid(message!("value-no-choice", choices = names[..names.len().min(20)].join(", ")));
                text.filter(|text| names.contains(text)).map(Into::into).ok_or_else(refusal)
            }
        }
    }
}

impl Applied {
    pub fn refuse(&mut self, path: &str, problem: Problem) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(FieldError { field: path.to_owned().into(), problem });
        }
    }

    /// The path, the field and the value of each entry of `given` that names a field.
    fn named<'a>(&mut self, own: &'a Type, given: &'a Value, above: &str) -> Vec<(String, &'a Field, &'a Value)> {
        let mut all = Vec::<(String, &Field, &Value)>::new();
        if !given.is_object() {
            self.refuse(above, Problem::invalid(message!("value-no-object")));
        }
        for (name, value) in given.as_object().into_iter().flatten() {
            let path = format!("{above}.{}", &name[..name.floor_char_boundary(200)]);
            match own.field(name) {
                None if name == TYPE_KEY && *value == own.name => {}
                None => self.refuse(&path, Problem::not_allowed(message!("field-unknown", name = own.name))),
                Some(field) if all.iter().any(|(_, earlier, _)| earlier.id == field.id) => {
                    self.refuse(&path, Problem::not_allowed(message!("field-twice", name = field.name)))
                }
                Some(field) => all.push((path, field, value)),
            }
        }
        all
    }

    fn value(&mut self, model: &Model, field: &Field, given: &Value, path: &str, level: usize) -> Option<Value> {
        let problem = match given {
            Value::Null => return None,
            _ if !field.is_list => return self.entry(model, field, given, path, level),
            Value::Array(all) if all.len() <= MAX_ENTRIES => {
                let entry = |(index, one)| self.entry(model, field, one, &format!("{path}.{index}"), level);
                return Some(all.iter().enumerate().filter_map(entry).collect());
            }
            Value::Array(_) => Problem::limit(MAX_ENTRIES, message!("list-too-long", max = MAX_ENTRIES)),
            _ => Problem::invalid(message!("value-no-list")),
        };
        self.refuse(path, problem);
        None
    }

    fn entry(&mut self, model: &Model, field: &Field, given: &Value, path: &str, level: usize) -> Option<Value> {
        if field.holds.is_group() {
            return self.group(model, field, given, path, level).map(Value::Object);
        }
        let stored = model.scalar(field, given).map_err(|problem| self.refuse(path, problem)).ok()?;
        if let Some(id) = stored[MEDIA].as_i64().or(stored[ARTICLE].as_i64()) {
            self.references.push(Reference {
                path: path.into(),
                id,
                is_media: field.holds == Holds::Media,
                of: field.of,
            });
        }
        Some(stored)
    }

    fn group(&mut self, model: &Model, field: &Field, given: &Value, path: &str, level: usize) -> Option<Object> {
        let groups = model.groups_of(field);
        let group = groups.iter().find(|own| matches!(field.holds, Holds::Group(_)) || given[TYPE_KEY] == own.name);
        match group {
            _ if !given.is_object() => self.refuse(path, Problem::invalid(message!("value-no-object"))),
            _ if level > MAX_LEVELS => {
                self.refuse(path, Problem::limit(MAX_LEVELS, message!("values-too-deep", max = MAX_LEVELS)))
            }
            None => {
                let message = message!(
                    "value-no-choice",
                    choices = Vec::from_iter(groups.iter().map(|own| &*own.name)).join(", ")
                );
                let kind = if given[TYPE_KEY].is_null() { ProblemKind::Required } else { ProblemKind::Invalid };
                self.refuse(&format!("{path}.{TYPE_KEY}"), Problem { kind, message });
            }
            Some(group) => {
                let mut object = Object::from_iter([(GROUP.into(), group.id.into())]);
                for (path, field, value) in self.named(group, given, path) {
                    object.extend(
                        self.value(model, field, value, &path, level + 1).map(|own| (field.id.to_string(), own)),
                    );
                }
                return Some(object);
            }
        }
        None
    }
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.parse::<NaiveDate>().is_ok_and(|day| day.to_string() == text)
}

/// Whether a front end can put `text` in a link as it is. A path must not be one that browsers read as a host.
fn is_url(text: &str) -> bool {
    let (scheme, rest) = text.split_once(':').unwrap_or_default();
    !text.contains(char::is_control)
        && match scheme.to_ascii_lowercase().as_str() {
            _ if text.starts_with('/') => !text[1..].starts_with(['/', '\\']),
            "http" | "https" => rest.starts_with("//") && web_url(text).is_some(),
            "mailto" | "tel" => !rest.is_empty(),
            _ => false,
        }
}
