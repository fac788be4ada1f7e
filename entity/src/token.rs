//! Sessions, API keys, previews and links to set a password, stored only as hashes.

use sea_orm::entity::prelude::*;
use values::{Role, Time, TokenKind};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tokens")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub account_id: i64,
    pub kind: TokenKind,
    pub hash: String,
    pub name: Option<String>,
    pub role: Option<Role>,
    pub article_id: Option<i64>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    /// For a preview token: the API key that made it, with which it ends.
    pub issuer_key_id: Option<i64>,
    pub may_publish: bool,
    /// For a key, in days since 1970-01-01.
    pub last_used_day: Option<i64>,
    /// For a session: whether it began with a password, and not at the provider.
    pub by_password: bool,
    /// For a password link: the admin who made it, with whose lock-out it ends.
    pub issuer_id: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AccountId", to = "super::account::Column::Id")]
    Account,
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "Entity", from = "Column::IssuerKeyId", to = "Column::Id")]
    IssuerKey,
}

related!(Account => account);

impl ActiveModelBehavior for ActiveModel {}
