//! The slugs that a locale had and no longer has.

use sea_orm::entity::prelude::*;
use values::{Locale, Time};

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "slug_history")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub slug: String,
    pub locale: Locale,
    pub created_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::slug::Entity", from = "Column::Slug", to = "super::slug::Column::Slug")]
    Slug,
}

related!(Slug => slug);

impl ActiveModelBehavior for ActiveModel {}
