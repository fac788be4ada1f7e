//! The single row that staff writes lock.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "state")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    /// The last event that public replies can show.
    pub content: i64,
    /// Random. A media store names its owner by it.
    pub database_id: String,
    /// A restored database may share its files with the one that was backed up.
    pub is_restored: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
