//! Mail that is to be sent, or lately was. Its link is made when it is sent, and so is never stored.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "mails")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    /// Absent where the address that was asked for has none.
    pub account_id: Option<i64>,
    pub is_invitation: bool,
    pub language: Option<String>,
    pub attempts: i32,
    /// Absent once it is sent.
    pub next_attempt_at: Option<Time>,
    pub created_at: Time,
    /// The admin who had it sent.
    pub issuer_id: Option<i64>,
    /// Why the last attempt failed.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AccountId", to = "super::account::Column::Id")]
    Account,
}

impl ActiveModelBehavior for ActiveModel {}
