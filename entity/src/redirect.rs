//! Addresses that an editor or an import has sent elsewhere. One with neither an article nor a target is gone.
//!
//! Addresses are found by their hashes, since they can be longer than an index allows.

use sea_orm::entity::prelude::*;
use values::Locale;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "redirects")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub source_key: i64,
    /// The `source_key` of a redirect that would make this one a chain.
    pub target_key: Option<i64>,
    pub article_id: Option<i64>,
    pub locale: Option<Locale>,
    /// Whether an import set it last.
    pub imported: bool,
    /// A path with its query, percent-encoded.
    pub source: String,
    /// A path or a URL. Beside an article, only the query and the fragment count.
    pub target: Option<String>,
    pub permanent: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
}

impl ActiveModelBehavior for ActiveModel {}
