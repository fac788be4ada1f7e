//! Clicks: added up in memory, and written in batches. Nothing about a visitor is kept.
//! Hand-written SQL: a batch is one JSON value, which each engine takes apart in its own way.

use std::collections::HashMap;

use entity::{click_writer, link, link_day};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, raw_sql,
    sea_query::{Expr, ExprTrait, OnConflict, SelectStatement},
};

use super::{
    days::{MAX_DAYS, first_day, sum},
    sources,
    tally::{ClickSource, Counts},
};
use crate::{
    domain::{DAY, Error, Result, Time},
    features::{App, group},
    store::{Lock, Write},
};

pub type DayRow = link_day::Model;

pub fn count(app: &App, link_id: i64, click_source: ClickSource) {
    app.links.clicks.add(link_id, app.clock.now().day(), click_source);
}

/// The same as [`recent`], added up over the links that `link_ids` selects.
pub(super) async fn recent_of_all(app: &App, link_ids: SelectStatement) -> Result<Vec<DayRow>> {
    let select = link_day::Entity::find()
        .filter(link_day::Column::LinkId.in_subquery(link_ids))
        .filter(link_day::Column::Day.gte(first_day(app, MAX_DAYS)?));
    let sums = select
        .select_only()
        .column_as(link_day::Column::LinkId.min(), "link_id")
        .column(link_day::Column::Day)
        .column_as(sum(link_day::Column::Clicks.into_expr()), "clicks");
    Ok(sums.group_by(link_day::Column::Day).order_by_asc(link_day::Column::Day).all(app.store.read()).await?)
}

/// The days with clicks of the last year, for links that the caller was allowed to read.
pub async fn recent(app: &App, link_ids: &[i64]) -> Result<HashMap<i64, Vec<DayRow>>> {
    let select = link_day::Entity::find()
        .filter(link_day::Column::LinkId.is_in(link_ids.iter().copied()))
        .filter(link_day::Column::Day.gt(app.clock.now().day() - i64::from(MAX_DAYS)))
        .order_by_asc(link_day::Column::LinkId)
        .order_by_asc(link_day::Column::Day);
    Ok(group(select.all(app.store.read()).await?, |row: &DayRow| row.link_id))
}

/// All clicks of the link in the query around it, those from before an import too.
pub(super) fn total() -> Expr {
    let days = link_day::Entity::find().filter(link_day::Column::LinkId.into_expr().eq(link::Column::Id.into_expr()));
    let sum = days.select_only().expr(sum(link_day::Column::Clicks.into_expr()));
    link::Column::EarlierClicks.into_expr().add(sum.into_query())
}

/// The start of each of the last `days` UTC days with its clicks, oldest first. `rows` are one link's from [`recent`].
pub fn daily(app: &App, rows: &[DayRow], days: i32) -> Result<Vec<(Time, i64)>> {
    let clicks_on = |day| rows.binary_search_by_key(&day, |row| row.day).map_or(0, |at| rows[at].clicks);
    Ok((first_day(app, days)?..).take(days as usize).map(|day| (Time::start_of_day(day), clicks_on(day))).collect())
}

pub fn unwritten(app: &App) -> i64 {
    app.links.clicks.clicks()
}

/// Writes what was counted. On failure the counts are kept for the next try.
pub async fn flush(app: &App) -> Result<()> {
    if app.links.clicks.has_batch() {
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
        for rows in batch.rows.chunks(5000) {
            // Days are written first, since their row locks keep two servers from both taking a source's last place.
            add(&write, rows).await?;
            sources::add(&write, rows).await?;
        }
    }
    write.commit().await?;
    tally.forget_batch();
    Ok(())
}

async fn add(write: &Write, rows: &[((i64, i64), Counts)]) -> Result<()> {
    let rows: Vec<_> = rows.iter().map(|((link_id, day), counts)| [*link_id, *day, counts.clicks]).collect();
    // One JSON value keeps the statement the same, and prepared, whatever the number of rows.
    let batch = serde_json::to_string(&rows).map_err(Error::internal)?;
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
                 SELECT value ->> 0, value ->> 1, value ->> 2 FROM jsonb_each({batch}) WHERE TRUE
                 ON CONFLICT (link_id, day) DO UPDATE SET clicks = link_days.clicks + excluded.clicks"
        ),
    };
    Ok(write.db().execute_raw(add).await.map(drop)?)
}
