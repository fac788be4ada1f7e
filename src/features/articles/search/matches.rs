//! Walks the search index to find matching articles: one part of the text after another, newest first within each.

use entity::article;
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{self, Expr, ExprTrait, SelectStatement},
};

use super::index::{self, KEYS_PER_ARTICLE};
use crate::{
    domain::{
        Action, Actor, Cursor, Result,
        search::{Part, Query},
    },
    features::conditions,
    store::{Db, constant},
};

/// On PostgreSQL, this many rows are tried first. They tell whether the words are common.
const SAMPLED_ROWS: usize = 100;
const COMMON_ONE_IN: usize = 20;

/// An article that matched, and the index rows that did so with its rank.
pub struct Match {
    /// The cursor's key is the rank: 0 for the last part, and higher for earlier parts.
    pub place: Cursor,
    pub keys: Vec<i64>,
}

#[derive(FromQueryResult)]
struct Number {
    number: i64,
}

/// Finds the matches past the cursor `after`. It returns more than `size` if there are that many.
pub async fn after(
    db: &Db,
    viewer: Actor,
    query: &Query,
    parts: &[Part],
    after: Option<Cursor>,
    size: usize,
) -> Result<Vec<Match>> {
    let (after, mut found) = (after.unwrap_or(Cursor::by_id(i64::MAX)), Vec::new());
    for (at, &part) in parts.iter().enumerate() {
        let rank = (parts.len() - 1 - at) as i64;
        if rank <= after.key && found.len() <= size {
            let earlier = index::matching(db, parts[..at].iter().flat_map(|&part| query.groups(part)).collect())
                .expr(article_id())
                .take();
            // Matches of earlier parts are excluded, unless those parts were read in full and had none.
            let is_new = (at > 0 && (after.key != i64::MAX || !found.is_empty()))
                .then(|| Expr::col("id").not_in_subquery(earlier));
            let before = Cursor { key: rank, id: if rank == after.key { after.id } else { i64::MAX } };
            let groups = index::with_prefixes_completed(db, query.groups(part)).await?;
            gather(db, viewer, index::matching(db, groups), is_new, before, size, &mut found).await?;
        }
    }
    Ok(found)
}

pub async fn count(db: &Db, viewer: Actor, query: &Query) -> Result<u64> {
    let articles = index::matching(db, query.groups(Part::Anywhere)).distinct().expr_as(article_id(), "id").take();
    let count = visible_among(articles, viewer).expr_as(Expr::col("id").count(), "number").take();
    Ok(db.all::<Number>(&count).await?.pop().map_or(0, |row| row.number as u64))
}

/// Adds matches to `found`. An article has a row per matching translation, so the limit grows until the page is full.
async fn gather(
    db: &Db,
    viewer: Actor,
    matching: SelectStatement,
    is_new: Option<Expr>,
    before: Cursor,
    size: usize,
    found: &mut Vec<Match>,
) -> Result<()> {
    let (mut limit, mut before_key) = ((size + 1) * 2, before.id.saturating_mul(KEYS_PER_ARTICLE));
    let mut rows = db.is_postgres().then_some(SAMPLED_ROWS);
    loop {
        let mut hits = index::descending_from(db, matching.clone(), before_key, rows);
        // The inner limit keeps both planners from checking visibility for every match.
        hits.expr_as(Expr::col(index::KEY), "number").expr_as(article_id(), "id").limit(1_000_000_000);
        let select =
            visible_among(hits, viewer).column("number").and_where_option(is_new.clone()).limit(limit as u64).take();
        let keys = db.all::<Number>(&select).await?;
        for &Number { number: key } in &keys {
            let place = Cursor { key: before.key, id: key / KEYS_PER_ARTICLE };
            match found.last_mut().filter(|last| last.place == place) {
                Some(last) => last.keys.push(key),
                None => found.push(Match { place, keys: vec![key] }),
            }
            before_key = key;
        }
        match rows {
            _ if found.len() > size => return Ok(()),
            Some(SAMPLED_ROWS) if keys.len() * COMMON_ONE_IN >= SAMPLED_ROWS => {
                rows = Some(SAMPLED_ROWS + limit * COMMON_ONE_IN)
            }
            Some(_) => rows = None,
            None if keys.len() < limit => return Ok(()),
            None => limit *= 16,
        }
    }
}

/// The article id of an index row, computed from its key.
fn article_id() -> Expr {
    Expr::col(index::KEY).div(constant(KEYS_PER_ARTICLE))
}

/// Keeps the hits that `viewer` finds. `hits` must have the article's id as `id`.
fn visible_among(hits: SelectStatement, viewer: Actor) -> SelectStatement {
    let own = article::Entity::find().filter(article::Column::Id.into_expr().equals(("hit", "id")));
    let is_found = own.select_only().expr(found_by(viewer)).into_query();
    sea_query::Query::select().from_subquery(hits, "hit").and_where(is_found.into()).take()
}

/// Readers find published posts and pages. A writer also finds the drafts and the data that they may see.
pub fn found_by(viewer: Actor) -> Condition {
    match viewer.allows(Action::WriteArticles) {
        true => conditions::visible(viewer),
        false => conditions::published().add(conditions::with_address()),
    }
}
