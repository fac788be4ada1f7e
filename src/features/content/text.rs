//! The text of a translation, and how it is stored now.

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{revision, set_aside_translation, staged_translation, translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, Select};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::HashSet;

use crate::{
    domain::{Details, Error, Locale, Result, Slug, media::mentions, message, model::Values},
    store::Db,
};

pub const MAX_TRANSLATIONS: i32 = 1000;

/// The parts of a translation that a version holds.
#[derive(Clone, Debug, Default, PartialEq, DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
pub struct Text {
    pub title: String,
    pub summary: Option<String>,
    pub body: String,
    pub metadata: Option<String>,
    /// The prefix of the slug, in place of the parent's slug.
    pub folder: Option<String>,
    /// The stored form of [`Values`].
    pub shared_values: Option<String>,
    pub translated_values: Option<String>,
}

/// A translation as it is stored now.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "revision::Entity")]
pub struct Saved {
    #[sea_orm(nested)]
    pub translation: translation::Model,
    pub version: i32,
    #[sea_orm(nested)]
    pub text: Text,
}

macro_rules! stored_in {
    ($($table:ident),+) => {$(
        impl From<$table::Model> for Text {
            fn from(row: $table::Model) -> Self {
                let $table::Model { title, summary, body, metadata, folder, shared_values, translated_values, .. } = row;
                Self { title, summary, body, metadata, folder, shared_values, translated_values }
            }
        }

        impl From<Text> for $table::ActiveModel {
            fn from(text: Text) -> Self {
                Self {
                    title: Set(text.title),
                    summary: Set(text.summary),
                    body: Set(text.body),
                    metadata: Set(text.metadata),
                    folder: Set(text.folder),
                    shared_values: Set(text.shared_values),
                    translated_values: Set(text.translated_values),
                    ..Default::default()
                }
            }
        }
    )+};
}
stored_in!(revision, staged_translation, set_aside_translation);

impl Text {
    /// A hash of the text. Exports hold it, so the way it is computed must not change.
    pub fn hash(&self) -> String {
        let mut parts = vec![json!(self.title), json!(self.summary), json!(self.body), json!(self.metadata)];
        parts.extend(self.folder.as_ref().map(|folder| json!({ "folder": folder })));
        parts.extend(self.has_values().then(|| json!({ "values": [self.shared_values, self.translated_values] })));
        STANDARD.encode(&Sha256::digest(json!(parts).to_string())[..15])
    }

    /// The parts that a translation is made from.
    pub fn words(&self) -> (&str, Option<&str>, &str, Option<&str>) {
        (&self.title, self.summary.as_deref(), &self.body, self.translated_values.as_deref())
    }

    /// Whether most of this text's words are in `other`, as after a correction.
    pub fn is_mostly(&self, other: &Self) -> bool {
        fn pieces(text: &Text) -> impl Iterator<Item = &str> {
            let (title, summary, body, values) = text.words();
            let parts = [title, summary.unwrap_or_default(), body, values.unwrap_or_default()];
            parts.into_iter().flat_map(|part| part.split(|c: char| !c.is_alphanumeric())).filter(|own| !own.is_empty())
        }
        let known: HashSet<_> = pieces(other).collect();
        pieces(self).filter(|own| known.contains(own)).count() * 2 >= pieces(self).count()
    }

    pub fn values(&self) -> Values {
        Values::from_stored(self.shared_values.as_deref(), self.translated_values.as_deref())
    }

    pub fn with_values(self, values: &Values) -> Self {
        let [shared_values, translated_values] = values.to_stored();
        Self { shared_values, translated_values, ..self }
    }

    pub fn values_size(&self) -> i32 {
        [&self.shared_values, &self.translated_values].into_iter().flatten().map(|own| own.len() as i32).sum()
    }

    pub fn has_values(&self) -> bool {
        self.values_size() > 0
    }

    pub fn has_same_values(&self, other: &Self) -> bool {
        (&self.shared_values, &self.translated_values) == (&other.shared_values, &other.translated_values)
    }

    /// The event details for the change from `before`, which is `None` for a new translation.
    pub fn difference_from(&self, before: Option<&Self>) -> Details {
        let blank = Self::default();
        let Self { summary, body, metadata, folder, .. } = before.unwrap_or(&blank);
        Details::new()
            .changed("title", before.map(|before| &before.title), &self.title)
            .withheld("summary", *summary != self.summary)
            .withheld("body", *body != self.body)
            .withheld("metadata", *metadata != self.metadata)
            .withheld("values", !self.has_same_values(before.unwrap_or(&blank)))
            .changed("folder", folder, &self.folder)
    }

    /// The parts that can hold an address.
    pub fn parts(&self) -> [&str; 5] {
        let Self { summary, metadata, shared_values, translated_values, .. } = self;
        let [a, b, c, d] =
            [summary, metadata, shared_values, translated_values].map(|own| own.as_deref().unwrap_or_default());
        [&self.body, a, b, c, d]
    }

    pub fn may_use_files(&self) -> bool {
        self.has_values() || self.parts().iter().any(|part| mentions(part).next().is_some())
    }

    pub fn parsed_metadata(&self) -> Result<Option<serde_json::Value>> {
        self.metadata.as_deref().map(serde_json::from_str).transpose().map_err(Error::internal)
    }
}

impl Saved {
    pub fn all() -> Select<translation::Entity> {
        translation::Entity::find().inner_join(revision::Entity)
    }

    pub async fn find(db: &Db, article_id: i64, locale: &Locale) -> Result<Option<Self>> {
        let found = Self::all()
            .filter(translation::Column::ArticleId.eq(article_id))
            .filter(translation::Column::Locale.eq(locale));
        Ok(found.into_partial_model().one(db).await?)
    }

    pub fn slug(&self) -> Slug {
        Slug::from_stored(self.translation.slug.clone())
    }
}

pub fn ensure_version(saved: Option<&Saved>, expected: Option<i32>) -> Result<()> {
    let present = saved.map_or(0, |saved| saved.version);
    match expected {
        Some(expected) if expected != present => Err(Error::Conflict {
            field: "expectedVersion",
            message: message!("version-stale", present = present, expected = expected),
        }),
        _ => Ok(()),
    }
}
