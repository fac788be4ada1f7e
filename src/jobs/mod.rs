//! Work that runs beside the requests.

mod rounds;
mod webhooks;

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    domain::Result,
    features::{App, accounts, addresses::text_links, affected, articles, links::clicks, media, upkeep},
};

const POLL: Duration = Duration::from_millis(250);
const CLICK_FLUSH: Duration = Duration::from_secs(1);
const ROOM_PROBE: Duration = Duration::from_secs(2);
const SWEEP: Duration = Duration::from_secs(5);
const CLEAN_UP: Duration = Duration::from_secs(10 * 60);

pub struct Jobs {
    app: Arc<App>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Jobs {
    /// Catches up on what fell due while no server ran, then starts the loops.
    pub async fn start(app: Arc<App>) -> Result<Self> {
        articles::follow_the_clock(&app).await?;
        articles::apply_due(&app).await?;
        text_links::read_some(&app).await?;
        upkeep::poll_changes(&app).await?;
        let jobs = Self { app, stop: CancellationToken::new(), tasks: TaskTracker::new() };
        jobs.every(POLL, "watching for changes", |app| async move { upkeep::poll_changes(&app).await });
        jobs.every(
            POLL,
            "publishing and expiring articles",
            |app| async move { articles::follow_the_clock(&app).await },
        );
        jobs.every(POLL, "applying due texts", |app| async move { articles::apply_due(&app).await });
        jobs.every(POLL, "finding links in texts", |app| async move { text_links::read_some(&app).await });
        jobs.every(
            POLL,
            "indexing values",
            |app| async move { articles::values::reindexing::go_on(&app).await.map(drop) },
        );
        jobs.every(POLL, "announcing affected articles", |app| async move { affected::announce_next(&app).await });
        jobs.every(CLICK_FLUSH, "writing clicks", |app| async move { clicks::flush(&app).await });
        jobs.every(ROOM_PROBE, "looking for room on the disk", |app| async move { upkeep::look_for_room(&app).await });
        jobs.every(CLEAN_UP, "cleaning up", |app| async move { upkeep::clean_up(&app).await });
        jobs.every(SWEEP, "sweeping the media store", |app| async move { media::sweep(&app).await });
        jobs.every(POLL, "cleaning stored files", |app| async move { media::clean_some(&app).await });
        jobs.every_until_stop("sending mail", |app| async move { accounts::mail::send_due(&app).await });
        jobs.every(
            CLICK_FLUSH,
            "noting the use of keys",
            |app| async move { accounts::tokens::note_used_keys(&app).await },
        );
        jobs.every_until_stop("translating by machine", |app| async move {
            articles::elsewhere::machine::do_next(&app).await
        });
        let couriers = Arc::new(webhooks::Couriers::new(jobs.stop.clone(), jobs.tasks.clone()));
        jobs.every(POLL, "delivering webhooks", move |app| {
            let couriers = couriers.clone();
            async move { couriers.dispatch(app).await }
        });
        Ok(jobs)
    }

    /// Lets each job finish its round, then writes the last clicks.
    pub async fn stop(self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        if let Err(error) = clicks::flush(&self.app).await {
            tracing::error!(
                lost = clicks::unwritten(&self.app),
                cause = error.cause(),
                "the last clicks were not written"
            );
        }
    }

    /// For a job whose round can wait minutes for a neighbour. A stop cuts it short, and the outbox has it done later.
    fn every_until_stop<F>(&self, job: &'static str, round: fn(Arc<App>) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let stop = self.stop.clone();
        self.every(POLL, job, move |app| {
            stop.clone().run_until_cancelled_owned(round(app)).map(|own| own.unwrap_or(Ok(())))
        });
    }

    fn every<F>(&self, period: Duration, job: &'static str, round: impl Fn(Arc<App>) -> F + Send + 'static)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let app = self.app.clone();
        self.tasks.spawn(rounds::repeat(job, period, self.stop.clone(), move || round(app.clone())));
    }
}
