//! A hash of an imported article's content, by which a later import tells whether it was edited here.

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{article, import, slug, tag, translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, sea_query::OnConflict};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    domain::{Error, Kind, Result, Status},
    features::articles::text::{Saved, Text},
    store::Db,
};

/// Changes with every edit, but not when a scheduled article goes live. It is stored, so a change to its recipe needs
/// a migration that empties the fingerprints that still match, and a new version in `derived`.
pub async fn of(db: &Db, id: i64) -> Result<String> {
    let article = article::Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound("article"))?;
    let status = if article.status == Status::Scheduled { Status::Published } else { article.status };
    let texts = Saved::all().filter(translation::Column::ArticleId.eq(id)).order_by_asc(translation::Column::Locale);
    let texts =
        texts.into_partial_model().all(db).await?.into_iter().map(|Saved { translation: row, text, .. }| {
            json!([
                row.locale.as_str(),
                row.slug,
                row.slug_is_custom,
                text.title,
                text.summary,
                text.body,
                text.metadata
            ])
        });
    let tags = tag::Entity::find().filter(tag::Column::ArticleId.eq(id)).order_by_asc(tag::Column::Id);
    let tags: Vec<String> = db.column(tags, tag::Column::Name).await?;
    let slugs = slug::Entity::find().filter(slug::Column::ArticleId.eq(id)).order_by_asc(slug::Column::Slug);
    let slugs: Vec<_> = slugs.all(db).await?.into_iter().map(|row| (row.slug, row.tombstoned)).collect();
    let head = (status.as_str(), article.default_locale.as_str(), article.published_at.map(|time| time.0));
    let mut parts = vec![json!(head), texts.collect(), json!(tags), json!(slugs)];
    // Only where they apply, so that the fingerprints from before there were kinds and covers still hold.
    parts.extend((article.kind == Kind::Page).then(|| json!("page")));
    parts.extend(article.cover_id.map(|id| json!(id)));
    Ok(STANDARD.encode(Sha256::digest(json!(parts).to_string())))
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

/// Those that a migration has emptied.
pub async fn make_missing(db: &Db) -> Result<()> {
    for row in import::Entity::find().filter(import::Column::Fingerprint.eq("")).all(db).await? {
        remember(db, row.source, row.article_id).await?;
    }
    Ok(())
}
