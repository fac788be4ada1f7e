//! The last tries at delivering to each webhook.

use sea_orm::entity::prelude::*;
use values::{AttemptOutcome, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_attempts")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub webhook_id: i64,
    /// The type of what was sent.
    pub kind: String,
    pub outcome: AttemptOutcome,
    pub status: Option<i32>,
    /// In English, with the cause as the network gave it.
    pub error: Option<String>,
    pub created_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::webhook::Entity", from = "Column::WebhookId", to = "super::webhook::Column::Id")]
    Webhook,
}

impl ActiveModelBehavior for ActiveModel {}
