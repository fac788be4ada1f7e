//! An account's authenticator app and recovery codes.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "second_factors")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub account_id: i64,
    /// In base 32, and in the clear, because codes are made from it.
    pub secret: String,
    pub is_confirmed: bool,
    /// The step of the last code that was used. No code of it or before it works again.
    pub last_step: i64,
    /// The hashes of the unused recovery codes, separated by spaces.
    pub recovery_hashes: String,
    /// The times of the recent wrong codes, separated by spaces.
    pub wrong_at: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AccountId", to = "super::account::Column::Id")]
    Account,
}

impl ActiveModelBehavior for ActiveModel {}
