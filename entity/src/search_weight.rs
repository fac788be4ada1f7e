//! How often a text has its words, which the search index does not keep.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "search_weights")]
pub struct Model {
    /// That of its row in the search index.
    #[sea_orm(primary_key, auto_increment = false)]
    pub key: i64,
    pub weights: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
