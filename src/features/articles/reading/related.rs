//! The published posts that share most tags with an article, then the newest.
//! Hand-written SQL: building so nested a statement would take longer than running it.

use std::collections::HashMap;

use sea_orm::{ConnectionTrait, FromQueryResult, Statement};

use crate::{domain::Result, features::App};

pub const MAX_RELATED: usize = 10;

/// It never reads all the posts of the article's commonest tag. If ten of the rarest tag's newest have every tag, those are
/// the answer. Otherwise a post either has one of the other tags, or can only count as one of the commonest's newest.
/// `live_at` is set on the tags of published posts alone.
const SQL: &str = "
WITH own AS MATERIALIZED (
    SELECT t.id, t.article_id, t.locale,
        (SELECT k.id FROM tags m JOIN known_tags k ON k.id = m.known_id WHERE m.article_id = t.article_id ORDER BY k.uses, k.id LIMIT 1) AS rarest,
        (SELECT k.id FROM tags m JOIN known_tags k ON k.id = m.known_id WHERE m.article_id = t.article_id ORDER BY k.uses DESC, k.id LIMIT 1) AS commonest
    FROM translations t WHERE t.id IN ({ids})
)
SELECT own.id, COALESCE((
    SELECT string_agg(CAST(article_id AS TEXT), ' ' ORDER BY live_at DESC, article_id DESC) FROM (
        SELECT * FROM (
            SELECT c.article_id, c.live_at FROM tags c WHERE c.known_id = own.rarest AND {candidate}
            ORDER BY c.live_at DESC, c.article_id DESC LIMIT 60
        ) c WHERE NOT EXISTS (
            SELECT 1 FROM tags m WHERE m.article_id = own.article_id AND m.known_id <> own.rarest AND NOT {has m.known_id}
        ) ORDER BY live_at DESC, article_id DESC LIMIT 10
    ) whole HAVING count(*) = 10
), (
    SELECT string_agg(CAST(article_id AS TEXT), ' ' ORDER BY shared DESC, live_at DESC, article_id DESC) FROM (
        SELECT article_id, live_at, sum(shared) + CASE WHEN {has own.commonest} THEN 1 ELSE 0 END AS shared FROM (
            SELECT c.article_id, c.live_at, 1 AS shared FROM tags m CROSS JOIN tags c
            WHERE m.article_id = own.article_id AND m.known_id <> own.commonest AND c.known_id = m.known_id AND {candidate}
            UNION ALL SELECT * FROM (
                SELECT c.article_id, c.live_at, 0 AS shared FROM tags c WHERE c.known_id = own.commonest AND {candidate}
                ORDER BY c.live_at DESC, c.article_id DESC LIMIT 10
            ) newest
        ) c GROUP BY live_at, article_id ORDER BY 3 DESC, live_at DESC, article_id DESC LIMIT 10
    ) c
), '') AS related FROM own";

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    related: String,
}

/// The ids of the posts, by translation. With `strict`, only of those that have its locale.
pub async fn related(app: &App, translation_ids: &[i64], strict: bool) -> Result<HashMap<i64, Vec<i64>>> {
    let in_locale =
        " AND EXISTS (SELECT 1 FROM translations l WHERE l.article_id = c.article_id AND l.locale = own.locale)";
    let has = |tag| {
        format!(
            "EXISTS (SELECT 1 FROM tags x WHERE x.known_id = {tag} AND x.live_at = c.live_at AND x.article_id = c.article_id)"
        )
    };
    let sql = SQL
        .replace(
            "{ids}",
            &(1..=translation_ids.len()).map(|number| format!("${number}")).collect::<Vec<_>>().join(", "),
        )
        .replace(
            "{candidate}",
            &format!("c.live_at IS NOT NULL AND c.article_id <> own.article_id{}", if strict { in_locale } else { "" }),
        )
        .replace("{has m.known_id}", &has("m.known_id"))
        .replace("{has own.commonest}", &has("own.commonest"));
    let db = app.store.read();
    let statement =
        Statement::from_sql_and_values(db.get_database_backend(), sql, translation_ids.iter().map(|&id| id.into()));
    let rows = Row::find_by_statement(statement).all(db).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.id, row.related.split(' ').filter_map(|id| id.parse().ok()).collect()))
        .collect())
}
