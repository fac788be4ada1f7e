//! A post's custom fields as the values of a type, also as Advanced Custom Fields stores groups, repeaters and layouts.

use serde_json::{Value, json};

use super::{blog::Blog, wxr::Element};
use crate::{
    domain::model::{Field, Holds, MAX_ENTRIES, MAX_LEVELS, Model, Object, TYPE_KEY, Type},
    transfer::{html, loose_values::is_spelling_of},
};

pub struct CustomFields<'a> {
    model: &'a Model,
    blog: &'a Blog,
    /// Each key and value. A key that begins with an underscore is a plug-in's own.
    all: Vec<(&'a str, &'a str)>,
}

impl<'a> CustomFields<'a> {
    pub fn of(model: &'a Model, blog: &'a Blog, item: &'a Element) -> Self {
        let all = item.all("wp:postmeta").map(|meta| (meta.get("wp:meta_key"), meta.get("wp:meta_value")));
        Self { model, blog, all: all.filter(|(key, value)| !key.starts_with('_') && !value.is_empty()).collect() }
    }

    pub fn values(&self, own: &Type) -> Object {
        self.under(own, "", 0)
    }

    /// The values whose keys begin with `prefix`.
    fn under(&self, own: &Type, prefix: &str, level: usize) -> Object {
        let letters = |key: &str| key.replace(['_', '-'], "").to_lowercase();
        let is_there =
            level <= MAX_LEVELS && self.all.iter().any(|(key, _)| letters(key).starts_with(&letters(prefix)));
        let value = |field: &Field| {
            let mut entries = self.entries(field, &format!("{prefix}{}", field.name), level);
            let value = if field.is_list && !entries.is_empty() { entries.into() } else { entries.drain(..).next()? };
            Some((field.name.clone(), value))
        };
        own.fields.iter().filter(|_| is_there).filter_map(value).collect()
    }

    fn entries(&self, field: &Field, key: &str, level: usize) -> Vec<Value> {
        let own = self.all.iter().filter(|(own, _)| is_spelling_of(own, key));
        let texts = Vec::from_iter(own.flat_map(|(_, value)| unserialised(value)));
        let (groups, row) =
            (self.model.groups_of(field), |group, index| self.under(group, &format!("{key}_{index}_"), level + 1));
        match field.holds {
            Holds::Group(_) if field.is_list => {
                let count = texts.first().and_then(|count| count.parse().ok()).unwrap_or(0).min(MAX_ENTRIES + 1);
                (0..count).map(|index| row(groups[0], index)).filter(|row| !row.is_empty()).map(Value::Object).collect()
            }
            Holds::Group(_) => {
                let group = self.under(groups[0], &format!("{key}_"), level + 1);
                Vec::from_iter((!group.is_empty()).then_some(group.into()))
            }
            Holds::Union(_) => {
                let layout = |(index, name): (usize, &&str)| {
                    let group = groups.iter().find(|group| is_spelling_of(name, &group.name));
                    let mut object = group.map(|group| row(group, index)).unwrap_or_default();
                    object.insert(TYPE_KEY.into(), json!(name));
                    object.into()
                };
                texts.iter().take(MAX_ENTRIES + 1).enumerate().map(layout).collect()
            }
            _ => texts.into_iter().map(|text| self.plain(field, text)).collect(),
        }
    }

    fn plain(&self, field: &Field, text: &str) -> Value {
        match (field.holds, self.blog.shared.attachments.get(text)) {
            (Holds::Media, Some((url, alt))) => json!({ "url": url, "alt": alt }),
            (Holds::Markdown, _) if text.contains("</") => html::to_markdown(text).unwrap_or(text.into()).into(),
            _ => text.into(),
        }
    }
}

/// The items of a list as PHP serialises it, or else the one value.
fn unserialised(value: &str) -> Vec<&str> {
    if !pattern!(r"^a:\d+:\{").is_match(value) {
        return vec![value];
    }
    let items = pattern!(r#"(?s)i:\d+;(?:s:\d+:"(.*?)"|[id]:([-\d.]+));"#).captures_iter(value);
    items.filter_map(|item| item.get(1).or(item.get(2))).map(|item| item.as_str()).collect()
}
