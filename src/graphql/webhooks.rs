//! Webhooks.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    limits::list_size,
    scalars::{self, DateTime, Nullable, int},
    scope::{Scope, shared},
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
    /// Whether its endpoint answered 410. Nothing is queued for it until a `testWebhook` succeeds.
    paused: bool,
    /// The last 20 tries, newest first.
    #[graphql(directive = list_size::apply(20))]
    attempts: Vec<WebhookAttempt>,
    /// When it was made.
    created_at: DateTime,
}

/// One try at delivering to a webhook.
#[derive(SimpleObject)]
struct WebhookAttempt {
    /// What was sent, such as `article.published` or `webhook.test`.
    #[graphql(name = "type")]
    kind: String,
    /// The endpoint's HTTP status; `null` where it gave none.
    status: Option<i32>,
    /// Why it failed; `null` where it succeeded.
    error: Option<String>,
    /// When it ended.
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
    fn from(
        webhooks::Webhook { id, url, pending, last_error, paused, attempts, created_at, .. }: webhooks::Webhook,
    ) -> Self {
        let attempts = attempts.into_iter().map(|webhooks::Attempt { kind, status, error, created_at, .. }| {
            WebhookAttempt { kind, status, error, created_at: created_at.into() }
        });
        Self {
            id: scalars::id(id),
            url,
            pending: int(pending),
            last_error,
            paused,
            attempts: attempts.collect(),
            created_at: created_at.into(),
        }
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
        Some(shared(context, || webhooks::list(app, *actor)).await.map(|all| all.into_iter().map(Into::into).collect()))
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

    /// Sends a `webhook.test` now. When that succeeds, a paused webhook resumes and what waits is tried at once. For admins.
    async fn test_webhook(&self, context: &Context<'_>, id: ID) -> Result<Webhook> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        webhooks::test(app, *actor, &id).await.map(Into::into)
    }

    /// Deletes a webhook and its pending events. For admins.
    async fn delete_webhook(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        webhooks::delete(app, *actor, &id).await.map(scalars::id)
    }
}
