//! The model: the content types of a site, and the values that articles of those types hold.
//!
//! Types and fields have ids that never change and are never used again. Values are stored under those ids, so a rename
//! rewrites nothing, and a removed field's values are still there when it comes back.

mod changes;
mod filter_keys;
mod given;
mod parse;
mod values;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

pub use changes::{Change, Obstacle};
pub use filter_keys::REFERENCE_OFFSET;
pub use given::{Applied, MAX_ENTRIES, MAX_LEVELS, Reference};
pub use values::{Entry, Object, Values};

use super::{Kind, Problem, message};

pub type Id = i32;

/// The name under which an object tells its type.
pub const TYPE_KEY: &str = "_type";

/// The database holds this as JSON, so the names of its parts must not change.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Model {
    /// Tells the stored models of a database apart. It is 0 where there is none.
    #[serde(skip)]
    pub version: i64,
    /// The model as it was written.
    #[serde(skip)]
    pub sdl: String,
    pub types: Vec<Type>,
    /// The types that earlier models had, the most recently removed first.
    removed: Vec<Type>,
    last_id: Id,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    pub id: Id,
    pub name: String,
    pub description: Option<String>,
    pub nature: Nature,
    /// What the slugs of data begin with. It comes from the type's first name, so that a rename changes no slug.
    pub slug_prefix: String,
    pub fields: Vec<Field>,
    /// The fields that it had, the most recently removed first.
    removed: Vec<Field>,
    /// The groups of a union.
    pub members: Vec<Id>,
    /// The values of an enum, with their descriptions.
    pub choices: Vec<(String, Option<String>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Nature {
    Post,
    Page,
    Data,
    Single,
    Group,
    Union,
    Enum,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub id: Id,
    pub name: String,
    /// The name in its `@renamed`, under which it is still served.
    pub former_name: Option<String>,
    pub description: Option<String>,
    pub holds: Holds,
    /// The type that `@of` limits its articles to.
    pub of: Option<Id>,
    pub is_list: bool,
    pub is_required: bool,
    /// Whether all languages have one value. It is false for every field of a group.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, Serialize, Deserialize)]
pub enum Holds {
    String,
    Markdown,
    #[strum(serialize = "ID")]
    Code,
    Int,
    Float,
    Boolean,
    Date,
    DateTime,
    Url,
    Media,
    Article,
    #[strum(disabled)]
    Enum(Id),
    #[strum(disabled)]
    Group(Id),
    #[strum(disabled)]
    Union(Id),
}

impl Model {
    pub fn by_id(&self, id: Id) -> Option<&Type> {
        self.types.iter().find(|own| own.id == id)
    }

    /// The type of an article. Only a deleted article can have one that the model has lost.
    pub fn type_of(&self, type_id: Option<Id>) -> Option<&Type> {
        self.by_id(type_id?).filter(|own| own.kind().is_some())
    }

    pub fn article_types(&self) -> impl Iterator<Item = &Type> {
        self.types.iter().filter(|own| own.kind().is_some())
    }

    pub fn article_type(&self, name: &str) -> Result<&Type, Problem> {
        let found = self.article_types().find(|own| own.name == name);
        found.ok_or_else(|| Problem::invalid(message!("type-unknown", name = name)))
    }

    /// The groups that a field can hold: one, a union's, or none.
    pub fn groups_of(&self, field: &Field) -> Vec<&Type> {
        match field.holds {
            Holds::Group(id) => Vec::from_iter(self.by_id(id)),
            Holds::Union(id) => {
                self.by_id(id).iter().flat_map(|own| &own.members).filter_map(|&id| self.by_id(id)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn choices_of(&self, field: &Field) -> &[(String, Option<String>)] {
        field.holds.type_id().and_then(|id| self.by_id(id)).map_or(&[], |own| &own.choices)
    }

    /// The name of what a field holds, as the model spells it.
    pub fn name_of(&self, holds: Holds) -> String {
        match holds.type_id() {
            Some(id) => self.by_id(id).map(|own| own.name.clone()).unwrap_or_default(),
            None => holds.to_string(),
        }
    }
}

impl Type {
    /// The kind of its articles, if it is a type of articles.
    pub fn kind(&self) -> Option<Kind> {
        match self.nature {
            Nature::Post => Some(Kind::Post),
            Nature::Page => Some(Kind::Page),
            Nature::Data | Nature::Single => Some(Kind::Data),
            Nature::Group | Nature::Union | Nature::Enum => None,
        }
    }

    /// The field that has this name, or had it and says so with `@renamed`.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|own| own.name == name || own.former_name.as_deref() == Some(name))
    }

    /// The fields that lists can filter and sort by.
    pub fn filterable(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|own| own.is_filterable())
    }
}

impl Field {
    pub fn is_filterable(&self) -> bool {
        self.is_shared && !self.holds.is_group()
    }
}

impl Holds {
    pub fn type_id(self) -> Option<Id> {
        if let Self::Enum(id) | Self::Group(id) | Self::Union(id) = self { Some(id) } else { None }
    }

    pub fn is_group(self) -> bool {
        matches!(self, Self::Group(_) | Self::Union(_))
    }

    /// Whether it is words in some language, which search reads and translators translate.
    pub fn is_words(self) -> bool {
        matches!(self, Self::String | Self::Markdown)
    }
}
