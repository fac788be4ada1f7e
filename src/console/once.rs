//! A form that is sent twice acts once, and gets the same answer both times.

use std::sync::Arc;

use axum::{
    http::{HeaderName, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};

use crate::{
    domain::{Error, Result},
    features::{App, submissions::Submission},
};

/// Runs `act` once, in a task of its own, because a browser drops the first request when it sends the second.
pub async fn run(
    app: Arc<App>,
    submission: Submission,
    act: impl Future<Output = Response> + Send + 'static,
) -> Result<Response> {
    let task = tokio::spawn(async move {
        if let Some(outcome) = submission.begin(&app).await? {
            return Ok(replay(&outcome));
        }
        let response = act.await;
        if let Err(error) = submission.end(&app, outcome(&response)).await {
            tracing::warn!(cause = error.cause(), "a form's outcome was not stored");
        }
        Ok(response)
    });
    task.await.map_err(Error::internal)?
}

pub fn replay(outcome: &str) -> Response {
    let headers = outcome.lines().filter_map(|line| line.split_once(": "));
    (StatusCode::SEE_OTHER, AppendHeaders(headers)).into_response()
}

/// The headers to replay, if the action succeeded. An action that succeeds always redirects.
fn outcome(response: &Response) -> Option<String> {
    let lines = |name: HeaderName| {
        let values = response.headers().get_all(&name).into_iter().filter_map(|value| value.to_str().ok());
        values.map(move |value| format!("{name}: {value}\n"))
    };
    let all = [header::LOCATION, header::SET_COOKIE].into_iter().flat_map(lines);
    (response.status() == StatusCode::SEE_OTHER).then(|| all.collect())
}
