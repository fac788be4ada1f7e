//! Prometheus metrics. Labels come from fixed lists, never from a request's text.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::{
    encoding::{EncodeLabelSet, text::encode},
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::{
    domain::{Error, Result, Section},
    features::{App, links::clicks},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct Route {
    route: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answer {
    route: &'static str,
    status: u16,
}

pub struct Metrics {
    requests: Family<Answer, Counter>,
    seconds: Family<Route, Histogram, fn() -> Histogram>,
}

impl Route {
    pub fn of(path: &str) -> Self {
        let route = match Section::of_path(path) {
            Some(Section::Graphql) => "graphql",
            Some(Section::Articles) => "by_slug",
            Some(Section::Api) => "redirect",
            Some(Section::Admin) => "console",
            Some(Section::Feeds | Section::Sitemap) => "feeds",
            None if path != "/" => "link",
            _ => "other",
        };
        Self { route }
    }
}

impl Metrics {
    pub fn new() -> Self {
        let seconds = Family::new_with_constructor((|| Histogram::new(exponential_buckets(0.00025, 4.0, 9))) as _);
        Self { requests: Family::default(), seconds }
    }

    pub fn record(&self, route: Route, status: StatusCode, elapsed: Duration) {
        self.requests.get_or_create(&Answer { route: route.route, status: status.as_u16() }).inc();
        self.seconds.get_or_create(&route).observe(elapsed.as_secs_f64());
    }

    pub fn render(&self, app: &App) -> Result<String> {
        let mut registry = Registry::with_prefix("perene");
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_duration_seconds", "Time until a reply's first byte", self.seconds.clone());
        let statements = ConstCounter::new(app.sql_statements());
        registry.register("sql_statements", "SQL statements run, background polls aside", statements);
        let unwritten = ConstGauge::new(clicks::unwritten(app));
        registry.register("unwritten_clicks", "Clicks that wait to be written", unwritten);
        let is_current = ConstGauge::new(i64::from(app.content_stamp().is_some()));
        registry.register(
            "cache_trusted",
            "0 while the cache is bypassed because changes cannot be polled",
            is_current,
        );
        let mut text = String::new();
        encode(&mut text, &registry).map_err(Error::internal)?;
        Ok(text)
    }
}
