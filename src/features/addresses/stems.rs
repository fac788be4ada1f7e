//! Maintains the table of stems, by which redirect sources with several parameters are found.

use std::collections::BTreeSet;

use entity::{redirect, redirect_stem};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, sea_query::OnConflict};

use crate::{
    domain::{Result, SiteUrl},
    store::{Db, VALUES_IN_STATEMENT},
};

pub(super) async fn store(db: &Db, keys: BTreeSet<i64>) -> Result<()> {
    let unless_known = OnConflict::column(redirect_stem::Column::Key).do_nothing().to_owned();
    for keys in Vec::from_iter(keys).chunks(VALUES_IN_STATEMENT) {
        let rows = keys.iter().map(|&key| redirect_stem::ActiveModel { key: Set(key) });
        redirect_stem::Entity::insert_many(rows).on_conflict(unless_known.clone()).exec_without_returning(db).await?;
    }
    Ok(())
}

pub async fn rebuild(db: &Db) -> Result<()> {
    redirect_stem::Entity::delete_many().exec(db).await?;
    let with_several = redirect::Entity::find().filter(redirect::Column::Source.contains("&"));
    let sources: Vec<String> = db.column(with_several, redirect::Column::Source).await?;
    store(db, sources.iter().filter_map(|source| SiteUrl::parse(source)).flat_map(|url| url.stem_keys()).collect())
        .await
}
