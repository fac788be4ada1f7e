//! Each content model that the site has had. The last is the present one.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "models")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub created_at: Time,
    /// As it was written.
    pub sdl: String,
    /// Its types and fields with their ids, and those that earlier models had, as JSON.
    pub types: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
