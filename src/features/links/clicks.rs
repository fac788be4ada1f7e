//! Clicks: added up in memory, and written in batches. Nothing about a visitor is kept.
//! Hand-written SQL: a batch is one JSON value, which each engine takes apart in its own way.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use entity::{click_writer, link, link_day};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    raw_sql,
    sea_query::{Expr, ExprTrait, OnConflict},
};

use crate::{
    domain::{DAY, Problem, Result, Time, message},
    features::{App, group},
    store::{Lock, Write},
};

const MAX_DAYS: i32 = 366;

#[derive(Clone, Copy, Debug, DerivePartialModel)]
#[sea_orm(entity = "link_day::Entity")]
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
    let select = link_day::Entity::find()
        .filter(link_day::Column::LinkId.is_in(link_ids.iter().copied()))
        .filter(link_day::Column::Day.gt(app.clock.now().day() - i64::from(MAX_DAYS)))
        .order_by_asc(link_day::Column::LinkId)
        .order_by_asc(link_day::Column::Day);
    Ok(group(select.into_partial_model().all(app.store.read()).await?, |row: &DayRow| row.link_id))
}

/// All clicks of the link in the query around it, those from before an import too.
pub(super) fn total() -> Expr {
    let days = link_day::Entity::find().filter(link_day::Column::LinkId.into_expr().eq(link::Column::Id.into_expr()));
    let sum = days.select_only().expr(link_day::Column::Clicks.sum().if_null(0_i64).cast_as("BIGINT"));
    link::Column::EarlierClicks.into_expr().add(sum.into_query())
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
    let old = click_writer::Entity::delete_many().filter(click_writer::Column::WrittenAt.lte(write.now - DAY * 30));
    Ok(old.exec(write.db()).await?.rows_affected)
}

async fn write_next_batch(app: &App) -> Result<()> {
    let tally = &app.links.clicks;
    let Some(batch) = tally.next_batch() else { return Ok(()) };
    let write = app.store.write(Lock::Nothing).await?;
    let row = click_writer::ActiveModel { id: Set(tally.writer), batch: Set(batch.id), written_at: Set(write.now) };
    let unless_written = OnConflict::column(click_writer::Column::Id)
        .update_columns([click_writer::Column::Batch, click_writer::Column::WrittenAt])
        .action_and_where(click_writer::Column::Batch.ne(batch.id))
        .to_owned();
    if click_writer::Entity::insert(row).on_conflict(unless_written).exec_without_returning(write.db()).await? > 0 {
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
        let add = match write.db().is_postgres() {
            true => raw_sql!(
                Postgres,
                "INSERT INTO link_days (link_id, day, clicks)
                 SELECT CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT)
                 FROM jsonb_array_elements(CAST({batch} AS JSONB))
                 ON CONFLICT (link_id, day) DO UPDATE SET clicks = link_days.clicks + excluded.clicks"
            ),
            false => raw_sql!(
                Sqlite,
                "INSERT INTO link_days (link_id, day, clicks)
                 SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each({batch}) WHERE TRUE
                 ON CONFLICT (link_id, day) DO UPDATE SET clicks = link_days.clicks + excluded.clicks"
            ),
        };
        write.db().execute_raw(add).await?;
    }
    Ok(())
}
