//! The event log, and the public changes that follow from it.

use async_graphql::{Context, ID, InputObject, Object};

use super::{
    accounts::Author,
    articles::Article,
    paging::connection,
    scalars::{DateTime, Json, Nullable, id},
    scope::{Scope, shared},
};
use crate::{
    domain::{Details, PageRequest, Preference, Result},
    features::log::{self, Filter, LoggedEvent, changes},
};

pub struct Event(LoggedEvent);

/// One thing that staff, a command or the clock did.
#[Object]
impl Event {
    /// Rises in the order in which things happened.
    async fn id(&self) -> ID {
        id(self.0.id)
    }

    /// `thing.verb`, such as `article.published`. Later releases add types.
    #[graphql(name = "type")]
    async fn kind(&self) -> String {
        self.0.kind.to_string()
    }

    /// Who did it; `null` for the clock, and for a command that acts in no account's name.
    async fn actor(&self, context: &Context<'_>) -> Nullable<Author> {
        Some(Author::load(context, self.0.actor_id?).await)
    }

    /// The API key through which it was done. As stored and unescaped.
    async fn key_name(&self) -> Option<&str> {
        self.0.key_name.as_deref()
    }

    /// The article that it is about.
    async fn article_id(&self) -> Option<ID> {
        self.0.article_id.map(id)
    }

    /// The translation that it is about.
    async fn locale(&self) -> Option<&str> {
        self.0.locale.as_ref().map(|locale| locale.as_str())
    }

    /// The short link that it is about.
    async fn link_id(&self) -> Option<ID> {
        self.0.link_id.map(id)
    }

    /// The account that it is about.
    async fn account_id(&self) -> Option<ID> {
        self.0.account_id.map(id)
    }

    /// Each short value that changed, as `{"role": {"from": "AUTHOR", "to": "EDITOR"}}`. Never a secret, a body, or a
    /// person's name or e-mail address.
    async fn details(&self, context: &Context<'_>) -> Nullable<Json> {
        let details = Details::parse(&self.0.details).without_withheld();
        Some(Scope::of(context).spend(details.to_string().len()).map(|()| Json(details)))
    }

    /// When it happened.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }
}

pub struct Change(changes::Change);

/// Something that readers of an article can notice, as webhooks tell it.
#[Object]
impl Change {
    /// `article.published`, `article.updated`, `article.unpublished` or `article.deleted`.
    #[graphql(name = "type")]
    async fn kind(&self) -> String {
        self.0.kind.to_string()
    }

    /// The article that changed.
    async fn article_id(&self) -> ID {
        id(self.0.article_id)
    }

    /// The article as it is now, in the language that best fits `locale`; `null` unless it is published now.
    async fn article(&self, context: &Context<'_>, locale: Option<String>) -> Nullable<Article> {
        let load = async {
            let (wanted, loaders) = (Preference::asked(locale.as_deref(), false)?, Scope::public(context).loaders());
            let found = loaders.published.load(self.0.article_id).await?;
            Ok(found.and_then(|all| all.in_best_of(&wanted)).map(Article::from))
        };
        load.await.transpose()
    }

    /// When it happened.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }
}

connection! {
    /// A page of events.
    EventConnection of Event
}

connection! {
    /// A page of changes. Its `endCursor` is there even when it is empty.
    ChangeConnection of Change
}

/// Narrows the event log. All conditions must hold.
#[derive(InputObject, Default)]
struct EventFilter {
    /// Only events about this article.
    article_id: Option<ID>,
    /// Only events about this short link.
    link_id: Option<ID>,
    /// Only events about this account, its sessions and its keys.
    account_id: Option<ID>,
    /// Only what this account did.
    actor_id: Option<ID>,
    /// Inclusive.
    since: Option<DateTime>,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "EventQueries")]
impl Queries {
    /// The audit log, newest first. Admins see all of it, editors all but accounts, keys and webhooks, and authors what
    /// is about their own articles and links.
    async fn events(
        &self,
        context: &Context<'_>,
        filter: Option<EventFilter>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<EventConnection> {
        let Scope { app, actor, .. } = Scope::of(context);
        let EventFilter { article_id, link_id, account_id, actor_id, since } = filter.unwrap_or_default();
        let [article_id, link_id, account_id, actor_id] =
            [article_id, link_id, account_id, actor_id].map(|id| id.map(|id| id.0));
        let filter = Filter { article_id, link_id, account_id, actor_id, since: since.map(|time| time.0) };
        let page = shared(context, || log::events(app, *actor, filter, PageRequest::forward(first, after))).await;
        Some(page.map(|page| EventConnection(page.map(Event))))
    }

    /// What webhooks say, for a job that polls: oldest first, from `after`, else from `since`, else from the beginning.
    /// Going on from `endCursor` misses nothing.
    async fn changes(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Inclusive.")] since: Option<DateTime>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<ChangeConnection> {
        let since = since.as_ref().map(|time| time.0.as_str());
        let app = &Scope::public(context).app;
        let page = shared(context, || changes::list(app, since, PageRequest::forward(first, after))).await?;
        Ok(ChangeConnection(page.map(Change)))
    }
}
