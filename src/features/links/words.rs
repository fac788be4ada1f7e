//! What a link is found by.

use entity::link::{ActiveModel, Column, Entity};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use crate::{
    domain::{Destination, Result, search},
    features::{conditions, folded},
    store::Db,
};

pub fn has_words(text: &str) -> Condition {
    let texts =
        [Column::Code, Column::Label, Column::Campaign, Column::Destination, Column::Query, Column::FoldedWords];
    conditions::has_words(&texts.map(|column| column.into_expr()), text)
}

/// For a row whose texts are all known.
pub fn fold(row: &mut ActiveModel) {
    let shown = row.destination.as_ref().as_deref().map(Destination::readable);
    let is_encoded = shown != *row.destination.as_ref();
    let texts = [Some(row.code.as_ref()), row.label.as_ref().as_ref(), row.campaign.as_ref().as_ref(), shown.as_ref()];
    let words = texts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
    row.folded_words = Set(if is_encoded { Some(search::fold_text(&words)) } else { search::folded_copy(&words) });
}

pub async fn refold_all(db: &Db) -> Result<()> {
    let mut last_id = 0_i64;
    loop {
        let batch = Entity::find().filter(Column::Id.gt(last_id)).order_by_asc(Column::Id).limit(500).all(db).await?;
        let Some(last) = batch.last() else { return Ok(()) };
        last_id = last.id;
        let copies = batch.into_iter().filter_map(|link| {
            let (id, mut row) = (link.id, link.into_active_model());
            fold(&mut row);
            Some((id, row.folded_words.take()??))
        });
        folded::store::<Entity>(db, copies.collect(), [Column::Id, Column::FoldedWords]).await?;
    }
}
