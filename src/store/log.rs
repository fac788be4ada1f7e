//! Stores a write's events, and all that follows from them, in its transaction.

use std::collections::HashMap;

use entity::{article, delivery, event, state, webhook};

use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use serde_json::json;

use super::{Db, VALUES_IN_STATEMENT, constant};
use crate::domain::{Actor, Event, Outdated, Result, Time, WebhookMessage};

/// An event, and who caused it.
pub(super) struct Entry {
    pub event: Event,
    pub actor: Actor,
    pub key_name: Option<String>,
}

/// Stores the events and queues their webhook deliveries. Returns what the caches must drop.
pub(super) async fn store(db: &Db, entries: &[Entry], now: Time) -> Result<Vec<Outdated>> {
    db.insert_all(Vec::from_iter(entries.iter().map(|entry| row(entry, now)))).await?;
    queue_deliveries(db, entries, now).await?;
    let outdated: Vec<_> = entries.iter().map(|entry| entry.event.outdates()).collect();
    if outdated.iter().any(|one| one.has_content()) {
        state::Entity::update_many().col_expr(state::Column::Content, head()).exec(db).await?;
    }
    with_types(db, outdated).await
}

/// Adds the type of each article that has one.
pub(super) async fn with_types(db: &Db, mut outdated: Vec<Outdated>) -> Result<Vec<Outdated>> {
    let (ids, mut types) = (Vec::from_iter(outdated.iter().filter_map(|one| one.article_id)), HashMap::new());
    for ids in ids.chunks(VALUES_IN_STATEMENT) {
        let chosen = article::Entity::find().filter(article::Column::Id.is_in(ids.iter().copied())).select_only();
        types.extend(
            chosen
                .columns([article::Column::Id, article::Column::TypeId])
                .into_tuple::<(i64, Option<i32>)>()
                .all(db)
                .await?,
        );
    }
    outdated.iter_mut().for_each(|one| one.type_id = one.article_id.and_then(|id| *types.get(&id)?));
    Ok(outdated)
}

/// The id of the last event, or 0.
pub fn head() -> Expr {
    event::Entity::find().select_only().expr(event::Column::Id.max().if_null(constant(0_i64))).into_query().into()
}

fn row(Entry { event, actor, key_name }: &Entry, now: Time) -> event::ActiveModel {
    event::ActiveModel {
        id: NotSet,
        kind: Set(event.kind),
        change: Set(event.public.as_ref().map(|change| change.kind)),
        channel: Set(actor.channel()),
        actor_id: Set(actor.account_id()),
        key_name: Set(key_name.clone()),
        article_id: Set(event.article_id),
        locale: Set(event.locale.clone()),
        link_id: Set(event.link_id),
        account_id: Set(event.account_id),
        created_at: Set(now),
        details: Set(event.details.to_string()),
    }
}

async fn queue_deliveries(db: &Db, entries: &[Entry], now: Time) -> Result<()> {
    let changes: Vec<_> =
        entries.iter().filter_map(|Entry { event, .. }| event.article_id.zip(event.public.as_ref())).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let listening = webhook::Entity::find().filter(webhook::Column::Paused.eq(false));
    for webhook_id in db.column::<i64>(listening, webhook::Column::Id).await? {
        let rows = changes.iter().map(|(article_id, change)| {
            let data = json!({ "articleId": article_id.to_string(), "urls": change.urls });
            let message = WebhookMessage::new(&change.kind.to_string(), now, data);
            delivery::ActiveModel {
                id: NotSet,
                webhook_id: Set(webhook_id),
                message_id: Set(message.id),
                attempts: Set(0),
                next_attempt_at: Set(now),
                created_at: Set(now),
                body: Set(message.body),
            }
        });
        db.insert_all(Vec::from_iter(rows)).await?;
    }
    Ok(())
}
