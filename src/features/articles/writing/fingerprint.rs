//! A hash of an imported article's content, by which a later import tells whether it was edited here.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{article, import, slug, tag, translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, sea_query::OnConflict};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    domain::{Error, Kind, Result, Status},
    features::{
        articles::tags,
        content::{Text, text::Saved},
        group_pairs,
    },
    store::Db,
};

/// Changes with every edit, but not when a scheduled article goes live or a tag is renamed.
/// It is stored, so a change to its recipe needs
/// a migration that empties the fingerprints that still match, and a new version in `derived`.
pub async fn of_all(db: &Db, ids: &[i64]) -> Result<HashMap<i64, String>> {
    let ids = || ids.iter().copied();
    let texts = Saved::all().filter(translation::Column::ArticleId.is_in(ids()));
    let texts = texts.order_by_asc(translation::Column::Locale).into_partial_model::<Saved>().all(db).await?;
    let mut texts = group_pairs(texts.into_iter().map(|Saved { translation: row, text, .. }| {
        let Text { title, summary, body, metadata } = text;
        (row.article_id, json!([row.locale.as_str(), row.slug, row.slug_is_custom, title, summary, body, metadata]))
    }));
    let tags = tag::Entity::find().filter(tag::Column::ArticleId.is_in(ids())).order_by_asc(tag::Column::Id);
    let mut tags = group_pairs(tags.all(db).await?.into_iter().map(|row| (row.article_id, json!(row.name))));
    for (id, names) in tags::given::of_articles(db, &Vec::from_iter(ids())).await? {
        tags.insert(id, names.into_iter().map(|[given, _]| json!(given)).collect());
    }
    let slugs = slug::Entity::find().filter(slug::Column::ArticleId.is_in(ids())).order_by_asc(slug::Column::Slug);
    let mut slugs =
        group_pairs(slugs.all(db).await?.into_iter().map(|row| (row.article_id, json!([row.slug, row.tombstoned]))));
    let articles = article::Entity::find().filter(article::Column::Id.is_in(ids())).all(db).await?;
    let hash = |article: article::Model| {
        let status = if article.status == Status::Scheduled { Status::Published } else { article.status };
        let mut parts =
            vec![json!([status.as_str(), article.default_locale.as_str(), article.published_at.map(|time| time.0)])];
        parts.extend([&mut texts, &mut tags, &mut slugs].map(|all| all.remove(&article.id).unwrap_or_default().into()));
        // Only where they apply, so that the fingerprints from before there were kinds and covers still hold.
        parts.extend((article.kind == Kind::Page).then(|| json!("page")));
        parts.extend(article.cover_id.map(|id| json!(id)));
        (article.id, STANDARD.encode(Sha256::digest(Value::Array(parts).to_string())))
    };
    Ok(articles.into_iter().map(hash).collect())
}

pub async fn of(db: &Db, id: i64) -> Result<String> {
    of_all(db, &[id]).await?.remove(&id).ok_or(Error::NotFound("article"))
}

/// Exports hold it, so its recipe stays.
pub fn of_text(text: &Text) -> String {
    STANDARD.encode(&Sha256::digest(json!([text.title, text.summary, text.body, text.metadata]).to_string())[..15])
}

pub async fn remember(db: &Db, source: String, article_id: i64) -> Result<()> {
    store(db, source, article_id, of(db, article_id).await?).await
}

pub async fn store(db: &Db, source: String, article_id: i64, fingerprint: String) -> Result<()> {
    let row = import::ActiveModel { source: Set(source), article_id: Set(article_id), fingerprint: Set(fingerprint) };
    let or_update = OnConflict::column(import::Column::Source)
        .update_columns([import::Column::ArticleId, import::Column::Fingerprint])
        .to_owned();
    Ok(import::Entity::insert(row).on_conflict(or_update).exec_without_returning(db).await.map(drop)?)
}

/// The sources whose import left the article as it is now.
pub async fn matching_sources(db: &Db, article_id: i64) -> Result<Vec<String>> {
    let rows = import::Entity::find().filter(import::Column::ArticleId.eq(article_id)).all(db).await?;
    let present = if rows.is_empty() { String::new() } else { of(db, article_id).await? };
    Ok(rows.into_iter().filter(|row| row.fingerprint == present).map(|row| row.source).collect())
}

/// Those that a migration has emptied.
pub async fn make_missing(db: &Db) -> Result<()> {
    for row in import::Entity::find().filter(import::Column::Fingerprint.eq("")).all(db).await? {
        remember(db, row.source, row.article_id).await?;
    }
    Ok(())
}
