//! The links in live texts. Nothing here depends on the settings, or on what a link leads to.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "text_links")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub translation_id: i64,
    /// A hash of its path's last segment.
    pub segment_key: i64,
    /// A hash of its parameter, campaign tags aside; 0 for several.
    pub parameter_key: Option<i64>,
    /// With its port. Absent where the link is relative.
    pub host: Option<String>,
    pub href: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::translation::Entity",
        from = "Column::TranslationId",
        to = "super::translation::Column::Id",
        on_delete = "Cascade"
    )]
    Translation,
}

related!(Translation => translation);

impl ActiveModelBehavior for ActiveModel {}
