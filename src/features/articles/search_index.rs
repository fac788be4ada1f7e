//! Each engine's own full-text index, over terms that are made here. It holds every translation, published or not.

use super::save::{MAX_TRANSLATIONS, Text};
use crate::{
    domain::{
        Locale, Result,
        search::{self, BodyWords},
    },
    store::{Columns, Db, Sql, sql},
};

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
    let row = |(key, terms)| match db.is_postgres() {
        true => sql!("(?, array_to_tsvector(string_to_array(?, ' ')))", key, terms),
        false => sql!("(?, ?)", key, terms),
    };
    db.run(sql!("INSERT INTO search_index (rowid, terms) VALUES ?", Sql::join(rows.into_iter().map(row), ", ")))
        .await
        .map(drop)
}

pub async fn remove(db: &Db, key: i64) -> Result<()> {
    db.run(sql!("DELETE FROM search_index WHERE rowid = ?", key)).await.map(drop)
}

/// From `FROM` on: the rows that have all the terms of any one group.
pub fn matching(db: &Db, groups: Vec<Vec<String>>) -> Sql {
    let (quote, and, or) = if db.is_postgres() { ('\'', " & ", " | ") } else { ('"', " AND ", " OR ") };
    let all_of =
        |terms: &Vec<String>| terms.iter().map(|term| format!("{quote}{term}{quote}")).collect::<Vec<_>>().join(and);
    let expression = groups.iter().map(|terms| format!("({})", all_of(terms))).collect::<Vec<_>>().join(or);
    match db.is_postgres() {
        _ if groups.is_empty() => sql!("FROM search_index WHERE rowid = 0"),
        // The subquery hides the terms from the planner, which would else weigh each against a scan of the table.
        true => sql!("FROM search_index WHERE terms @@ (SELECT CAST(? AS TSQUERY))", expression),
        false => sql!("FROM search_index WHERE search_index MATCH ?", expression),
    }
}

/// Goes on from [`matching`]: the keys below `before`, highest first. SQLite then reads no more than are taken.
pub fn descending_from(db: &Db, before: i64) -> Sql {
    // The sum keeps PostgreSQL from walking the primary key, and with it every row that does not match.
    let key = sql!(if db.is_postgres() { "rowid + 0" } else { "rowid" });
    sql!("AND ? < ? ORDER BY ? DESC", key.clone(), before, key)
}

/// Fills an empty index, after a restore.
pub async fn rebuild(db: &Db) -> Result<()> {
    let mut last_id = 0_i64;
    loop {
        let select = sql!(
            "SELECT t.id, t.article_id, t.slot, t.locale, r.title, r.summary, r.body
             FROM translations t JOIN revisions r ON r.id = t.revision_id WHERE t.id > ? ORDER BY t.id LIMIT 200",
            last_id
        );
        let mut rows = Vec::new();
        for row in db.rows(select).await? {
            let mut row = Columns::of(&row);
            last_id = row.next()?;
            let (key, locale) = (key(row.next()?, row.next()?), row.next()?);
            let text = Text { title: row.next()?, summary: row.next()?, body: row.next()?, metadata: None };
            rows.push((key, terms(&locale, &text, None)));
        }
        if rows.is_empty() {
            return Ok(());
        }
        insert(db, rows).await?;
    }
}
