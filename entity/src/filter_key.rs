//! The shared values of live texts, in a form that lists can filter and sort by.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "filter_keys")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub article_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub field_id: i32,
    /// The value's place in its list, from 0.
    #[sea_orm(primary_key, auto_increment = false)]
    pub position: i32,
    pub key: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
