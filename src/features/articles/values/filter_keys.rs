//! Keeps the table by which lists filter and sort.

use entity::{article, filter_key, revision};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    domain::{
        Result,
        model::{Model, Values},
    },
    features::{conditions, content::text::Saved},
    store::{Db, ROWS_IN_STATEMENT},
};

/// Stores the keys of articles that have none. `originals` pairs each id with the values of its default translation.
pub async fn insert(db: &Db, model: &Model, originals: Vec<(i64, Values)>) -> Result<()> {
    let rows = originals.iter().flat_map(|&(article_id, ref values)| {
        let row = move |(field_id, position, key)| {
            filter_key::Model { article_id, field_id, position, key }.into_active_model()
        };
        model.filter_keys(values).into_iter().map(row)
    });
    db.insert_all(Vec::from_iter(rows)).await
}

pub async fn replace(db: &Db, model: &Model, originals: Vec<(i64, Values)>) -> Result<()> {
    let own = filter_key::Column::ArticleId.is_in(originals.iter().map(|(id, _)| *id));
    filter_key::Entity::delete_many().filter(own).exec(db).await?;
    insert(db, model, originals).await
}

pub async fn rebuild(db: &Db, model: &Model) -> Result<()> {
    filter_key::Entity::delete_many().exec(db).await?;
    let originals = Saved::all().inner_join(article::Entity).filter(conditions::is_default_translation());
    let all = originals.filter(article::Column::ValuesSize.gt(0)).order_by_asc(article::Column::Id).select_only();
    let (all, mut last_id) = (all.column(article::Column::Id).column(revision::Column::SharedValues), 0_i64);
    loop {
        let next = all.clone().filter(article::Column::Id.gt(last_id)).limit(ROWS_IN_STATEMENT as u64);
        let rows: Vec<(i64, Option<String>)> = next.into_tuple().all(db).await?;
        let Some(&(id, _)) = rows.last() else { return Ok(()) };
        last_id = id;
        insert(
            db,
            model,
            rows.into_iter().map(|(id, shared)| (id, Values::from_stored(shared.as_deref(), None))).collect(),
        )
        .await?;
    }
}
