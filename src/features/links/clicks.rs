//! Clicks: added up in memory, and written in batches. Nothing about a visitor is kept.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{
    domain::{Problem, Result, Time},
    features::{App, group},
    store::{Lock, Sql, sql},
};

const MAX_DAYS: i32 = 366;

#[derive(Clone, Copy, Debug, sea_orm::FromQueryResult)]
pub struct DayRow {
    link_id: i64,
    day: i64,
    clicks: i64,
}

/// Link id and UTC day.
type Counts = HashMap<(i64, i64), i64>;

/// Clicks that are not written yet.
#[derive(Default)]
pub(super) struct Tally(Mutex<Counts>);

impl Tally {
    fn lock(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn count(app: &App, link_id: i64) {
    *app.links.clicks.lock().entry((link_id, app.clock.now().day())).or_default() += 1;
}

/// The days with clicks of the last year, for links that the caller was allowed to read.
pub async fn recent(app: &App, link_ids: &[i64]) -> Result<HashMap<i64, Vec<DayRow>>> {
    let select = sql!(
        "SELECT * FROM link_days WHERE link_id IN ? AND day > ? ORDER BY link_id, day",
        Sql::list(link_ids.iter().copied()),
        app.clock.now().day() - i64::from(MAX_DAYS),
    );
    Ok(group(app.store.read().all(select).await?, |row: &DayRow| row.link_id))
}

/// The start of each of the last `days` UTC days with its clicks, oldest first. `rows` are one link's from [`recent`].
pub fn daily(app: &App, rows: &[DayRow], days: i32) -> Result<Vec<(Time, i64)>> {
    if !(1..=MAX_DAYS).contains(&days) {
        return Err(Problem::invalid(format!("Ask for 1 to {MAX_DAYS} days.")).at("days"));
    }
    let today = app.clock.now().day();
    let clicks_on = |day| rows.binary_search_by_key(&day, |row| row.day).map_or(0, |at| rows[at].clicks);
    Ok((today - i64::from(days) + 1..=today).map(|day| (Time::start_of_day(day), clicks_on(day))).collect())
}

pub fn unwritten(app: &App) -> i64 {
    app.links.clicks.lock().values().sum()
}

/// Writes what was counted. On failure the counts are kept for the next try.
pub async fn flush(app: &App) -> Result<()> {
    let counts = std::mem::take(&mut *app.links.clicks.lock());
    if counts.is_empty() {
        return Ok(());
    }
    let written = write(app, &counts).await;
    if written.is_err() {
        let mut tally = app.links.clicks.lock();
        for (key, clicks) in counts {
            *tally.entry(key).or_default() += clicks;
        }
    }
    written
}

async fn write(app: &App, counts: &Counts) -> Result<()> {
    let mut rows: Vec<_> = counts.iter().map(|(&(link_id, day), &clicks)| [link_id, day, clicks]).collect();
    // Every server locks the rows in the same order.
    rows.sort_unstable();
    let write = app.store.write(Lock::Nothing).await?;
    for batch in rows.chunks(10_000) {
        // One JSON value keeps the statement the same, and prepared, whatever the number of rows.
        let batch = serde_json::json!(batch).to_string();
        let items = if write.is_postgres() {
            sql!("jsonb_array_elements(CAST(? AS JSONB))", batch)
        } else {
            sql!("json_each(?)", batch)
        };
        let add = sql!(
            "INSERT INTO link_days (link_id, day, clicks)
             SELECT CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT) FROM ? WHERE TRUE
             ON CONFLICT (link_id, day) DO UPDATE SET clicks = link_days.clicks + excluded.clicks",
            items
        );
        write.run(add).await?;
    }
    write.commit().await
}
