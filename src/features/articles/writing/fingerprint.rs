//! A hash of an imported article's content, by which a later import tells whether it was edited here.

use std::collections::{BTreeSet, HashMap};

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{article, import, media, slug, tag, translation};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, sea_query::OnConflict};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    domain::{Error, Result, Slug, Status},
    features::{articles::tags, content::text::Saved, group_pairs},
    store::Db,
};

/// The version of the hash recipe, with which each fingerprint begins. A new version needs a migration that empties
/// the fingerprints that still match, which [`make_missing`] then computes again.
pub const VERSION: i32 = 3;

/// A fingerprint changes with every edit, but not when a scheduled article goes live, a tag is renamed or a
/// branch moves.
async fn of_all(db: &Db, ids: &[i64]) -> Result<HashMap<i64, String>> {
    let (chosen, segment) = (|| ids.iter().copied(), |slug| Slug::from_stored(slug).segment().to_string());
    let texts = Saved::all().filter(translation::Column::ArticleId.is_in(chosen()));
    let texts = texts.order_by_asc(translation::Column::Locale).into_partial_model::<Saved>().all(db).await?;
    let mut texts = group_pairs(texts.into_iter().map(|Saved { translation: row, text, .. }| {
        (row.article_id, json!([row.locale.as_str(), segment(row.slug), row.slug_is_custom, text.hash()]))
    }));
    let tags = tag::Entity::find().filter(tag::Column::ArticleId.is_in(chosen())).order_by_asc(tag::Column::Id);
    let mut tags = group_pairs(tags.all(db).await?.into_iter().map(|row| (row.article_id, json!(row.name))));
    for (id, names) in tags::given::of_articles(db, ids).await? {
        tags.insert(id, names.into_iter().map(|[given, _]| json!(given)).collect());
    }
    let slugs = slug::Entity::find().filter(slug::Column::ArticleId.is_in(chosen())).all(db).await?;
    let slugs = BTreeSet::from_iter(slugs.into_iter().map(|row| (row.article_id, segment(row.slug), row.tombstoned)));
    let mut slugs = group_pairs(slugs.into_iter().map(|(id, segment, tombstoned)| (id, json!([segment, tombstoned]))));
    let articles = article::Entity::find().filter(article::Column::Id.is_in(chosen())).all(db).await?;
    let covers = media::Entity::find().filter(media::Column::Id.is_in(articles.iter().filter_map(|one| one.cover_id)));
    let covers: HashMap<_, _> = covers.all(db).await?.into_iter().map(|file| (file.id, file.key)).collect();
    let hash = |article::Model { id, status, kind, default_locale, published_at, cover_id, .. }| {
        let status = if status == Status::Scheduled { Status::Published } else { status };
        let (date, cover) = (published_at.map(|time| time.0), cover_id.and_then(|id| covers.get(&id)));
        let parts = [&mut texts, &mut tags, &mut slugs].map(|all| all.remove(&id).unwrap_or_default());
        let all = json!([status.as_str(), kind.as_str(), default_locale.as_str(), date, cover, parts]);
        (id, format!("{VERSION}:{}", STANDARD.encode(Sha256::digest(all.to_string()))))
    };
    Ok(articles.into_iter().map(hash).collect())
}

pub async fn of(db: &Db, id: i64) -> Result<String> {
    of_all(db, &[id]).await?.remove(&id).ok_or(Error::NotFound("article"))
}

/// Stores the present fingerprint of each article for its source. `sources` pairs each source with an article id.
pub async fn remember(db: &Db, sources: Vec<(String, i64)>) -> Result<()> {
    let all = of_all(db, &Vec::from_iter(sources.iter().map(|(_, id)| *id))).await?;
    let row =
        |(source, article_id)| Some(import::Model { source, article_id, fingerprint: all.get(&article_id)?.clone() });
    store(db, sources.into_iter().filter_map(row).collect()).await
}

pub async fn store(db: &Db, rows: Vec<import::Model>) -> Result<()> {
    let or_update = OnConflict::column(import::Column::Source)
        .update_columns([import::Column::ArticleId, import::Column::Fingerprint])
        .to_owned();
    let insert = import::Entity::insert_many(rows.into_iter().map(IntoActiveModel::into_active_model));
    Ok(insert.on_conflict(or_update).exec_without_returning(db).await.map(drop)?)
}

/// The sources whose import left the article as it is now, as [`remember`] takes them.
pub async fn matching_sources(db: &Db, article_id: i64) -> Result<Vec<(String, i64)>> {
    let rows = import::Entity::find().filter(import::Column::ArticleId.eq(article_id)).all(db).await?;
    let present = if rows.is_empty() { String::new() } else { of(db, article_id).await? };
    Ok(rows.into_iter().filter(|row| row.fingerprint == present).map(|row| (row.source, article_id)).collect())
}

/// Makes the fingerprints that a migration has emptied.
pub async fn make_missing(db: &Db) -> Result<()> {
    let (emptied, mut last) = (import::Entity::find().filter(import::Column::Fingerprint.eq("")), String::new());
    loop {
        let next = emptied.clone().filter(import::Column::Source.gt(&last)).order_by_asc(import::Column::Source);
        let rows = next.limit(100).all(db).await?;
        let Some(row) = rows.last() else { return Ok(()) };
        last.clone_from(&row.source);
        remember(db, rows.into_iter().map(|row| (row.source, row.article_id)).collect()).await?;
    }
}
