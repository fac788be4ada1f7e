//! The templates under which a slug was public, before the settings or its article's kind changed.

use sea_orm::entity::prelude::*;
use values::Kind;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "earlier_addresses")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub slug: String,
    /// A row of `address_settings`, or 0 until a server has stored the first.
    pub settings_id: i64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::slug::Entity", from = "Column::Slug", to = "super::slug::Column::Slug")]
    Slug,
}

related!(Slug => slug);

impl ActiveModelBehavior for ActiveModel {}
