//! Staged texts that were replaced by someone else, or discarded.

use sea_orm::entity::prelude::*;
use values::{Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "set_aside_translations")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    pub version: i32,
    pub base_version: i32,
    pub source_id: Option<i64>,
    pub editor_id: i64,
    pub updated_at: Time,
    pub set_aside_at: Time,
    pub slug: Option<String>,
    pub title: String,
    pub summary: Option<String>,
    pub metadata: Option<String>,
    pub body: String,
    pub folder: Option<String>,
    pub shared_values: Option<String>,
    pub translated_values: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::EditorId", to = "super::account::Column::Id")]
    Editor,
    #[sea_orm(belongs_to = "super::revision::Entity", from = "Column::SourceId", to = "super::revision::Column::Id")]
    Source,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
