//! Clicks: added up in memory, and written in batches. Nothing about a visitor is kept.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    domain::{DAY, Problem, Result, Time, message},
    features::{App, group},
    store::{Lock, Sql, Write, sql},
};

const MAX_DAYS: i32 = 366;

#[derive(Clone, Copy, Debug, sea_orm::FromQueryResult)]
pub struct DayRow {
    link_id: i64,
    day: i64,
    clicks: i64,
}

/// Clicks that are not known to be written yet.
pub(super) struct Tally {
    /// Names this process in `click_writers`.
    writer: i64,
    unwritten: Mutex<Unwritten>,
}

#[derive(Default)]
struct Unwritten {
    /// By link id and UTC day.
    counts: HashMap<(i64, i64), i64>,
    /// Tried again as it is, because a commit whose answer was lost may have gone through.
    batch: Option<Arc<Batch>>,
}

struct Batch {
    id: i64,
    /// Link id, UTC day and clicks.
    rows: Vec<[i64; 3]>,
}

impl Tally {
    pub fn new() -> Self {
        Self { writer: rand::random(), unwritten: Mutex::default() }
    }

    fn next_batch(&self) -> Option<Arc<Batch>> {
        let mut unwritten = self.lock();
        if unwritten.batch.is_none() && !unwritten.counts.is_empty() {
            let counts = std::mem::take(&mut unwritten.counts).into_iter();
            let rows = counts.map(|((link_id, day), clicks)| [link_id, day, clicks]).collect();
            unwritten.batch = Some(Arc::new(Batch { id: rand::random(), rows }));
        }
        unwritten.batch.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Unwritten> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn count(app: &App, link_id: i64) {
    *app.links.clicks.lock().counts.entry((link_id, app.clock.now().day())).or_default() += 1;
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
        return Err(Problem::invalid(message!("days-out-of-range", max = MAX_DAYS)).at("days"));
    }
    let today = app.clock.now().day();
    let clicks_on = |day| rows.binary_search_by_key(&day, |row| row.day).map_or(0, |at| rows[at].clicks);
    Ok((today - i64::from(days) + 1..=today).map(|day| (Time::start_of_day(day), clicks_on(day))).collect())
}

pub fn unwritten(app: &App) -> i64 {
    let unwritten = app.links.clicks.lock();
    let batched = unwritten.batch.iter().flat_map(|batch| &batch.rows).map(|[_, _, clicks]| clicks);
    unwritten.counts.values().chain(batched).sum()
}

/// Writes what was counted. On failure the counts are kept for the next try.
pub async fn flush(app: &App) -> Result<()> {
    if app.links.clicks.lock().batch.is_some() {
        write_next_batch(app).await?;
    }
    write_next_batch(app).await
}

pub async fn forget_old_writers(write: &Write) -> Result<u64> {
    write.run(sql!("DELETE FROM click_writers WHERE written_at <= ?", write.now - DAY * 30)).await
}

async fn write_next_batch(app: &App) -> Result<()> {
    let tally = &app.links.clicks;
    let Some(batch) = tally.next_batch() else { return Ok(()) };
    let write = app.store.write(Lock::Nothing).await?;
    let claim = sql!(
        "INSERT INTO click_writers (id, batch, written_at) VALUES (?, ?, ?) ON CONFLICT (id)
         DO UPDATE SET batch = excluded.batch, written_at = excluded.written_at WHERE click_writers.batch <> excluded.batch",
        tally.writer,
        batch.id,
        write.now,
    );
    if write.run(claim).await? > 0 {
        add(&write, batch.rows.clone()).await?;
    }
    write.commit().await?;
    tally.lock().batch = None;
    Ok(())
}

async fn add(write: &Write, mut rows: Vec<[i64; 3]>) -> Result<()> {
    // Every server locks the rows in the same order.
    rows.sort_unstable();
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
    Ok(())
}
