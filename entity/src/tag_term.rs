//! The words by which a search finds a tag. Texts are indexed by their tags' ids, so that a rename rewrites none of them.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "tag_terms")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub term: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub known_id: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::known_tag::Entity", from = "Column::KnownId", to = "super::known_tag::Column::Id")]
    Tag,
}

related!(Tag => known_tag);

impl ActiveModelBehavior for ActiveModel {}
