//! Repeats a job's round, whatever becomes of the one before.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures_util::FutureExt;
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use crate::domain::{Error, Result};

pub async fn repeat<F>(job: &'static str, period: Duration, stop: CancellationToken, mut round: impl FnMut() -> F)
where
    F: Future<Output = Result<()>>,
{
    let mut ticks = tokio::time::interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut failing = false;
    while stop.run_until_cancelled(ticks.tick()).await.is_some() {
        let outcome = without_panic(round()).await;
        // An outage is logged when it begins and ends, not four times a second.
        match (&outcome, failing) {
            (Err(error), false) => tracing::warn!(job, %error, cause = error.cause(), "a job is failing"),
            (Ok(()), true) => tracing::info!(job, "a job works again"),
            _ => {}
        }
        failing = outcome.is_err();
    }
}

/// Turns a panic into an error. An open write rolls back as it unwinds.
pub async fn without_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::internal(format!("it panicked: {}", text.unwrap_or_default())))
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn a_job_that_panics_runs_again_and_the_cause_is_kept() {
        let (stop, rounds) = (CancellationToken::new(), Cell::new(0));
        let round = async || {
            assert!(rounds.replace(rounds.get() + 1) > 1, "a bug");
            stop.cancel();
            Ok(())
        };
        assert_eq!(without_panic(round()).await.unwrap_err().cause(), Some("it panicked: a bug"));
        repeat("testing", Duration::from_millis(1), stop.clone(), round).await;
        assert_eq!(rounds.get(), 3);
    }
}
