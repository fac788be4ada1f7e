//! People and programs that can sign in.

use sea_orm::entity::prelude::*;
use values::{Role, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "accounts")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub email: String,
    /// The address without case, which is what must be unique.
    pub email_key: String,
    pub name: String,
    pub role: Role,
    /// Absent for imported authors, who cannot sign in until they get one.
    pub password_hash: Option<String>,
    pub disabled: bool,
    pub created_at: Time,
    pub may_publish: bool,
    /// Made by a stranger, who may not own its address.
    pub signed_up: bool,
    /// Erased, and kept only for history to name.
    pub deleted: bool,
    /// Of the console, as it was last used.
    pub language: Option<String>,
    pub translates_only: bool,
    /// Made by an import, and disabled only because no admin has invited or enabled it yet.
    pub awaits_invitation: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
