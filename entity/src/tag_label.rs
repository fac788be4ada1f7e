//! What a tag is called in each language.

use sea_orm::entity::prelude::*;
use values::Locale;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tag_labels")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub known_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub locale: Locale,
    pub label: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::known_tag::Entity", from = "Column::KnownId", to = "super::known_tag::Column::Id")]
    Tag,
}

impl ActiveModelBehavior for ActiveModel {}
