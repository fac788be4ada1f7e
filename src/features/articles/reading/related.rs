//! The published posts that share most tags with an article, then the newest.
//! Hand-written SQL: building so nested a statement would take longer than running it. So would sorting in it.

use std::{cmp::Reverse, collections::HashMap};

use sea_orm::{ConnectionTrait, FromQueryResult, Statement};

use crate::{domain::Result, features::App};

pub const MAX_RELATED: usize = 10;

/// Gives `date id 1 large` for each post of each of the article's tags, where `large` is 1 if the post has its large tag too:
/// the one with far more articles than the others together. Of that tag, only the newest can matter, with 0 in place of the 1.
/// If ten of the rarest tag's newest have every tag, nothing else is read. `live_at` is set on the tags of published posts alone.
const SQL: &str = "
WITH own AS MATERIALIZED (
    SELECT t.id, t.article_id, t.locale,
        (SELECT k.id FROM {tags of t} ORDER BY k.uses, k.id LIMIT 1) AS rarest,
        COALESCE((SELECT k.id FROM {tags of t} AND 4 * k.uses > 3 * (SELECT sum(k.uses) FROM {tags of t})), 0) AS large
    FROM translations t WHERE t.id IN ({ids})
)
SELECT own.id, COALESCE((
    SELECT string_agg({place} || ' 1 0', ' ') FROM (
        SELECT * FROM (SELECT c.article_id, c.live_at FROM tags c WHERE c.known_id = own.rarest AND {candidate} {newest} LIMIT 40) c
        WHERE NOT EXISTS (
            SELECT 1 FROM tags m WHERE m.article_id = own.article_id AND m.known_id <> own.rarest AND {has m.known_id} IS NULL
        ) {newest} LIMIT 10
    ) c HAVING count(*) = 10
), COALESCE((
    SELECT string_agg((
        SELECT string_agg({place} || CASE WHEN own.large = 0 OR {has own.large} IS NULL THEN ' 1 0' ELSE ' 1 1' END, ' ')
        FROM tags c WHERE c.known_id = m.known_id AND {candidate}
    ), ' ') FROM tags m WHERE m.article_id = own.article_id AND m.known_id <> own.large
), '') || ' ' || COALESCE((
    SELECT string_agg({place} || ' 0 1', ' ')
    FROM (SELECT c.article_id, c.live_at FROM tags c WHERE c.known_id = own.large AND {candidate} {newest} LIMIT 10) c
), '')) AS posts FROM own";

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    posts: String,
}

/// The ids of the posts, by translation. With `strict`, only of those that have its locale.
pub async fn related(app: &App, translation_ids: &[i64], strict: bool) -> Result<HashMap<i64, Vec<i64>>> {
    let db = app.store.read();
    let (sql, values) = (sql(translation_ids.len(), strict), translation_ids.iter().map(|&id| id.into()));
    let rows =
        Row::find_by_statement(Statement::from_sql_and_values(db.get_database_backend(), sql, values)).all(db).await?;
    // A number is far less work than a byte of a body.
    let bytes = rows.iter().map(|row| row.posts.len()).sum::<usize>() / 20;
    app.compute_on(bytes, move || rows.iter().map(|row| (row.id, best(&row.posts))).collect()).await
}

fn sql(ids: usize, strict: bool) -> String {
    // Not EXISTS, for which PostgreSQL would read all that tag's posts into a hash table.
    let has = |tag| {
        format!(
            "(SELECT 1 FROM tags x WHERE x.known_id = {tag} AND x.live_at = c.live_at AND x.article_id = c.article_id LIMIT 1)"
        )
    };
    let in_locale =
        " AND (SELECT 1 FROM translations l WHERE l.article_id = c.article_id AND l.locale = own.locale) = 1";
    SQL.replace("{ids}", &(1..=ids).map(|number| format!("${number}")).collect::<Vec<_>>().join(", "))
        .replace("{tags of t}", "tags m JOIN known_tags k ON k.id = m.known_id WHERE m.article_id = t.article_id")
        .replace(
            "{candidate}",
            &format!("c.live_at IS NOT NULL AND c.article_id <> own.article_id{}", if strict { in_locale } else { "" }),
        )
        .replace("{place}", "c.live_at || ' ' || c.article_id")
        .replace("{newest}", "ORDER BY c.live_at DESC, c.article_id DESC")
        .replace("{has m.known_id}", &has("m.known_id"))
        .replace("{has own.large}", &has("own.large"))
}

fn best(posts: &str) -> Vec<i64> {
    let numbers: Vec<i64> = posts.split_ascii_whitespace().filter_map(|number| number.parse().ok()).collect();
    let mut entries = numbers.as_chunks::<4>().0.to_vec();
    entries.sort();
    let ranked = entries.chunk_by(|a, b| a[1] == b[1]).map(|same| {
        let [date, id, _, has_large] = same[0];
        Reverse((same.iter().map(|[.., shared, _]| shared).sum::<i64>() + has_large, date, id))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MAX_RELATED).map(|Reverse((.., id))| id).collect()
}
