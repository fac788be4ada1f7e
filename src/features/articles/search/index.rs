//! Each engine's own full-text index, over terms that are made here. It holds every translation, published or not.
//! Hand-written SQL: the index is no ordinary table, and each engine has its own operators for it.

use entity::translation;
use sea_orm::{
    ColumnTrait, ConnectionTrait, Order, QueryFilter, QueryOrder, QuerySelect,
    sea_query::{Expr, ExprTrait, Query, SelectStatement},
};

use crate::{
    domain::{
        Locale, Result,
        search::{self, BodyWords},
    },
    features::articles::text::{MAX_TRANSLATIONS, Saved, Text},
    store::{Db, constant},
};

const TABLE: &str = "search_index";
pub const KEY: &str = "rowid";

/// A row's key names its article, so that matches are grouped without reading another table.
pub const KEYS_PER_ARTICLE: i64 = MAX_TRANSLATIONS as i64;

pub fn key(article_id: i64, slot: i32) -> i64 {
    article_id * KEYS_PER_ARTICLE + i64::from(slot)
}

/// `body_words` are given where they were found before the lock was taken.
pub fn terms(locale: &Locale, text: &Text, body_words: Option<BodyWords>) -> String {
    search::terms(
        locale,
        &text.title,
        text.summary.as_deref(),
        &body_words.unwrap_or_else(|| BodyWords::of(&text.body)),
    )
}

pub async fn insert(db: &Db, rows: Vec<(i64, String)>) -> Result<()> {
    let row = |(key, terms): (i64, String)| match db.is_postgres() {
        true => [key.into(), Expr::cust_with_values("array_to_tsvector(string_to_array($1, ' '))", [terms])],
        false => [key.into(), terms.into()],
    };
    let mut insert = Query::insert();
    insert.into_table(TABLE).columns([KEY, "terms"]).values_from_panic(rows.into_iter().map(row));
    Ok(db.execute(&insert).await.map(drop)?)
}

pub async fn remove(db: &Db, key: i64) -> Result<()> {
    Ok(db.execute(Query::delete().from_table(TABLE).and_where(Expr::col(KEY).eq(key))).await.map(drop)?)
}

/// The rows that have all the terms of any one group, with no column chosen yet.
pub fn matching(db: &Db, groups: Vec<Vec<String>>) -> SelectStatement {
    let (quote, and, or) = if db.is_postgres() { ('\'', " & ", " | ") } else { ('"', " AND ", " OR ") };
    let all_of =
        |terms: &Vec<String>| terms.iter().map(|term| format!("{quote}{term}{quote}")).collect::<Vec<_>>().join(and);
    let expression = groups.iter().map(|terms| format!("({})", all_of(terms))).collect::<Vec<_>>().join(or);
    let matches = match db.is_postgres() {
        _ if groups.is_empty() => Expr::col(KEY).eq(constant(0)),
        // The subquery hides the terms from the planner, which would else weigh each against a scan of the table.
        true => Expr::cust_with_values("terms @@ (SELECT CAST($1 AS TSQUERY))", [expression]),
        false => Expr::cust_with_values("search_index MATCH ?", [expression]),
    };
    Query::select().from(TABLE).and_where(matches).take()
}

/// Narrows [`matching`] to the keys below `before`, highest first. SQLite then reads no more than are taken.
pub fn descending_from(db: &Db, mut matching: SelectStatement, before: i64) -> SelectStatement {
    // The sum keeps PostgreSQL from walking the primary key, and with it every row that does not match.
    let key = if db.is_postgres() { Expr::col(KEY).add(constant(0)) } else { Expr::col(KEY) };
    matching.and_where(key.clone().lt(before)).order_by_expr(key, Order::Desc).take()
}

pub async fn rebuild(db: &Db) -> Result<()> {
    db.execute(Query::delete().from_table(TABLE)).await?;
    let mut last_id = 0_i64;
    loop {
        let next = Saved::all().filter(translation::Column::Id.gt(last_id)).order_by_asc(translation::Column::Id);
        let batch: Vec<Saved> = next.limit(200).into_partial_model().all(db).await?;
        let Some(last) = batch.last() else { return Ok(()) };
        last_id = last.translation.id;
        let row = |Saved { translation, text, .. }| {
            (key(translation.article_id, translation.slot), terms(&translation.locale, &text, None))
        };
        insert(db, batch.into_iter().map(row).collect()).await?;
    }
}
