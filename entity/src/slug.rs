//! Every slug, current or old, with the one article that owns it.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "slugs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub slug: String,
    pub article_id: i64,
    /// Whether readers ever knew it: it was current while its article was published, or was given as an old address.
    pub public: bool,
    pub tombstoned: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(has_many = "super::earlier_address::Entity")]
    EarlierAddresses,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
