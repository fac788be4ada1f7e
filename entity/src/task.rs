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
    /// Why it was returned, where no person returned it.
    pub cause: Option<ReturnCause>,
    pub by_id: i64,
    pub created_at: Time,
    pub updated_at: Time,
    /// The request that the task goes back to when its submission ends without a text going live.
    pub requested_by: Option<i64>,
    pub request_note: Option<String>,
    /// Whom the task waits for once it is returned.
    pub submitted_by: Option<i64>,
    /// For a request of a machine's translation: how far that has come, as JSON.
    pub machine_job: Option<String>,
    pub attempts: i32,
    pub next_attempt_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::ById", to = "super::account::Column::Id")]
    By,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::RequestedBy", to = "super::account::Column::Id")]
    Requester,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::SubmittedBy", to = "super::account::Column::Id")]
    Submitter,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
