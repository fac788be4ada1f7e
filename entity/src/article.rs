//! What the translations of an article have in common.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "articles")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub author_id: i64,
    pub status: String,
    pub default_locale: String,
    pub published_at: Option<i64>,
    /// `published_at`, or `created_at` where there is none.
    pub sort_at: i64,
    /// The heir of a deleted article.
    pub merged_into: Option<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AuthorId", to = "super::account::Column::Id")]
    Author,
}

impl ActiveModelBehavior for ActiveModel {}
