//! The beginnings of redirects' sources: a path with the first few of its parameters, in their sorted order.
//! They lead a request with several parameters to the few sources that it can match.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "redirect_stems")]
pub struct Model {
    /// One that outlives its redirects only costs a look-up.
    #[sea_orm(primary_key, auto_increment = false)]
    pub key: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
