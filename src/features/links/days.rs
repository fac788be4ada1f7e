//! The span of days over which clicks are added up.

use sea_orm::sea_query::{Expr, ExprTrait};

use crate::{
    domain::{Problem, Result, message},
    features::App,
};

pub const MAX_DAYS: i32 = 366;

pub(super) fn sum(clicks: Expr) -> Expr {
    clicks.sum().if_null(0_i64).cast_as("BIGINT")
}

/// The first of the last `days` UTC days.
pub fn first_day(app: &App, days: i32) -> Result<i64> {
    if !(1..=MAX_DAYS).contains(&days) {
        return Err(Problem::invalid(message!("days-out-of-range", max = MAX_DAYS)).at("days"));
    }
    Ok(app.clock.now().day() - i64::from(days) + 1)
}
