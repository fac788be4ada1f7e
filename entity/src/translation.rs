//! The locales of an article, each pointing at its present revision.

use sea_orm::entity::prelude::*;
use values::{Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "translations")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    /// Tells the translations of one article apart in the search index.
    pub slot: i32,
    pub slug: String,
    pub slug_is_custom: bool,
    pub revision_id: i64,
    pub outdated: bool,
    /// The article's `published_at` while it is published, copied so that lists by locale use an index.
    pub live_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
    /// The title without case and accents, where it has more than ASCII.
    pub folded_title: Option<String>,
    /// The revision of the default locale that it was made from.
    pub source_id: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::revision::Entity", from = "Column::SourceId", to = "super::revision::Column::Id")]
    Source,

    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::revision::Entity", from = "Column::RevisionId", to = "super::revision::Column::Id")]
    Revision,
    /// No foreign key: a deleted article remembers slugs that it has given up.
    #[sea_orm(belongs_to = "super::slug::Entity", from = "Column::Slug", to = "super::slug::Column::Slug", skip_fk)]
    Slug,
}

related!(Article => article);
related!(Revision => revision);
related!(Slug => slug);

impl ActiveModelBehavior for ActiveModel {}
