//! Where a newly imported article goes in the tree.

use entity::{article, import};
use sea_orm::{EntityTrait, QueryFilter, SelectExt};

use super::incoming::Incoming;
use crate::{
    domain::{Kind, Lineage, MAX_ANCESTORS, Result, Status},
    features::{conditions, content::Head},
    store::Db,
};

/// Sets the lineage of `head`, and whether it is the home page. A public article passes over hidden ancestors.
pub async fn place(db: &Db, head: &mut Head, given: &Incoming, notes: &mut Vec<String>) -> Result<()> {
    if given.is_home && head.kind == Kind::Page {
        head.is_home = !article::Entity::find().filter(conditions::is_home()).exists(db).await?;
        notes.extend((!head.is_home).then(|| "Another page is the home page already, and stays it.".into()));
        return Ok(());
    }
    let Some(source) = given.parent.as_ref().filter(|_| head.kind != Kind::Data) else { return Ok(()) };
    let mut next = db.value::<i64>(import::Entity::find_by_id(source), import::Column::ArticleId).await?;
    while let Some(id) = next {
        let Some(parent) = article::Entity::find_by_id(id)
            .filter(conditions::not_deleted().add(conditions::with_address()))
            .one(db)
            .await?
        else {
            break;
        };
        let lineage = Lineage::from_stored(parent.lineage);
        let is_ready = match (head.status, parent.status) {
            (Status::Draft, _) | (_, Status::Published) => true,
            (Status::Scheduled, Status::Scheduled) if parent.sort_at <= head.sort_time() => true,
            _ => parent.last_public_slugs.is_some(),
        };
        if is_ready && lineage.ancestors().count() < MAX_ANCESTORS {
            head.lineage = lineage.of_children(id);
            break;
        }
        next = lineage.parent();
    }
    Ok(())
}
