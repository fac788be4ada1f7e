//! Takes events from the outbox. One is leased by moving its next attempt forward, and sent with no lock held.

use std::time::Duration;

use entity::{delivery, webhook};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use super::{
    attempts,
    sending::{self, PATIENCE, Verdict},
};
use crate::{
    domain::{Actor, AttemptOutcome, DAY, Result, Time},
    features::App,
    store::{Lock, constant},
};

/// Doubles with each failure.
const FIRST_RETRY: Duration = Duration::from_secs(5);

pub async fn webhooks_with_due_events(app: &App) -> Result<Vec<i64>> {
    let due = of_the_webhook().filter(delivery::Column::NextAttemptAt.lte(app.clock.now())).expr(constant(1));
    let webhooks = webhook::Entity::find().filter(is_listening(app.clock.now())).filter(Expr::exists(due.into_query()));
    app.store.watch().column(webhooks, webhook::Column::Id).await
}

fn is_listening(now: Time) -> Condition {
    Condition::any().add(webhook::Column::QuietUntil.is_null()).add(webhook::Column::QuietUntil.lte(now))
}

/// A subquery for the deliveries of the webhook in the query around it.
pub(super) fn of_the_webhook() -> Select<delivery::Entity> {
    delivery::Entity::find()
        .select_only()
        .filter(delivery::Column::WebhookId.into_expr().eq(webhook::Column::Id.into_expr()))
}

/// Tries one due event, unless `interrupt` ends the try first. Returns whether there was one.
pub async fn deliver_next(app: &App, webhook_id: i64, interrupt: impl Future<Output = ()>) -> Result<bool> {
    let Some((leased, webhook)) = lease(app, webhook_id).await? else { return Ok(false) };
    let verdict = tokio::select! {
        verdict = sending::send(app, &webhook, &leased.message_id, &leased.body) => verdict,
        () = interrupt => Verdict::unanswered(AttemptOutcome::Interrupted, "The server stopped before the endpoint answered."),
    };
    let mut write = app.write_as(Actor::CLOCK, if verdict.is_gone() { Lock::State } else { Lock::Nothing }).await?;
    let sent: serde_json::Value = serde_json::from_str(&leased.body).unwrap_or_default();
    attempts::record(&mut write, webhook_id, sent["type"].as_str().unwrap_or_default(), &verdict).await?;
    if verdict.error.is_some() && write.now < leased.created_at + DAY {
        let wait = FIRST_RETRY * 2_u32.pow(leased.attempts.clamp(0, 14) as u32);
        let retry =
            delivery::Entity::update_many().col_expr(delivery::Column::NextAttemptAt, (write.now + wait).into());
        retry.filter(delivery::Column::Id.eq(leased.id)).exec(write.db()).await?;
    } else {
        if let Some(cause) = verdict.error {
            tracing::warn!(webhook_id, message_id = leased.message_id, cause, "gave up on an event after a day");
        }
        delivery::Entity::delete_by_id(leased.id).exec(write.db()).await?;
    }
    write.commit().await.map(|()| true)
}

/// The event as it was before this attempt was counted.
async fn lease(app: &App, webhook_id: i64) -> Result<Option<(delivery::Model, webhook::Model)>> {
    let write = app.store.write(Lock::Nothing).await?;
    let is_due = || delivery::Column::NextAttemptAt.lte(write.now);
    let next = delivery::Entity::find()
        .find_also_related(webhook::Entity)
        .filter(delivery::Column::WebhookId.eq(webhook_id))
        .filter(is_listening(write.now))
        .filter(is_due())
        .order_by_asc(delivery::Column::NextAttemptAt)
        .order_by_asc(delivery::Column::Id);
    let Some((event, Some(webhook))) = next.one(write.db()).await? else { return Ok(None) };
    // The time is compared again, so that of two servers that choose the same event only one gets it.
    let lease = delivery::Entity::update_many()
        .col_expr(delivery::Column::Attempts, delivery::Column::Attempts.into_expr().add(1))
        .col_expr(delivery::Column::NextAttemptAt, (write.now + PATIENCE * 2).into())
        .filter(delivery::Column::Id.eq(event.id))
        .filter(is_due());
    let is_ours = lease.exec(write.db()).await?.rows_affected > 0;
    write.commit().await.map(|()| is_ours.then_some((event, webhook)))
}
