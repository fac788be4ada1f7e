//! Webhooks.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    limits::list_size,
    scalars::{self, DateTime, Nullable, int},
    scope::Scope,
};
use crate::{domain::Result, features::webhooks};

/// An endpoint that is told when public articles change.
#[derive(SimpleObject)]
struct Webhook {
    /// For `deleteWebhook`.
    id: ID,
    /// Where events are sent.
    url: String,
    /// How many events wait to be delivered.
    pending: i32,
    /// Why the last attempt failed; `null` where it succeeded.
    last_error: Option<String>,
    /// When it was made.
    created_at: DateTime,
}

/// A webhook that was just made.
#[derive(SimpleObject)]
struct NewWebhook {
    /// The `whsec_` key that signs its events. It is shown only here.
    secret: String,
    /// The webhook.
    webhook: Webhook,
}

impl From<webhooks::Webhook> for Webhook {
    fn from(webhooks::Webhook { id, url, pending, last_error, created_at }: webhooks::Webhook) -> Self {
        Self { id: scalars::id(id), url, pending: int(pending), last_error, created_at: created_at.into() }
    }
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "WebhookQueries")]
impl Queries {
    /// All webhooks, newest first. For admins.
    #[graphql(directive = list_size::apply(5))]
    async fn webhooks(&self, context: &Context<'_>) -> Nullable<Vec<Webhook>> {
        let Scope { app, actor, .. } = Scope::of(context);
        Some(webhooks::list(app, *actor).await.map(|all| all.into_iter().map(Into::into).collect()))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "WebhookMutations")]
impl Mutations {
    /// Sends signed events to a public address from now on, after Standard Webhooks. For admins.
    async fn create_webhook(&self, context: &Context<'_>, url: String) -> Result<NewWebhook> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let (webhook, secret) = webhooks::create(app, *actor, &url).await?;
        Ok(NewWebhook { secret, webhook: webhook.into() })
    }

    /// Deletes a webhook and its pending events. For admins.
    async fn delete_webhook(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        webhooks::delete(app, *actor, &id).await.map(scalars::id)
    }
}
