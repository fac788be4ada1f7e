//! Whose turn it is, for one article and locale.

use sea_orm::entity::prelude::*;
use values::{Locale, ReturnCause, TaskState, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tasks")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub article_id: i64,
    pub locale: Locale,
    pub state: TaskState,
    pub note: Option<String>,
    /// Where the clock returned it.
    pub cause: Option<ReturnCause>,
    pub by_id: i64,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::ById", to = "super::account::Column::Id")]
    By,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
