//! Webhooks, after the Standard Webhooks specification, from an outbox.

mod attempts;
pub mod delivery;
mod sending;

pub use attempts::Attempt;
use entity::{delivery as outbox, webhook};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, DerivePartialModel, EntityTrait, PaginatorTrait, QueryOrder, QuerySelect,
    QueryTrait, sea_query::Expr,
};
pub(super) use sending::Sender;

use super::App;
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Problem, Result, Time, WebhookMessage, message,
        parse_id,
    },
    store::Db,
};

const MAX_WEBHOOKS: usize = 20;

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "webhook::Entity")]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    #[sea_orm(from_expr = "pending()")]
    pub pending: i64,
    pub last_error: Option<String>,
    pub paused: bool,
    /// What its endpoint asked for with `Retry-After`.
    pub quiet_until: Option<Time>,
    /// The latest attempts at delivery, newest first.
    #[sea_orm(skip)]
    pub attempts: Vec<Attempt>,
    pub created_at: Time,
}

pub async fn list(app: &App, actor: Actor) -> Result<Vec<Webhook>> {
    actor.require(Action::ManageWebhooks)?;
    all(app.store.read()).await
}

/// Returns the webhook and its secret, which is never shown again.
pub async fn create(app: &App, actor: Actor, url: &str) -> Result<(Webhook, String)> {
    actor.require(Action::ManageWebhooks)?;
    let url = sending::check_address(app, url).field("url")?;
    let mut write = app.write_for(actor, Action::ManageWebhooks).await?;
    if webhook::Entity::find().count(write.db()).await? >= MAX_WEBHOOKS as u64 {
        return Err(Problem::limit(MAX_WEBHOOKS, message!("too-many-webhooks", max = MAX_WEBHOOKS)).at("url"));
    }
    let secret = sending::new_secret();
    let row = webhook::ActiveModel {
        url: Set(url),
        secret: Set(secret.clone()),
        created_at: Set(write.now),
        ..Default::default()
    };
    let webhook = find(write.db(), webhook::Entity::insert(row).exec(write.db()).await?.last_insert_id).await?;
    write.emit(Event::new(EventType::WebhookCreated).with(Details::new().added("host", attempts::host(&webhook.url))));
    write.commit().await?;
    Ok((webhook, secret))
}

/// Deletes a webhook, with its pending events.
pub async fn delete(app: &App, actor: Actor, id: &str) -> Result<i64> {
    actor.require(Action::ManageWebhooks)?;
    let id = parse_id(id).field("id")?;
    let mut write = app.write_for(actor, Action::ManageWebhooks).await?;
    let webhook = find(write.db(), id).await?;
    webhook::Entity::delete_by_id(id).exec(write.db()).await?;
    write
        .emit(Event::new(EventType::WebhookDeleted).with(Details::new().removed("host", attempts::host(&webhook.url))));
    write.commit().await?;
    Ok(id)
}

/// Sends a `webhook.test` and waits for the answer. It is not tried again.
pub async fn test(app: &App, actor: Actor, id: &str) -> Result<Webhook> {
    actor.require(Action::ManageWebhooks)?;
    let id = parse_id(id).field("id")?;
    let stored = webhook::Entity::find_by_id(id).one(app.store.read()).await?.ok_or(Error::NotFound("webhook"))?;
    let message = WebhookMessage::new(attempts::TEST, app.clock.now(), serde_json::json!({}));
    let verdict = sending::send(app, &stored, &message.id, &message.body).await;

    let mut write = app.write_for(actor, Action::ManageWebhooks).await?;
    attempts::record(&mut write, id, attempts::TEST, &verdict).await?;
    let webhook = find(write.db(), id).await?;
    write.commit().await.map(|()| webhook)
}

async fn all(db: &Db) -> Result<Vec<Webhook>> {
    let webhooks =
        webhook::Entity::find().order_by_desc(webhook::Column::Id).into_partial_model::<Webhook>().all(db).await?;
    let mut attempts = attempts::all(db).await?;
    Ok(webhooks
        .into_iter()
        .map(|one| Webhook { attempts: attempts.remove(&one.id).unwrap_or_default(), ..one })
        .collect())
}

async fn find(db: &Db, id: i64) -> Result<Webhook> {
    all(db).await?.into_iter().find(|webhook| webhook.id == id).ok_or(Error::NotFound("webhook"))
}

fn pending() -> Expr {
    delivery::of_the_webhook().expr(outbox::Column::Id.count()).into_query().into()
}
