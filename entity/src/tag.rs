//! The tags of articles, in the order in which they were given.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tags")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub article_id: i64,
    /// The name without case.
    pub folded: String,
    pub name: String,
    /// The same by the rules of its article's language, where that has its own.
    pub folded_in_language: Option<String>,
    /// Absent only until the start that follows an upgrade.
    pub known_id: Option<i64>,
    /// The article's date while it is a published post, copied so that related posts come from one index.
    pub live_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::known_tag::Entity", from = "Column::KnownId", to = "super::known_tag::Column::Id")]
    Known,
}

related!(Article => article);
related!(Known => known_tag);

impl ActiveModelBehavior for ActiveModel {}
