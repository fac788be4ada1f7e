//! Batched reads of what belongs to articles: all their translations, and the long parts of a text.

use std::collections::HashMap;

use entity::{article, revision, translation};
use sea_orm::{ColumnTrait, Condition, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, Select};
use serde_json::Value;

use super::{Revision, Text, Translation, text::Saved};
use crate::{
    domain::{Actor, Error, Result, model::Values},
    features::{App, conditions, group},
    store::Db,
};

#[derive(FromQueryResult)]
struct LongPart {
    id: i64,
    text: String,
}

/// For each article the default translation, then the others by locale.
pub async fn translations_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<Translation>>> {
    translations_where(app.store.read(), actor, article_ids, Condition::all()).await
}

pub async fn translations_where(
    db: &Db,
    actor: Actor,
    article_ids: &[i64],
    chosen: Condition,
) -> Result<HashMap<i64, Vec<Translation>>> {
    // Visibility is checked again, because an article may have been unpublished and edited since it was read.
    let select = translation::Entity::find()
        .inner_join(article::Entity)
        .inner_join(revision::Entity)
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(conditions::visible_or_deleted(actor))
        .filter(chosen)
        .order_by_desc(conditions::is_default_translation())
        .order_by_asc(translation::Column::Locale);
    Ok(group(select.into_partial_model().all(db).await?, |text: &Translation| text.article_id))
}

/// `revision_ids` come from reads that applied the visibility rule.
pub async fn bodies(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, String>> {
    Ok(long_part(app, revision_ids, revision::Column::Body).await?.into_iter().map(|row| (row.id, row.text)).collect())
}

/// `revision_ids` come from reads that applied the visibility rule.
pub async fn metadata(app: &App, revision_ids: &[i64]) -> Result<HashMap<i64, Value>> {
    let rows = long_part(app, revision_ids, revision::Column::Metadata).await?;
    rows.into_iter().map(|row| Ok((row.id, serde_json::from_str(&row.text).map_err(Error::internal)?))).collect()
}

async fn long_part(app: &App, revision_ids: &[i64], part: revision::Column) -> Result<Vec<LongPart>> {
    let select = revision::Entity::find()
        .filter(revision::Column::Id.is_in(revision_ids.iter().copied()))
        .filter(part.is_not_null());
    Ok(select
        .select_only()
        .column(revision::Column::Id)
        .column_as(part, "text")
        .into_model()
        .all(app.store.read())
        .await?)
}

/// `revision_id` comes from a read that applied the visibility rule.
pub async fn whole_text(app: &App, revision_id: i64) -> Result<Text> {
    revision::Entity::find_by_id(revision_id)
        .into_partial_model()
        .one(app.store.read())
        .await?
        .ok_or(Error::NotFound("version"))
}

/// The values of each revision. Where a key also names its article, they lie over those of the default translation.
/// The keys come from reads that applied the visibility rule.
pub async fn values(
    app: &App,
    actor: Actor,
    keys: &[(i64, Option<i64>)],
) -> Result<HashMap<(i64, Option<i64>), Values>> {
    let own = revision::Entity::find().filter(revision::Column::Id.is_in(keys.iter().map(|(id, _)| *id)));
    let own = stored_values(app, own, revision::Column::Id).await?;
    let (article_ids, mut originals) = (Vec::from_iter(keys.iter().filter_map(|(_, id)| *id)), HashMap::new());
    if !article_ids.is_empty() {
        let chosen = Saved::all().inner_join(article::Entity).filter(article::Column::Id.is_in(article_ids));
        let chosen = chosen.filter(conditions::is_default_translation()).filter(conditions::visible_or_deleted(actor));
        originals = stored_values(app, chosen, revision::Column::ArticleId).await?;
    }
    let parse = |row: Option<&[Option<String>; 2]>| {
        row.map(|[shared, translated]| Values::from_stored(shared.as_deref(), translated.as_deref()))
            .unwrap_or_default()
    };
    let of = |&key: &(i64, Option<i64>)| match key.1 {
        Some(id) => (key, parse(own.get(&key.0)).over(parse(originals.get(&id)))),
        None => (key, parse(own.get(&key.0))),
    };
    Ok(keys.iter().map(of).collect())
}

async fn stored_values<E: EntityTrait>(
    app: &App,
    select: Select<E>,
    id: revision::Column,
) -> Result<HashMap<i64, [Option<String>; 2]>> {
    let select = select.select_only().columns([id, revision::Column::SharedValues, revision::Column::TranslatedValues]);
    let rows: Vec<(i64, Option<String>, Option<String>)> = select.into_tuple().all(app.store.read()).await?;
    Ok(rows.into_iter().map(|(id, shared, translated)| (id, [shared, translated])).collect())
}

/// The body and the metadata of one text, reading only what is not at hand.
pub async fn long_parts(app: &App, revision: &Revision) -> Result<(String, Option<Value>)> {
    let id = revision.id;
    let body = match &revision.body {
        Some(body) => body.clone(),
        None => bodies(app, &[id]).await?.remove(&id).unwrap_or_default(),
    };
    let metadata = if revision.metadata_size > 0 { metadata(app, &[id]).await?.remove(&id) } else { None };
    Ok((body, metadata))
}
