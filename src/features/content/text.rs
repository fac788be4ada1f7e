//! The text of a translation, and how it is stored now.

use entity::{revision, translation};
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, Select};

use crate::{
    domain::{Error, Locale, Result, Slug, media::mentions, message},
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

impl Text {
    /// Those that can hold an address.
    pub fn parts(&self) -> [&str; 3] {
        [&self.body, self.summary.as_deref().unwrap_or_default(), self.metadata.as_deref().unwrap_or_default()]
    }

    pub fn mentions_files(&self) -> bool {
        self.parts().iter().any(|part| mentions(part).next().is_some())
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
