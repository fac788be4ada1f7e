//! Takes events from the outbox. One is leased by moving its next attempt forward, and sent with no lock held.

use std::time::Duration;

use sea_orm::FromQueryResult;

use super::sending::{self, PATIENCE};
use crate::{
    domain::{DAY, Result, Time},
    features::App,
    store::{Lock, sql},
};

/// Doubles with each failure.
const FIRST_RETRY: Duration = Duration::from_secs(5);

#[derive(FromQueryResult)]
pub(super) struct Leased {
    id: i64,
    pub url: String,
    pub secret: String,
    pub message_id: String,
    pub body: String,
    attempts: i32,
    created_at: Time,
}

pub async fn webhooks_with_due_events(app: &App) -> Result<Vec<i64>> {
    let select = sql!(
        "SELECT id FROM webhooks w WHERE EXISTS (SELECT 1 FROM deliveries WHERE webhook_id = w.id AND next_attempt_at <= ?)",
        app.clock.now()
    );
    app.store.watch().values(select).await
}

/// Tries one due event, unless `interrupt` ends the try first. Returns whether there was one.
pub async fn deliver_next(app: &App, webhook_id: i64, interrupt: impl Future<Output = ()>) -> Result<bool> {
    let Some(leased) = lease(app, webhook_id).await? else { return Ok(false) };
    let failure = tokio::select! {
        sent = sending::send(app, &leased) => sent.err(),
        () = interrupt => Some("The server stopped before the endpoint answered.".into()),
    };
    let write = app.store.write(Lock::Nothing).await?;
    // The webhook's row first, as in its deletion.
    write.run(sql!("UPDATE webhooks SET last_error = ? WHERE id = ?", failure.clone(), webhook_id)).await?;
    let finish = sql!("DELETE FROM deliveries WHERE id = ?", leased.id);
    let record = match failure {
        None => finish,
        Some(cause) if write.now >= leased.created_at + DAY => {
            tracing::warn!(webhook_id, message_id = leased.message_id, cause, "gave up on an event after a day");
            finish
        }
        Some(_) => {
            let wait = FIRST_RETRY * 2_u32.pow(leased.attempts.clamp(1, 15) as u32 - 1);
            sql!("UPDATE deliveries SET next_attempt_at = ? WHERE id = ?", write.now + wait, leased.id)
        }
    };
    write.run(record).await?;
    write.commit().await.map(|()| true)
}

async fn lease(app: &App, webhook_id: i64) -> Result<Option<Leased>> {
    let write = app.store.write(Lock::Nothing).await?;
    // The time is compared twice, so that of two servers that choose the same event only one gets it.
    let update = sql!(
        "UPDATE deliveries SET attempts = attempts + 1, next_attempt_at = ? WHERE next_attempt_at <= ? AND id = (
           SELECT id FROM deliveries WHERE webhook_id = ? AND next_attempt_at <= ? ORDER BY next_attempt_at, id LIMIT 1
         ) RETURNING *, (SELECT url FROM webhooks w WHERE w.id = webhook_id) AS url,
           (SELECT secret FROM webhooks w WHERE w.id = webhook_id) AS secret",
        write.now + PATIENCE * 2,
        write.now,
        webhook_id,
        write.now,
    );
    let leased = write.one(update).await?;
    write.commit().await.map(|()| leased)
}
