//! What the translations of an article have in common.

use sea_orm::entity::prelude::*;
use values::{Kind, Locale, Status, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "articles")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub author_id: i64,
    pub status: Status,
    pub default_locale: Locale,
    pub published_at: Option<Time>,
    /// `published_at`, or `created_at` where there is none.
    pub sort_at: Time,
    /// The heir of a deleted article.
    pub merged_into: Option<i64>,
    pub created_at: Time,
    pub updated_at: Time,
    /// The date that it had before it was last scheduled.
    pub earlier_published_at: Option<Time>,
    /// When readers last began to see it, whatever date it was given.
    pub public_since: Option<Time>,
    /// The version that its last staged text got, in whichever locale.
    pub last_staged_version: i32,
    pub kind: Kind,
    pub cover_id: Option<i64>,
    pub expires_at: Option<Time>,
    /// The ids of its ancestors from the top down, each with a slash after it. Siblings have the same.
    pub lineage: String,
    /// Orders it among its siblings. Ranks have room between them, so that a move changes few rows.
    pub rank: i64,
    pub is_home: bool,
    pub noindex: bool,
    /// The locales and slugs that it had when readers last saw it, as JSON. It counts only while it is hidden.
    pub last_public_slugs: Option<String>,
    /// The id of its type in the model.
    pub type_id: Option<i32>,
    /// The bytes of the default translation's values, which every language is served with.
    pub values_size: i32,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AuthorId", to = "super::account::Column::Id")]
    Author,
    #[sea_orm(belongs_to = "Entity", from = "Column::MergedInto", to = "Column::Id")]
    Heir,
    #[sea_orm(belongs_to = "super::media::Entity", from = "Column::CoverId", to = "super::media::Column::Id")]
    Cover,
    #[sea_orm(has_many = "super::translation::Entity")]
    Translations,
}

related!(Author => account);
related!(Translations => translation);

impl ActiveModelBehavior for ActiveModel {}
