//! The files that live and staged texts link to.

use sea_orm::entity::prelude::*;
use values::Locale;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "media_uses")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub article_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub locale: Locale,
    #[sea_orm(primary_key, auto_increment = false)]
    pub staged: bool,
    #[sea_orm(primary_key, auto_increment = false)]
    pub media_id: i64,
    /// Whether a value holds the file, which is then served with its description.
    pub is_value: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::article::Entity", from = "Column::ArticleId", to = "super::article::Column::Id")]
    Article,
    #[sea_orm(belongs_to = "super::media::Entity", from = "Column::MediaId", to = "super::media::Column::Id")]
    Media,
}

related!(Article => article);

impl ActiveModelBehavior for ActiveModel {}
