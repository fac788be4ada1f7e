//! Short links.

mod link;
pub mod moderation;

use std::convert::identity;

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};
use link::{ShortLink, ShortLinkConnection};

use super::{
    scalars::{DateTime, Nullable, patch, unclearable},
    scope::{Scope, shared},
};
use crate::{
    domain::{PageRequest, Result},
    features::links::{self, Filter, LinkChanges, Listing, NewLink},
};

/// A new short link, with exactly one of `destination` and `articleId`.
#[derive(InputObject)]
struct CreateShortLinkInput {
    /// An `http` or `https` address on a public host, of at most 2,048 characters.
    destination: Option<String>,
    /// A custom code: 4 to 32 of `A-Z a-z 0-9 - _`. For editors. Without it, a random one is drawn.
    code: Option<String>,
    /// A note for staff, of at most 200 characters.
    label: Option<String>,
    /// When the link stops redirecting.
    expires_at: Option<DateTime>,
    /// The link then follows this article through renames and merges, in the visitor's language.
    article_id: Option<ID>,
    /// Joined to the article's address, such as `utm_source=whatsapp`. At most 500 characters.
    query: Option<String>,
}

/// Changes to a short link. What is omitted is kept.
#[derive(InputObject)]
struct UpdateShortLinkInput {
    /// A new destination, which counts against the hourly limit.
    destination: MaybeUndefined<String>,
    /// An article to follow from now on, in place of a destination. It counts against the hourly limit too.
    article_id: Option<ID>,
    /// With `articleId`: joined to the article's address; `null` clears it.
    query: MaybeUndefined<String>,
    /// `null` clears it.
    label: MaybeUndefined<String>,
    /// `null` clears it.
    expires_at: MaybeUndefined<DateTime>,
}

/// Narrows a list of short links. All conditions must hold.
#[derive(InputObject, Default)]
struct ShortLinkFilter {
    /// Only this account's links.
    created_by: Option<ID>,
    /// Only links that are switched on, or only those that are off.
    active: Option<bool>,
    /// Words, in any order, that are each part of the code, label or destination. Case and accents are ignored.
    text: Option<String>,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "LinkQueries")]
impl Queries {
    /// One of the caller's links, or anyone's for an editor. Needs a token.
    async fn short_link(&self, context: &Context<'_>, code: String) -> Nullable<ShortLink> {
        let Scope { app, actor, .. } = Scope::of(context);
        shared(context, || links::by_code(app, *actor, &code)).await.map(|found| found.map(Into::into)).transpose()
    }

    /// The caller's links, or everyone's for an editor, newest first. Needs a token.
    async fn short_links(
        &self,
        context: &Context<'_>,
        filter: Option<ShortLinkFilter>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<ShortLinkConnection> {
        let ShortLinkFilter { created_by, active, text } = filter.unwrap_or_default();
        let filter = Filter { created_by: created_by.map(|id| id.0), active, text };
        let listing = Listing::new(Scope::of(context).actor, filter, PageRequest::forward(first, after));
        Some(shared(context, || async { listing.map(ShortLinkConnection::new) }).await)
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "LinkMutations")]
impl Mutations {
    /// Makes a short link. For authors and up, within the hourly limit.
    async fn create_short_link(&self, context: &Context<'_>, input: CreateShortLinkInput) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let new = NewLink {
            destination: input.destination,
            article_id: input.article_id.map(|id| id.0),
            query: input.query,
            code: input.code,
            label: input.label,
            expires_at: input.expires_at.map(|time| time.0),
        };
        links::create(app, *actor, new).await.map(Into::into)
    }

    /// Changes where a link leads, its label or its expiry.
    async fn update_short_link(
        &self,
        context: &Context<'_>,
        code: String,
        input: UpdateShortLinkInput,
    ) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let changes = LinkChanges {
            destination: unclearable(input.destination),
            article_id: input.article_id.map(|id| id.0),
            query: patch(input.query, identity),
            label: patch(input.label, identity),
            expires_at: patch(input.expires_at, |time| time.0),
        };
        links::update(app, *actor, &code, changes).await.map(Into::into)
    }

    /// Switches a link off. Once an editor does so to someone else's, only an editor can switch it on.
    async fn deactivate_short_link(&self, context: &Context<'_>, code: String) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::set_active(app, *actor, &code, false).await.map(Into::into)
    }

    /// Switches a link on again.
    async fn activate_short_link(&self, context: &Context<'_>, code: String) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::set_active(app, *actor, &code, true).await.map(Into::into)
    }
}
