//! The routes for load balancers and monitoring.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};

use super::{Web, bearer::Requester, reply::Reply};
use crate::{
    domain::{Action, Error},
    features::upkeep,
};

pub async fn health() -> &'static str {
    "ok\n"
}

pub async fn ready(State(web): State<Arc<Web>>) -> (StatusCode, &'static str) {
    match upkeep::ensure_ready(&web.app).await {
        Ok(()) if upkeep::ensure_store_writable(&web.app).await.is_err() => {
            (StatusCode::SERVICE_UNAVAILABLE, "The media folder is full, or cannot be written.\n")
        }
        Ok(()) => (StatusCode::OK, "ok\n"),
        Err(Error::DiskFull { .. }) => (StatusCode::SERVICE_UNAVAILABLE, "The database's disk is full.\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "The database is not answering.\n"),
    }
}

pub async fn metrics(State(web): State<Arc<Web>>, requester: Requester) -> Reply {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    match requester.actor.require(Action::ReadMetrics).and_then(|_| web.metrics.render(&web.app)) {
        Ok(text) => Reply::new(StatusCode::OK, OPEN_METRICS, text.into_bytes()),
        Err(error) => Reply::failure(error, requester.visit.id),
    }
}
