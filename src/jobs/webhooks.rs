//! Delivers each webhook's events in a task of its own, so that a slow endpoint holds up no other.

use std::{collections::HashMap, sync::Arc};

use tokio::{sync::Mutex, task::JoinHandle};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::rounds::without_panic;
use crate::{
    domain::Result,
    features::{App, webhooks::delivery},
};

pub struct Couriers {
    stop: CancellationToken,
    tasks: TaskTracker,
    by_webhook: Mutex<HashMap<i64, JoinHandle<()>>>,
}

impl Couriers {
    pub fn new(stop: CancellationToken, tasks: TaskTracker) -> Self {
        Self { stop, tasks, by_webhook: Mutex::default() }
    }

    /// Starts a task for each webhook that has events due and no task yet.
    pub async fn dispatch(&self, app: Arc<App>) -> Result<()> {
        let mut running = self.by_webhook.lock().await;
        running.retain(|_, task| !task.is_finished());
        for id in delivery::webhooks_with_due_events(&app).await? {
            running.entry(id).or_insert_with(|| self.tasks.spawn(deliver(app.clone(), id, self.stop.clone())));
        }
        Ok(())
    }
}

async fn deliver(app: Arc<App>, webhook_id: i64, stop: CancellationToken) {
    while !stop.is_cancelled() {
        match without_panic(delivery::deliver_next(&app, webhook_id, stop.cancelled())).await {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => {
                return tracing::warn!(webhook_id, cause = error.cause(), "an event waits for the next round");
            }
        }
    }
}
