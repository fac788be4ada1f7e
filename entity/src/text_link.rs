//! The links in live texts. Nothing here depends on the settings, or on what a link leads to.
//! A link has one row for its path, and one more for each parameter. A reference in a value has one row, whose `key`
//! is the id of its article and whose `href` is empty.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "text_links")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub translation_id: i64,
    /// A hash of the path's last segment, or of a parameter.
    pub key: i64,
    /// The start of the folded path. Absent in a parameter's row.
    pub path: Option<String>,
    /// These three are copied from the article, so that an index has the links in the order of a page.
    pub is_public: bool,
    pub sort_at: Time,
    pub article_id: i64,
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
