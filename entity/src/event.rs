//! The log of every change. Rows never change, and their ids commit in order.

use sea_orm::entity::prelude::*;
use values::{ChangeType, Channel, EventType, Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub kind: EventType,
    /// What the public can notice of it. Of one write's events about an article, only the last has this.
    pub change: Option<ChangeType>,
    pub channel: Channel,
    pub actor_id: Option<i64>,
    pub key_name: Option<String>,
    pub article_id: Option<i64>,
    pub locale: Option<Locale>,
    pub link_id: Option<i64>,
    pub account_id: Option<i64>,
    pub created_at: Time,
    /// A JSON object.
    pub details: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::ActorId", to = "super::account::Column::Id")]
    Actor,
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::link::Entity", from = "Column::LinkId", to = "super::link::Column::Id")]
    Link,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::AccountId", to = "super::account::Column::Id")]
    Account,
}

impl ActiveModelBehavior for ActiveModel {}
