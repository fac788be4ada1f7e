//! The addresses and prefixes that the front end serves by itself, so that a link to one is not broken.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "front_end_addresses")]
pub struct Model {
    /// A hash that is the same for all spellings of the address.
    #[sea_orm(primary_key, auto_increment = false)]
    pub key: i64,
    pub address: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
