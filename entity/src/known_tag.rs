//! Every tag that an article ever had, with its lasting slug.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "known_tags")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub slug: String,
    pub name: String,
    /// As in `tags`. A tag that was merged, or gave its name away, has neither.
    pub folded: Option<String>,
    pub folded_in_language: Option<String>,
    /// The tag that it was merged into.
    pub heir_id: Option<i64>,
    /// How many articles have it, in any state.
    pub uses: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "Entity", from = "Column::HeirId", to = "Column::Id")]
    Heir,
}

impl ActiveModelBehavior for ActiveModel {}
