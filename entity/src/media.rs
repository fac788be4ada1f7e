//! Uploaded files. Their bytes are in the media store.

use sea_orm::entity::prelude::*;
use values::Time;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "media")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub key: String,
    /// SHA-256 of the bytes as served. Absent once the file is deleted.
    pub digest: Option<String>,
    pub name: String,
    pub folded_name: Option<String>,
    pub content_type: String,
    pub bytes: i64,
    /// As displayed.
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub is_resizable: bool,
    pub uploader_id: i64,
    pub created_at: Time,
    /// False for a picture or film that an earlier release stored, until it has lost its metadata.
    pub is_cleaned: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::account::Entity", from = "Column::UploaderId", to = "super::account::Column::Id")]
    Uploader,
}

impl ActiveModelBehavior for ActiveModel {}
