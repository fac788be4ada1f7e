//! Delivers the events that wait in the outbox, in order for each webhook.

use entity::{delivery, webhook};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use super::{
    attempts,
    sending::{self, Verdict},
};
use crate::{
    domain::{Actor, AttemptOutcome, DAY, Result, Time},
    features::App,
    store::{Lock, constant, outbox},
};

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
        let at = outbox::retry_at(write.now, leased.attempts);
        outbox::set_next_attempt::<delivery::Entity>(&write, leased.id, Some(at)).await?;
    } else {
        if let Some(cause) = verdict.error {
            tracing::warn!(webhook_id, message_id = leased.message_id, cause, "gave up on an event after a day");
        }
        delivery::Entity::delete_by_id(leased.id).exec(write.db()).await?;
    }
    write.commit().await.map(|()| true)
}

/// Claims the next due event, and returns its row as it was before this attempt was counted.
async fn lease(app: &App, webhook_id: i64) -> Result<Option<(delivery::Model, webhook::Model)>> {
    let write = app.store.write(Lock::Nothing).await?;
    let next = delivery::Entity::find()
        .find_also_related(webhook::Entity)
        .filter(delivery::Column::WebhookId.eq(webhook_id))
        .filter(is_listening(write.now))
        .filter(delivery::Column::NextAttemptAt.lte(write.now))
        .order_by_asc(delivery::Column::NextAttemptAt)
        .order_by_asc(delivery::Column::Id);
    let Some((event, Some(webhook))) = next.one(write.db()).await? else { return Ok(None) };
    let is_ours = outbox::lease::<delivery::Entity>(&write, event.id).await?;
    write.commit().await.map(|()| is_ours.then_some((event, webhook)))
}
