//! Reading the slugs that an article's locales once had.

use std::collections::HashMap;

use sea_orm::FromQueryResult;

use super::visibility;
use crate::{
    domain::{Actor, Locale, Result, Slug, Time},
    features::{App, group},
    store::{Sql, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct OldSlug {
    pub article_id: i64,
    pub slug: Slug,
    pub locale: Locale,
    pub tombstoned: bool,
    pub created_at: Time,
}

/// Newest first. Working titles and tombstones are only for those who may edit the article.
pub async fn history_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<OldSlug>>> {
    let select = sql!(
        "SELECT s.article_id, s.slug, h.locale, s.tombstoned, h.created_at
         FROM articles a JOIN slugs s ON s.article_id = a.id JOIN slug_history h ON h.slug = s.slug
         WHERE a.id IN ? AND (? OR ?) ORDER BY h.id DESC",
        Sql::list(article_ids.iter().copied()),
        redirects_publicly(),
        visibility::editable(actor),
    );
    Ok(group(app.store.read().all(select).await?, |old: &OldSlug| old.article_id))
}

/// Whether the slug `s` of the article `a` leads anyone to it.
fn redirects_publicly() -> Sql {
    sql!("(? AND s.public AND NOT s.tombstoned)", visibility::public())
}
