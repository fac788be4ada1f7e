//! One pending text for each article and locale.

use sea_orm::entity::prelude::*;
use values::{Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "staged_translations")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub article_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub locale: Locale,
    pub base_version: i32,
    pub editor_id: i64,
    pub updated_at: Time,
    pub slug: Option<String>,
    pub reset_slug: bool,
    pub title: String,
    pub summary: Option<String>,
    pub metadata: Option<String>,
    pub body: String,
    pub version: i32,
    /// False only for the slug of a withdrawn translation that followed its title.
    pub slug_is_custom: bool,
    /// The revision of the default locale that it was made from.
    pub source_id: Option<i64>,
    pub apply_at: Option<Time>,
    pub scheduled_by: Option<i64>,
    /// The API key that staged it, which may be revoked since. 0 stands for a command.
    pub editor_key_id: Option<i64>,
    /// The API key that approved it, in the same form.
    pub scheduled_by_key_id: Option<i64>,
    pub folder: Option<String>,
    pub shared_values: Option<String>,
    pub translated_values: Option<String>,
    pub by_machine: bool,
    /// The name of the API key that wrote it, which outlasts the key.
    pub key_name: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::revision::Entity", from = "Column::SourceId", to = "super::revision::Column::Id")]
    Source,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::ScheduledBy", to = "super::account::Column::Id")]
    Scheduler,

    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::EditorId", to = "super::account::Column::Id")]
    Editor,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
