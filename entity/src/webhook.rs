//! Endpoints that are told of changes.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "webhooks")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub url: String,
    /// In the clear, because it signs.
    pub secret: String,
    pub last_error: Option<String>,
    pub created_at: Time,
    /// Its endpoint said that it is gone, so nothing is queued for it.
    pub paused: bool,
    /// What its endpoint asked for with `Retry-After`.
    pub quiet_until: Option<Time>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
