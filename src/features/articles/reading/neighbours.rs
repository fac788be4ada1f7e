//! The posts before and after an article, and the months that have posts.

use std::collections::{BTreeMap, HashMap};

use chrono::Datelike;
use entity::{article, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, Query, SelectStatement},
};

use crate::{
    domain::{DAY, Field, Result, Time},
    features::{App, articles::input::exact_locales, conditions},
    store::constant,
};

/// An offset that reaches back before the year 1, so that dividing a time by a day always rounds down.
const DAYS_BEFORE_1970: i64 = 720_000;

#[derive(Clone, Copy, FromQueryResult)]
pub struct Neighbours {
    translation_id: i64,
    pub previous: Option<i64>,
    pub next: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Month {
    pub year: i32,
    pub month: u32,
    pub count: i64,
}

#[derive(FromQueryResult)]
struct Day {
    day: i64,
    count: i64,
}

/// The neighbouring posts, by translation id. With `strict`, only posts in the translation's locale count.
pub async fn neighbours(app: &App, translation_ids: &[i64], strict: bool) -> Result<HashMap<i64, Neighbours>> {
    let rows: Vec<Neighbours> = app.store.read().all(&select(translation_ids, strict)).await?;
    Ok(rows.into_iter().map(|row| (row.translation_id, row)).collect())
}

fn select(translation_ids: &[i64], strict: bool) -> SelectStatement {
    let own = translation::Entity::find()
        .inner_join(article::Entity)
        .filter(translation::Column::Id.is_in(translation_ids.iter().copied()))
        .select_only()
        .columns([translation::Column::Id, translation::Column::ArticleId, translation::Column::Locale])
        .column(article::Column::SortAt);
    let (posts, place) =
        (article::Entity::find().filter(conditions::published_posts()), |name| Expr::col(("own", name)));
    let (posts, key) = match strict {
        // Walks the locale's own index, so that a rare language does not scan every article.
        true => {
            let in_locale = Condition::all()
                .add(translation::Column::Locale.into_expr().eq(place("locale")))
                .add(translation::Column::LiveAt.is_not_null());
            (
                posts.inner_join(translation::Entity).filter(in_locale),
                [translation::Column::LiveAt.into_expr(), translation::Column::ArticleId.into_expr()],
            )
        }
        false => (posts, [article::Column::SortAt.into_expr(), article::Column::Id.into_expr()]),
    };
    let nearest = |order: Order| -> Expr {
        let (theirs, ours) = (Expr::tuple(key.clone()), Expr::tuple([place("sort_at"), place("article_id")]));
        let beyond = posts.clone().filter(if order == Order::Desc { theirs.lt(ours) } else { theirs.gt(ours) });
        let ordered = key.iter().fold(beyond, |select, column| select.order_by(column.clone(), order.clone()));
        ordered.select_only().column(article::Column::Id).limit(1).into_query().into()
    };
    let mut select = Query::select();
    select.from_subquery(own.into_query(), "own").expr_as(place("id"), "translation_id");
    select.expr_as(nearest(Order::Desc), "previous").expr_as(nearest(Order::Asc), "next").take()
}

/// Counts published posts by UTC month, newest first. The SQL counts days, as the engines share no month function.
pub async fn archive(app: &App, locale: Option<&str>) -> Result<Vec<Month>> {
    let (locales, millis) = (exact_locales(locale).field("locale")?, DAY.as_millis() as i64);
    let day = article::Column::SortAt.into_expr().add(constant(DAYS_BEFORE_1970 * millis)).div(constant(millis));
    let select = article::Entity::find()
        .filter(conditions::published_posts().add_option(locales.as_deref().map(conditions::has_translation)))
        .group_by(day.clone())
        .select_only()
        .column_as(day, "day")
        .column_as(article::Column::Id.count(), "count");
    let mut months = BTreeMap::new();
    for Day { day, count } in select.into_model().all(app.store.read()).await? {
        let date = Time::start_of_day(day - DAYS_BEFORE_1970).utc();
        *months.entry((date.year(), date.month())).or_default() += count;
    }
    Ok(months.into_iter().rev().map(|((year, month), count)| Month { year, month, count }).collect())
}
