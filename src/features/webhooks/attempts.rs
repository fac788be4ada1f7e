//! Records each attempt at a delivery, and pauses, resumes or delays its webhook accordingly.

use std::collections::HashMap;

use entity::{delivery, webhook, webhook_attempt};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use super::sending::Verdict;
use crate::{
    domain::{Details, Event, EventType, Host, Result},
    features::group,
    store::{Db, Write},
};

const KEPT: u64 = 20;
pub const TEST: &str = "webhook.test";

pub type Attempt = webhook_attempt::Model;

/// Each webhook's attempts, newest first.
pub async fn all(db: &Db) -> Result<HashMap<i64, Vec<Attempt>>> {
    let newest_first = webhook_attempt::Entity::find().order_by_desc(webhook_attempt::Column::Id);
    Ok(group(newest_first.all(db).await?, |attempt| attempt.webhook_id))
}

/// Records an attempt. `write` must hold the state lock for a 410 or a test, since those can emit an event.
pub async fn record(write: &mut Write, webhook_id: i64, kind: &str, verdict: &Verdict) -> Result<()> {
    // The webhook's row is locked first, as in its deletion.
    let note = webhook::Entity::update_many().col_expr(webhook::Column::LastError, verdict.error.clone().into());
    let noted = note.filter(webhook::Column::Id.eq(webhook_id)).exec_with_returning(write.db()).await?;
    let Some(before) = noted.into_iter().next() else { return Ok(()) };
    keep(write, webhook_id, kind, verdict).await?;

    let (mut row, waiting) = (before.clone().into_active_model(), delivery::Column::WebhookId.eq(webhook_id));
    if verdict.is_gone() {
        delivery::Entity::delete_many().filter(waiting).exec(write.db()).await?;
        row.paused = Set(true);
    } else if kind == TEST && verdict.error.is_none() {
        let at_once = delivery::Entity::update_many().col_expr(delivery::Column::NextAttemptAt, write.now.into());
        at_once.filter(waiting).exec(write.db()).await?;
        (row.paused, row.quiet_until) = (Set(false), Set(None));
    } else if let Some(wait) = verdict.retry_after {
        row.quiet_until = Set(Some(write.now + wait));
    }
    if row.is_changed() && row.update(write.db()).await?.paused != before.paused {
        let kind = if before.paused { EventType::WebhookResumed } else { EventType::WebhookPaused };
        write.emit(Event::new(kind).with(Details::new().added("host", host(&before.url))));
    }
    Ok(())
}

/// The host is all that the log keeps of a webhook's address, since the path of a build hook is a secret.
pub fn host(url: &str) -> Option<String> {
    Host::of_stored(url).map(|host| host.to_string())
}

async fn keep(write: &Write, webhook_id: i64, kind: &str, verdict: &Verdict) -> Result<()> {
    let row = webhook_attempt::ActiveModel {
        id: NotSet,
        webhook_id: Set(webhook_id),
        kind: Set(kind.into()),
        outcome: Set(verdict.outcome),
        status: Set(verdict.status.map(|status| status.as_u16().into())),
        error: Set(verdict.error.clone()),
        created_at: Set(write.now),
    };
    webhook_attempt::Entity::insert(row).exec_without_returning(write.db()).await?;

    let (id, own) = (webhook_attempt::Column::Id, || webhook_attempt::Column::WebhookId.eq(webhook_id));
    let older = webhook_attempt::Entity::find().filter(own()).order_by_desc(id).offset(KEPT);
    if let Some(first_to_go) = write.db().value::<i64>(older, id).await? {
        webhook_attempt::Entity::delete_many().filter(own()).filter(id.lte(first_to_go)).exec(write.db()).await?;
    }
    Ok(())
}
