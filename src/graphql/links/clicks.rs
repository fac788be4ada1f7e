//! Figures of clicks, and the `Campaign` type.

use async_graphql::{Context, Enum, Object, SimpleObject};

use crate::{
    domain::{Result, Time},
    features::links::{campaigns, sources},
    graphql::{
        limits::{cost, list_size},
        scalars::{NaiveDate, int},
        scope::Scope,
    },
};

/// Clicks on one day.
#[derive(SimpleObject)]
pub struct DailyClicks {
    /// The day, in UTC.
    date: NaiveDate,
    /// Visits by people.
    clicks: i32,
}

/// What clicks are counted by. Each is a counter of its own, so they cannot be combined.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::domain::ClickDimension")]
pub enum ClickDimension {
    /// The host of the page that the visitor came from.
    Referrer,
    /// `mobile`, `tablet` or `desktop`.
    Device,
    /// The browser's first language, without its region.
    Language,
    /// As a trusted proxy names it in `PERENE_COUNTRY_HEADER`.
    Country,
}

/// The clicks that share one value.
#[derive(SimpleObject)]
pub struct ClickCount {
    /// `null` where it is unknown, or past a link's 50 values of a day.
    value: Option<String>,
    /// Visits by people.
    clicks: i32,
}

pub fn daily(days: Vec<(Time, i64)>) -> Vec<DailyClicks> {
    days.into_iter().map(|(day, clicks)| DailyClicks { date: NaiveDate(day), clicks: int(clicks) }).collect()
}

pub fn counts(context: &Context<'_>, counts: &[sources::ClickCount]) -> Result<Vec<ClickCount>> {
    Scope::of(context).spend_on_list(context, counts.len())?;
    Ok(counts.iter().map(|count| ClickCount { value: count.value.clone(), clicks: int(count.clicks) }).collect())
}

pub struct Campaign(pub campaigns::Campaign);

/// The links that share a campaign's name, as far as the caller can see them.
#[Object]
impl Campaign {
    /// As its first link spells it.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// The sum of its links' `clicks`.
    #[graphql(directive = cost::apply(2000))]
    async fn clicks(&self, context: &Context<'_>) -> Result<i32> {
        self.0.clicks(&Scope::of(context).app).await.map(int)
    }

    /// As a link's, added up.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(30))]
    async fn daily_clicks(
        &self,
        context: &Context<'_>,
        #[graphql(default = 30)] days: i32,
    ) -> Result<Vec<DailyClicks>> {
        self.0.daily(&Scope::of(context).app, days).await.map(daily)
    }

    /// As a link's, added up.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(30))]
    async fn clicks_by(
        &self,
        context: &Context<'_>,
        dimension: ClickDimension,
        #[graphql(default = 30)] days: i32,
    ) -> Result<Vec<ClickCount>> {
        counts(context, &self.0.clicks_by(&Scope::of(context).app, dimension.into(), days).await?)
    }
}
