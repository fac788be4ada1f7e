//! Every saved version of a translation. Rows never change.

use sea_orm::entity::prelude::*;
use values::{Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "revisions")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    pub version: i32,
    pub editor_id: i64,
    pub created_at: Time,
    /// The last segment of the slug.
    pub slug: String,
    pub title: String,
    pub summary: Option<String>,
    /// In bytes, so that a request can be refused before the text is read.
    pub body_size: i32,
    pub metadata_size: i32,
    /// A JSON object.
    pub metadata: Option<String>,
    pub body: String,
    /// The revision of the default locale that it was made from.
    pub source_id: Option<i64>,
    pub folder: Option<String>,
    pub values_size: i32,
    /// JSON objects, by the ids that the model gives its fields.
    pub shared_values: Option<String>,
    pub translated_values: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "Entity", from = "Column::SourceId", to = "Column::Id")]
    Source,

    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::EditorId", to = "super::account::Column::Id")]
    Editor,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
