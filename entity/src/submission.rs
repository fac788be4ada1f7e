//! The forms that were sent lately, so that one that is sent again acts only once.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "submissions")]
pub struct Model {
    /// A hash of the form, which has a random field.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub created_at: Time,
    /// Encrypted under another hash of the form. Absent while the action is under way.
    pub outcome: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
