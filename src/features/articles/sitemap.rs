//! The public addresses of all articles, in parts that fit a sitemap and in batches that fit in memory.

use sea_orm::FromQueryResult;

use super::visibility;
use crate::{
    domain::{Locale, Result, Slug, Time},
    features::App,
    store::sql,
};

/// Under the protocol's 50,000 and 50 MB, with room for what is published between reading an index and a part.
const PART_URLS: i64 = 40_000;
const PART_BYTES: i64 = 40_000_000;
/// The markup around one address.
const MARKUP_BYTES: i64 = 100;

#[derive(FromQueryResult)]
pub struct Entry {
    pub article_id: i64,
    pub locale: Locale,
    pub slug: Slug,
    pub is_default: bool,
    pub updated_at: Time,
}

/// The article id with which each part ends, but for the last part, which takes all the rest.
pub async fn part_ends(app: &App) -> Result<Vec<i64>> {
    let line = MARKUP_BYTES + app.addresses.longest_template() as i64;
    let (mut ends, mut last_id, mut urls, mut bytes) = (Vec::new(), 0_i64, 0, 0);
    loop {
        let select = sql!(
            "SELECT article_id, COUNT(*), CAST(SUM(octet_length(slug)) AS BIGINT), CAST(MAX(octet_length(slug)) AS BIGINT)
             FROM translations WHERE article_id > ? AND live_at IS NOT NULL GROUP BY article_id ORDER BY article_id LIMIT 2000",
            last_id
        );
        let articles = app.store.read().values::<(i64, i64, i64, i64)>(select).await?;
        if articles.is_empty() {
            return Ok(ends);
        }
        for (id, count, slug_bytes, longest) in articles {
            // Each translation lists itself, every translation and the default one. Encoding triples a slug at most.
            let own_bytes = count * ((count + 2) * line + 3 * (slug_bytes + 2 * longest));
            if urls > 0 && (urls + count > PART_URLS || bytes + own_bytes > PART_BYTES) {
                ends.push(last_id);
                (urls, bytes) = (0, 0);
            }
            (last_id, urls, bytes) = (id, urls + count, bytes + own_bytes);
        }
    }
}

/// The translations of the next few published articles, in the order of their ids.
pub async fn entries(app: &App, after_id: i64, through_id: i64) -> Result<Vec<Entry>> {
    let select = sql!(
        "SELECT t.article_id, t.locale, t.slug, t.locale = a.default_locale AS is_default, t.updated_at
         FROM (SELECT a.* FROM articles a WHERE a.id > ? AND a.id <= ? AND ? ORDER BY a.id LIMIT 20) a
         JOIN translations t ON t.article_id = a.id ORDER BY t.article_id, t.locale",
        after_id,
        through_id,
        visibility::public(),
    );
    app.store.read().all(select).await
}

/// Changes whenever a sitemap could, and is the same on every server.
pub async fn version(app: &App) -> Result<String> {
    let select =
        sql!("SELECT content, (SELECT MAX(a.updated_at) FROM articles a WHERE ?) FROM state", visibility::public());
    let state = app.store.read().value::<(i64, Option<i64>)>(select).await?;
    Ok(format!("{state:?} {:?}", app.addresses))
}
