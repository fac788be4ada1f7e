//! Webhooks, after the Standard Webhooks specification, from an outbox.

pub mod delivery;
mod sending;

use base64::{Engine, engine::general_purpose::STANDARD};
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::FromQueryResult;
pub(super) use sending::Sender;
use serde_json::json;

use super::App;
use crate::{
    domain::{Actor, Error, Field, Problem, Result, Role, Time, message, parse_id},
    store::{Db, Lock, Sql, Write, sql},
};

const MAX_WEBHOOKS: usize = 20;
const SECRET_PREFIX: &str = "whsec_";

#[derive(Clone, Debug, FromQueryResult)]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    pub pending: i64,
    pub last_error: Option<String>,
    pub created_at: Time,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", prefix = "article.")]
pub enum Event {
    Published,
    Updated,
    Unpublished,
    Deleted,
}

pub async fn list(app: &App, actor: Actor) -> Result<Vec<Webhook>> {
    actor.require(Role::Admin)?;
    app.store.read().all(select(sql!("ORDER BY id DESC"))).await
}

/// Returns the webhook and its secret, which is never shown again.
pub async fn create(app: &App, actor: Actor, url: &str) -> Result<(Webhook, String)> {
    actor.require(Role::Admin)?;
    let url = sending::check_address(app, url).field("url")?;
    let secret = format!("{SECRET_PREFIX}{}", STANDARD.encode(rand::random::<[u8; 32]>()));
    let write = app.store.write(Lock::State).await?;
    if write.count(sql!("FROM webhooks")).await? >= MAX_WEBHOOKS as i64 {
        return Err(Problem::limit(MAX_WEBHOOKS, message!("too-many-webhooks", max = MAX_WEBHOOKS)).at("url"));
    }
    write.run(sql!("INSERT INTO webhooks (url, secret, created_at) VALUES (?, ?, ?)", url, &secret, write.now)).await?;
    let webhook = write.one(select(sql!("ORDER BY id DESC LIMIT 1"))).await?.ok_or(Error::NotFound("webhook"))?;
    write.commit().await?;
    Ok((webhook, secret))
}

/// Its pending events go with it.
pub async fn delete(app: &App, actor: Actor, id: &str) -> Result<i64> {
    actor.require(Role::Admin)?;
    let id = parse_id(id).field("id")?;
    let write = app.store.write(Lock::State).await?;
    if write.run(sql!("DELETE FROM webhooks WHERE id = ?", id)).await? == 0 {
        return Err(Error::NotFound("webhook"));
    }
    write.commit().await?;
    Ok(id)
}

pub(super) async fn any(db: &Db) -> Result<bool> {
    db.exists(sql!("FROM webhooks")).await
}

/// Stores an event for every webhook, in the transaction of the write that caused it.
pub(super) async fn announce(write: &Write, event: Event, article_id: i64, urls: Vec<String>) -> Result<()> {
    let body = json!({
        "type": <&str>::from(event),
        "timestamp": write.now.to_string(),
        "data": { "articleId": article_id.to_string(), "urls": urls },
    });
    let insert = sql!(
        "INSERT INTO deliveries (webhook_id, message_id, attempts, next_attempt_at, created_at, body)
         SELECT id, ? || id, 0, ?, ?, ? FROM webhooks",
        format!("msg_{}", Alphanumeric.sample_string(&mut rand::rng(), 24)),
        write.now,
        write.now,
        body.to_string(),
    );
    write.run(insert).await.map(drop)
}

fn select(rest: Sql) -> Sql {
    sql!(
        "SELECT id, url, last_error, created_at, (SELECT COUNT(*) FROM deliveries WHERE webhook_id = w.id) AS pending
         FROM webhooks w ?",
        rest
    )
}
