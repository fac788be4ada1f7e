//! Where clicks come from. Each dimension is counted apart, so that no visitor can be pieced together.
//! Hand-written SQL: a batch is one JSON value, which each engine takes apart in its own way.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use entity::{
    link_day,
    link_source::{Column, Entity},
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, QueryFilter, QuerySelect, QueryTrait, raw_sql,
    sea_query::{Expr, ExprTrait, UnionType},
};

use super::{days, tally::Counts};
use crate::{
    domain::{ClickDimension, Error, Result},
    features::{App, group},
    store::Write,
};

const MAX_VALUES_A_DAY: usize = 50;

#[derive(Clone, Debug, FromQueryResult)]
pub struct ClickCount {
    link_id: i64,
    /// The dimension's value, or `None` for the clicks where it is unknown.
    pub value: Option<String>,
    pub clicks: i64,
}

/// Each link's clicks by `dimension`, for links that the caller was allowed to read.
pub async fn of_links(
    app: &App,
    ids: &[i64],
    dimension: ClickDimension,
    days: i32,
) -> Result<HashMap<i64, Vec<ClickCount>>> {
    let rows = read(app, |link_id| link_id.is_in(ids.iter().copied()), true, dimension, days).await?;
    Ok(group(rows, |row| row.link_id).into_iter().map(|(id, rows)| (id, ranked(rows))).collect())
}

/// The clicks by `dimension`, added up over the links whose ids are `chosen`.
pub(super) async fn of_all(
    app: &App,
    chosen: impl Fn(Expr) -> Expr,
    dimension: ClickDimension,
    days: i32,
) -> Result<Vec<ClickCount>> {
    read(app, chosen, false, dimension, days).await.map(ranked)
}

/// Reads the clicks by value, and the totals as rows without a value. One statement, so that no batch lands between.
async fn read(
    app: &App,
    chosen: impl Fn(Expr) -> Expr,
    by_link: bool,
    dimension: ClickDimension,
    days: i32,
) -> Result<Vec<ClickCount>> {
    let first_day = days::first_day(app, days)?;
    let known = Entity::find()
        .filter(chosen(Column::LinkId.into_expr()))
        .filter(Column::Dimension.eq(dimension))
        .filter(Column::Day.gte(first_day))
        .select_only()
        .column_as(Column::LinkId.min(), "link_id")
        .column(Column::Value)
        .column_as(days::sum(Column::Clicks.into_expr()), "clicks")
        .group_by(Column::Value)
        .apply_if(by_link.then_some(Column::LinkId), QuerySelect::group_by);
    let link_id = link_day::Column::LinkId;
    let all = link_day::Entity::find()
        .filter(chosen(link_id.into_expr()))
        .filter(link_day::Column::Day.gte(first_day))
        .select_only()
        .column(link_id)
        .expr(Expr::null())
        .expr(days::sum(link_day::Column::Clicks.into_expr()))
        .group_by(link_id);
    app.store.read().all(known.into_query().union(UnionType::All, all.into_query())).await
}

fn ranked(rows: Vec<ClickCount>) -> Vec<ClickCount> {
    let (mut counts, mut totals): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.value.is_some());
    let [all, known] = [&totals, &counts].map(|rows| rows.iter().map(|row| row.clicks).sum::<i64>());
    counts.extend(totals.pop().filter(|_| all > known).map(|total| ClickCount { clicks: all - known, ..total }));
    counts.sort_by_cached_key(|row| (Reverse(row.clicks), row.value.is_none(), row.value.clone()));
    counts
}

/// Adds a batch's clicks by source. On each day, a link keeps only the values that came first.
pub(super) async fn add(write: &Write, batch: &[((i64, i64), Counts)]) -> Result<()> {
    let mut rows = Vec::new();
    for dimension in ClickDimension::ALL {
        let mut stored = stored_where_crowded(write, batch, dimension).await?;
        for ((link_id, day), counts) in batch {
            let stored = stored.remove(&(*link_id, *day)).unwrap_or_default();
            let (old, new): (Vec<_>, Vec<_>) =
                counts.by(dimension).iter().partition(|(value, _)| stored.contains(&**value));
            let kept = old.into_iter().chain(new.into_iter().take(MAX_VALUES_A_DAY.saturating_sub(stored.len())));
            rows.extend(kept.map(|(value, clicks)| (link_id, <&str>::from(dimension), day, value, clicks)));
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let rows = serde_json::to_string(&rows).map_err(Error::internal)?;
    let add = match write.db().is_postgres() {
        true => raw_sql!(
            Postgres,
            "INSERT INTO link_sources (link_id, dimension, day, value, clicks)
             SELECT CAST(one ->> 0 AS BIGINT), one ->> 1, CAST(one ->> 2 AS BIGINT), one ->> 3, CAST(one ->> 4 AS BIGINT)
             FROM jsonb_array_elements(CAST({rows} AS JSONB)) one
             ON CONFLICT (link_id, dimension, day, value) DO UPDATE SET clicks = link_sources.clicks + excluded.clicks"
        ),
        false => raw_sql!(
            Sqlite,
            "INSERT INTO link_sources (link_id, dimension, day, value, clicks)
             SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 FROM jsonb_each({rows}) WHERE TRUE
             ON CONFLICT (link_id, dimension, day, value) DO UPDATE SET clicks = link_sources.clicks + excluded.clicks"
        ),
    };
    Ok(write.db().execute_raw(add).await.map(drop)?)
}

/// The stored values by link and day, for the links where the batch's values might not all fit beside them.
async fn stored_where_crowded(
    write: &Write,
    batch: &[((i64, i64), Counts)],
    dimension: ClickDimension,
) -> Result<HashMap<(i64, i64), HashSet<String>>> {
    // Devices are skipped, since their three kinds always fit.
    let concerned =
        || batch.iter().filter(|(_, counts)| dimension != ClickDimension::Device && !counts.by(dimension).is_empty());
    let mut stored = HashMap::<_, HashSet<_>>::new();
    let Some(most) = concerned().map(|(_, counts)| counts.by(dimension).len()).max() else { return Ok(stored) };
    let recent = Entity::find()
        .filter(Column::Dimension.eq(dimension))
        .filter(Column::Day.gte(concerned().map(|((_, day), _)| *day).min()));
    let crowded = recent
        .clone()
        .filter(Column::LinkId.is_in(concerned().map(|((link_id, _), _)| *link_id)))
        .select_only()
        .column(Column::LinkId)
        .group_by(Column::LinkId)
        .having(Column::Value.count().gt(MAX_VALUES_A_DAY as i64 - most as i64));
    for row in recent.filter(Column::LinkId.in_subquery(crowded.into_query())).all(write.db()).await? {
        stored.entry((row.link_id, row.day)).or_default().insert(row.value);
    }
    Ok(stored)
}
