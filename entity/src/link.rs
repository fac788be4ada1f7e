//! Short links. Each has a destination or an article, never both.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "links")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub code: String,
    /// A custom code in lower case; absent where the code matches only exactly.
    pub folded_code: Option<String>,
    pub destination: Option<String>,
    pub article_id: Option<i64>,
    pub query: Option<String>,
    pub label: Option<String>,
    pub active: bool,
    /// Switched off by an editor, so that only an editor switches it on.
    pub locked: bool,
    pub expires_at: Option<Time>,
    /// Clicks that another shortener counted before an import.
    pub earlier_clicks: i64,
    pub created_by: i64,
    pub created_at: Time,
    pub pointed_by: i64,
    pub pointed_at: Time,

    pub lower_code: String,
    /// Its code matches in any case, where no other does.
    pub imported: bool,
    /// A further link domain; empty for the public URL's, so that links move with it.
    pub domain: String,
    pub campaign: Option<String>,
    /// The campaign without case.
    pub campaign_key: Option<String>,
    pub forward_utm: bool,
    /// What it is found by, without case, accents and encoding, where that has more than ASCII.
    pub folded_words: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::CreatedBy", to = "super::account::Column::Id")]
    Creator,
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::PointedBy", to = "super::account::Column::Id")]
    Pointer,
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
