//! The values of one text as they are stored, and what the present model shows of them.
//!
//! An object has each value under its field's id. A group also has its `type`, and a reference is `{"article": 12}` or
//! `{"media": 3}`, so that a text names its files without the model.

use serde_json::{Map, Value, json};

use super::{Field, Holds, Id, Model, TYPE_KEY, Type};

pub(super) const GROUP: &str = "type";
pub(super) const MEDIA: &str = "media";
pub(super) const ARTICLE: &str = "article";

pub type Object = Map<String, Value>;

/// Only the default translation has shared values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    pub shared: Object,
    pub translated: Object,
}

/// A field's value, or one of its list.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Plain(&'a Value),
    Media(i64),
    Article(i64),
    Group(&'a Type, &'a Object),
}

impl Values {
    pub fn from_stored(shared: Option<&str>, translated: Option<&str>) -> Self {
        let parse = |text: Option<&str>| text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        Self { shared: parse(shared), translated: parse(translated) }
    }

    /// The shared and the translated values as text, which is the same for the same values.
    pub fn to_stored(&self) -> [Option<String>; 2] {
        [&self.shared, &self.translated].map(|own| {
            let mut own = Value::Object(own.clone());
            own.sort_all_objects();
            (own != json!({})).then(|| own.to_string())
        })
    }

    /// What is in the stored text of any values that hold this field, and in no other.
    pub fn mark_of(field_id: Id) -> String {
        format!("\"{field_id}\":")
    }

    pub fn get(&self, field: &Field) -> Option<&Value> {
        field.within(if field.is_shared { &self.shared } else { &self.translated })
    }

    /// What is served of a translation: its own values, and those of the `original` that it lacks.
    pub fn over(self, mut original: Self) -> Self {
        original.translated.extend(self.translated);
        original
    }

    /// The files that they hold, shown or hidden.
    pub fn media_ids(&self) -> Vec<i64> {
        self.ids_under(MEDIA)
    }

    /// The articles that they hold, shown or hidden.
    pub fn article_ids(&self) -> Vec<i64> {
        self.ids_under(ARTICLE)
    }

    fn ids_under(&self, key: &str) -> Vec<i64> {
        let (mut ids, mut waiting) = (Vec::new(), Vec::from_iter(self.shared.values().chain(self.translated.values())));
        while let Some(value) = waiting.pop() {
            ids.extend(value[key].as_i64());
            waiting.extend(value.as_array().into_iter().flatten());
            waiting.extend(value.as_object().into_iter().flat_map(Map::values));
        }
        ids
    }
}

impl Field {
    pub fn within<'a>(&self, object: &'a Object) -> Option<&'a Value> {
        object.get(&self.id.to_string())
    }
}

impl Model {
    /// The entries of a stored value, without those of a group or an enum's value that the model has lost.
    pub fn entries<'a>(&'a self, field: &'a Field, stored: Option<&'a Value>) -> impl Iterator<Item = Entry<'a>> {
        let all = stored.map_or(&[][..], |own| own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice));
        let groups = self.groups_of(field);
        all.iter().filter_map(move |one| match field.holds {
            Holds::Media => one[MEDIA].as_i64().map(Entry::Media),
            Holds::Article => one[ARTICLE].as_i64().map(Entry::Article),
            Holds::Enum(_) => self.choices_of(field).iter().any(|(name, _)| one == name).then_some(Entry::Plain(one)),
            Holds::Group(_) | Holds::Union(_) => {
                Some(Entry::Group(groups.iter().find(|own| one[GROUP] == own.id)?, one.as_object()?))
            }
            _ => Some(Entry::Plain(one)),
        })
    }

    /// The fields at the top of the type that these values are of.
    pub fn fields_of(&self, values: &Values) -> &[Field] {
        let id = values.shared.keys().chain(values.translated.keys()).find_map(|key| key.parse::<Id>().ok());
        let owner =
            self.article_types().find(|own| own.fields.iter().chain(&own.removed).any(|field| Some(field.id) == id));
        owner.map_or(&[], |own| &own.fields)
    }

    /// The values in the form in which they are given: by name, with references as ids.
    pub fn as_given(&self, values: &Values) -> Object {
        let given = |field: &Field| Some((field.name.clone(), self.value_as_given(field, values.get(field))?));
        self.fields_of(values).iter().filter_map(given).collect()
    }

    pub fn value_as_given(&self, field: &Field, stored: Option<&Value>) -> Option<Value> {
        let mut entries = self.entries(field, Some(stored?)).map(|entry| match entry {
            Entry::Plain(value) => value.clone(),
            Entry::Media(id) | Entry::Article(id) => id.to_string().into(),
            Entry::Group(group, object) => {
                let member =
                    matches!(field.holds, Holds::Union(_)).then(|| (TYPE_KEY.into(), group.name.as_str().into()));
                let given = |own: &Field| Some((own.name.clone(), self.value_as_given(own, own.within(object))?));
                Value::Object(member.into_iter().chain(group.fields.iter().filter_map(given)).collect())
            }
        });
        if field.is_list { Some(entries.collect()) } else { entries.next() }
    }

    /// Every entry that is shown, at any depth, with its field and its path, such as `values.ingredients.1.name`.
    pub fn walk<'a>(&'a self, values: &'a Values) -> Vec<(String, &'a Field, Entry<'a>)> {
        let mut all = Vec::new();
        for field in self.fields_of(values) {
            self.walk_field("values", field, values.get(field), &mut all);
        }
        all
    }

    fn walk_field<'a>(
        &'a self,
        above: &str,
        field: &'a Field,
        stored: Option<&'a Value>,
        all: &mut Vec<(String, &'a Field, Entry<'a>)>,
    ) {
        for (index, entry) in self.entries(field, stored).enumerate() {
            let path = if field.is_list {
                format!("{above}.{}.{index}", field.name)
            } else {
                format!("{above}.{}", field.name)
            };
            all.push((path.clone(), field, entry));
            if let Entry::Group(group, object) = entry {
                group.fields.iter().for_each(|own| self.walk_field(&path, own, own.within(object), all));
            }
        }
    }

    /// `body`, and after it the words of the values, as one text for search.
    pub fn prose(&self, body: &str, values: &Values) -> String {
        let words = self.walk(values).into_iter().filter_map(|(_, field, entry)| match entry {
            Entry::Plain(Value::String(text)) if field.holds.is_words() => Some(text.as_str()),
            _ => None,
        });
        Vec::from_iter([body].into_iter().chain(words)).join("\n\n")
    }

    /// The paths of the required values that a text of type `own` lacks. A translation may leave any to its original.
    pub fn lacking(&self, own: &Type, values: &Values, is_original: bool) -> Vec<String> {
        let lacks = |field: &Field, stored| {
            let is_blank = |entry| matches!(entry, Entry::Plain(Value::String(text)) if text.trim().is_empty());
            field.is_required && self.entries(field, stored).all(is_blank)
        };
        let at_the_top = own.fields.iter().filter(|field| is_original || values.get(field).is_some());
        let at_the_top = at_the_top.filter(|field| lacks(field, values.get(field)));
        let mut paths = Vec::from_iter(at_the_top.map(|field| format!("values.{}", field.name)));
        for (path, _, entry) in self.walk(values) {
            if let Entry::Group(group, object) = entry {
                let lacking = group.fields.iter().filter(|field| lacks(field, field.within(object)));
                paths.extend(lacking.map(|field| format!("{path}.{}", field.name)));
            }
        }
        paths
    }
}
