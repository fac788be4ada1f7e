//! The clicks of a link or a campaign: as a chart with their sources, and as CSV.

use std::borrow::Cow;

use axum::{
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};

use crate::{
    console::ui::Ui,
    domain::{ClickDimension, Error, Result, Time},
    features::links::{campaigns::Campaign, sources::ClickCount},
    transfer,
};

/// The numbers of days that a chart can show.
pub const PERIODS: [i32; 4] = [7, 30, 90, 365];
const CSV_DAYS: i32 = 366;
const CHART_HEIGHT: i64 = 100;
const SOURCES_SHOWN: usize = 10;

pub struct Figures {
    pub days: i32,
    pub clicks: i64,
    pub most: i64,
    pub height: i64,
    pub bars: Vec<Bar>,
    /// The top sources of clicks in each dimension, after its heading and before the sum of the others.
    pub sources: Vec<(Cow<'static, str>, Vec<ClickCount>, i64)>,
}

pub struct Bar {
    pub date: String,
    pub clicks: i64,
    pub height: i64,
}

impl Figures {
    pub async fn of(ui: &Ui, links: &Campaign) -> Result<Self> {
        let period = ui.parameter("days").parse().ok().filter(|days| PERIODS.contains(days)).unwrap_or(30);
        let days = links.daily(&ui.app, period).await?;
        let most = days.iter().map(|&(_, clicks)| clicks).max().unwrap_or(0);
        // A day without clicks keeps a sliver, so that the days can be counted.
        let bar =
            |(day, clicks)| Bar { date: date(day), clicks, height: 1 + clicks * (CHART_HEIGHT - 1) / most.max(1) };
        let mut sources = Vec::new();
        for dimension in ClickDimension::ALL {
            let mut counts = links.clicks_by(&ui.app, dimension, period).await?;
            if counts.iter().any(|count| count.value.is_some()) {
                let others = counts.drain(SOURCES_SHOWN.min(counts.len())..).map(|count| count.clicks).sum();
                sources.push((heading(ui, dimension), counts, others));
            }
        }
        Ok(Self {
            days: period,
            clicks: links.clicks(&ui.app).await?,
            most,
            height: CHART_HEIGHT,
            bars: days.into_iter().map(bar).collect(),
            sources,
        })
    }
}

impl Ui {
    pub fn source_name(&self, count: &ClickCount) -> String {
        match count.value.as_deref() {
            None => self.t("source-not-known").into(),
            Some("mobile") => self.t("device-mobile").into(),
            Some("tablet") => self.t("device-tablet").into(),
            Some("desktop") => self.t("device-desktop").into(),
            Some(value) => value.into(),
        }
    }
}

/// The last year's clicks by day and by each dimension, after the `rows` that are given.
pub async fn csv(ui: &Ui, links: &Campaign, mut rows: Vec<(String, String, i64)>) -> Result<Response> {
    let days = links.daily(&ui.app, CSV_DAYS).await?.into_iter().skip_while(|&(_, clicks)| clicks == 0);
    rows.extend(days.map(|(day, clicks)| ("day".into(), date(day), clicks)));
    for dimension in ClickDimension::ALL {
        let counts = links.clicks_by(&ui.app, dimension, CSV_DAYS).await?.into_iter();
        rows.extend(counts.map(|count| (dimension.to_string(), count.value.unwrap_or_default(), count.clicks)));
    }
    let cells = rows.into_iter().map(|(by, value, clicks)| [by, value, clicks.to_string()]);
    let file = transfer::links::table([["by", "value", "clicks"].map(String::from)].into_iter().chain(cells))
        .map_err(Error::internal)?;
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, "attachment")], file).into_response())
}

fn heading(ui: &Ui, dimension: ClickDimension) -> Cow<'static, str> {
    match dimension {
        ClickDimension::Referrer => ui.t("referrers"),
        ClickDimension::Device => ui.t("devices"),
        ClickDimension::Language => ui.t("languages"),
        ClickDimension::Country => ui.t("countries"),
    }
}

fn date(day: Time) -> String {
    day.utc().date_naive().to_string()
}
