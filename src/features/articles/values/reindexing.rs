//! After a model has hidden values or shown them again, makes anew what follows from them: search terms, links and
//! filter keys. The first batch goes with the change, and a job does the rest, so that no write grows with the site.

use entity::{article, translation, unindexed_article};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, SelectExt,
    sea_query::{OnConflict, Query},
};

use super::filter_keys;
use crate::{
    domain::{
        Actor, Error, Result,
        model::{Id, Model},
    },
    features::{
        App,
        addresses::text_links::{self, Links},
        affected,
        articles::search::index,
        content::text::Saved,
    },
    store::{Lock, Write},
};

const ARTICLES_IN_BATCH: u64 = 200;

/// Queues the articles of these types, and does the first batch under the new `model`.
pub(in crate::features) async fn begin(app: &App, write: &mut Write, model: &Model, type_ids: Vec<Id>) -> Result<()> {
    if type_ids.is_empty() {
        return Ok(());
    }
    let ids = article::Entity::find()
        .filter(article::Column::TypeId.is_in(type_ids))
        .select_only()
        .column(article::Column::Id);
    let (mut insert, column) = (Query::insert(), unindexed_article::Column::ArticleId);
    insert
        .into_table(unindexed_article::Entity)
        .columns([column])
        .select_from(ids.into_query())
        .map_err(Error::internal)?;
    write.db().execute(insert.on_conflict(OnConflict::column(column).do_nothing().to_owned())).await?;
    do_batch(app, write, model).await
}

/// Does one batch, and returns whether there was one. Any number of servers may run it at once.
pub async fn go_on(app: &App) -> Result<bool> {
    if !unindexed_article::Entity::find().exists(app.store.watch()).await? {
        return Ok(false);
    }
    let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
    do_batch(app, &mut write, &app.model()).await?;
    write.commit().await.map(|()| true)
}

async fn do_batch(app: &App, write: &mut Write, model: &Model) -> Result<()> {
    let (db, column) = (write.db(), unindexed_article::Column::ArticleId);
    let ids: Vec<i64> =
        db.column(unindexed_article::Entity::find().order_by_desc(column).limit(ARTICLES_IN_BATCH), column).await?;
    unindexed_article::Entity::delete_many().filter(column.is_in(ids.iter().copied())).exec(db).await?;
    let mut texts: Vec<Saved> = Saved::all()
        .filter(translation::Column::ArticleId.is_in(ids.iter().copied()))
        .into_partial_model()
        .all(db)
        .await?;
    texts.retain(|own| own.text.has_values());
    index::renew(db, model, &texts).await?;
    text_links::replace(db, texts.iter().map(|own| (own.translation.id, Links::of(model, &own.text))).collect())
        .await?;
    let originals = texts.iter().filter(|own| own.text.shared_values.is_some());
    filter_keys::replace(db, model, originals.map(|own| (own.translation.article_id, own.text.values())).collect())
        .await?;
    affected::announce_these(app, write, &ids).await
}
