//! Finds the published posts that share most tags with an article, the newest first among equals.
//! The SQL is hand-written, since building it would take longer than running it. Sorting is done in Rust, for speed.

use std::{cmp::Reverse, collections::HashMap};

use sea_orm::{ConnectionTrait, FromQueryResult, Statement};
use serde::Deserialize;

use crate::{
    domain::{Error, Result},
    features::App,
};

pub const MAX_RELATED: usize = 10;

/// Gives a JSON list for each of the article's tags, with a [`Post`] for each post that has the tag. Of the article's large
/// tag, the one with far more articles than the others together, only the newest can matter. If ten of the rarest tag's newest
/// have every tag, nothing else is read. `live_at` is set on the tags of published posts alone.
const SQL: &str = "
WITH own AS MATERIALIZED (
    SELECT t.id, t.article_id, t.locale,
        (SELECT k.id FROM {tags of t} ORDER BY k.uses, k.id LIMIT 1) AS rarest,
        COALESCE((SELECT k.id FROM {tags of t} AND 4 * k.uses > 3 * (SELECT sum(k.uses) FROM {tags of t})), 0) AS large
    FROM translations t WHERE t.id IN ({ids})
)
SELECT own.id, CAST(COALESCE((
    SELECT {array}({list}({array}(c.live_at, c.article_id, 1, 0))) FROM (
        SELECT * FROM (SELECT c.article_id, c.live_at FROM tags c WHERE c.known_id = own.rarest AND {candidate} {newest} LIMIT 40) c
        WHERE NOT EXISTS (
            SELECT 1 FROM tags m WHERE m.article_id = own.article_id AND m.known_id <> own.rarest AND {has m.known_id} IS NULL
        ) {newest} LIMIT 10
    ) c HAVING count(*) = 10
), (
    SELECT {list}({json}(CASE WHEN m.known_id = own.large THEN (
        SELECT {list}({array}(c.live_at, c.article_id, 0, 1))
        FROM (SELECT c.article_id, c.live_at FROM tags c WHERE c.known_id = own.large AND {candidate} {newest} LIMIT 10) c
    ) ELSE (
        SELECT {list}({array}(c.live_at, c.article_id, 1, CASE WHEN own.large = 0 OR {has own.large} IS NULL THEN 0 ELSE 1 END))
        FROM tags c WHERE c.known_id = m.known_id AND {candidate}
    ) END)) FROM tags m WHERE m.article_id = own.article_id
), '[]') AS TEXT) AS posts FROM own";

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    posts: String,
}

#[derive(Deserialize)]
struct Post {
    date: i64,
    id: i64,
    /// What this entry adds to the count of shared small tags: 1, or 0 in the large tag's list.
    small_tags: u32,
    /// 1 where the post has the large tag.
    large_tags: u32,
}

/// The ids of the related posts, by translation id. With `strict`, only posts in the translation's locale count.
pub async fn related(app: &App, translation_ids: &[i64], strict: bool) -> Result<HashMap<i64, Vec<i64>>> {
    let db = app.store.read();
    let (sql, values) =
        (sql(translation_ids.len(), strict, db.is_postgres()), translation_ids.iter().map(|&id| id.into()));
    let rows =
        Row::find_by_statement(Statement::from_sql_and_values(db.get_database_backend(), sql, values)).all(db).await?;
    // The size is scaled down, since a list of numbers is far less work than a body of the same length.
    let bytes = rows.iter().map(|row| row.posts.len()).sum::<usize>() / 20;
    app.compute_on(bytes, move || rows.iter().map(|row| Ok((row.id, best(&row.posts)?))).collect()).await?
}

fn sql(ids: usize, strict: bool, is_postgres: bool) -> String {
    let [array, list, json] =
        if is_postgres { ["json_build_array", "json_agg", ""] } else { ["json_array", "json_group_array", "json"] };
    // This avoids EXISTS, for which PostgreSQL would read all of the tag's posts into a hash table.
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
        .replace("{array}", array)
        .replace("{list}", list)
        .replace("{json}", json)
        .replace("{newest}", "ORDER BY c.live_at DESC, c.article_id DESC")
        .replace("{has m.known_id}", &has("m.known_id"))
        .replace("{has own.large}", &has("own.large"))
}

fn best(lists: &str) -> Result<Vec<i64>> {
    let lists: Vec<Option<Vec<Post>>> = serde_json::from_str(lists).map_err(Error::internal)?;
    let mut posts: Vec<_> = lists.into_iter().flatten().flatten().collect();
    posts.sort_unstable_by_key(|post| post.id);
    let rank = |same: &[Post]| {
        let shared = same.iter().map(|post| post.small_tags).sum::<u32>() + same[0].large_tags;
        Reverse((shared, same[0].date, same[0].id))
    };
    let mut ranked: Vec<_> = posts.chunk_by(|a, b| a.id == b.id).map(rank).collect();
    ranked.sort_unstable();
    Ok(ranked.into_iter().take(MAX_RELATED).map(|Reverse((.., id))| id).collect())
}
