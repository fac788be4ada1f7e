//! Each pair of templates that a server has started with.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "address_settings")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    /// A template is empty where it was not set.
    pub article_url: String,
    pub page_url: String,
    pub public_url: Option<String>,
    pub media_url: Option<String>,
    /// Whether the last server to start had these settings.
    pub is_current: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
