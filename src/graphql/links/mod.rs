//! Short links.

mod clicks;
mod link;
pub mod moderation;

use std::convert::identity;

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};
use clicks::Campaign;
use link::{ShortLink, ShortLinkConnection};

use super::{
    limits::{cost, list_size},
    scalars::{DateTime, Nullable, patch, unclearable},
    scope::{Scope, shared},
};
use crate::{
    domain::{Action, PageRequest, Result},
    features::links::{self, Filter, LinkChanges, Listing, Named, NewLink, campaigns},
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
    /// One of `linkDomains`. Without it, the public URL's.
    domain: Option<String>,
    /// Groups links. At most 100 characters, compared without case.
    campaign: Option<String>,
    /// Passes a visit's `utm_` parameters on, where the destination lacks them.
    #[graphql(default)]
    forward_utm: bool,
}

impl From<CreateShortLinkInput> for NewLink {
    fn from(input: CreateShortLinkInput) -> Self {
        let CreateShortLinkInput { destination, code, label, query, domain, campaign, forward_utm, .. } = input;
        let (article_id, expires_at) = (input.article_id.map(|id| id.0), input.expires_at.map(|time| time.0));
        Self { article_id, query, destination, domain, code, label, campaign, forward_utm, expires_at }
    }
}

/// Changes to a short link. What is omitted is kept.
#[derive(InputObject)]
struct UpdateShortLinkInput {
    /// A new destination, which counts against an author's hourly limit.
    destination: MaybeUndefined<String>,
    /// An article to follow from now on, in place of a destination. It counts against the hourly limit too.
    article_id: Option<ID>,
    /// Joined to the article's address. `null` clears it, and so does following another article without one.
    query: MaybeUndefined<String>,
    /// `null` clears it.
    label: MaybeUndefined<String>,
    /// `null` clears it.
    expires_at: MaybeUndefined<DateTime>,
    /// `null` clears it.
    campaign: MaybeUndefined<String>,
    /// Whether a visit's `utm_` parameters are passed on.
    forward_utm: Option<bool>,
}

/// Narrows a list of short links. All conditions must hold.
#[derive(InputObject, Default)]
struct ShortLinkFilter {
    /// Only this account's links.
    created_by: Option<ID>,
    /// Only links that are switched on, or only those that are off.
    active: Option<bool>,
    /// Only those on this domain.
    domain: Option<String>,
    /// Only those of this campaign, whatever its case.
    campaign: Option<String>,
    /// A short address, or words that are each part of the code, label, campaign or destination, as typed or as shown.
    /// Case and accents are ignored, and a link with exactly this code comes first.
    text: Option<String>,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "LinkQueries")]
impl Queries {
    /// One of the caller's links, or anyone's for an editor. Needs a token.
    async fn short_link(
        &self,
        context: &Context<'_>,
        code: String,
        #[graphql(desc = "One of `linkDomains`. Without it, the public URL's.")] domain: Option<String>,
    ) -> Nullable<ShortLink> {
        let Scope { app, actor, .. } = Scope::of(context);
        let named = Named { code: &code, domain: domain.as_deref() };
        shared(context, || links::by_code(app, *actor, named)).await.map(|found| found.map(Into::into)).transpose()
    }

    /// The hosts that short links can be on, the public URL's first. For authors and up.
    async fn link_domains(&self, context: &Context<'_>) -> Nullable<Vec<String>> {
        let Scope { app, actor, .. } = Scope::of(context);
        let allowed = actor.require(Action::WriteArticles);
        Some(allowed.map(|_| app.addresses.link_domains().iter().map(ToString::to_string).collect()))
    }

    /// A campaign that any of the caller's links belongs to, or anyone's for an editor. Needs a token.
    #[graphql(directive = cost::apply(100))]
    async fn campaign(&self, context: &Context<'_>, name: String) -> Nullable<Campaign> {
        let Scope { app, actor, .. } = Scope::of(context);
        shared(context, || campaigns::find(app, *actor, &name)).await.map(|found| found.map(Campaign)).transpose()
    }

    /// The caller's links, or everyone's for an editor, newest first. Needs a token.
    async fn short_links(
        &self,
        context: &Context<'_>,
        filter: Option<ShortLinkFilter>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<ShortLinkConnection> {
        let ShortLinkFilter { created_by, active, domain, campaign, text } = filter.unwrap_or_default();
        let filter = Filter { created_by: created_by.map(|id| id.0), active, domain, campaign, text };
        let Scope { app, actor, .. } = Scope::of(context);
        let listing = Listing::new(app, *actor, filter, PageRequest::forward(first, after));
        Some(shared(context, || async { listing.map(|own| ShortLinkConnection::new(own, Vec::new())) }).await)
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "LinkMutations")]
impl Mutations {
    /// Makes a short link. For authors and up, within the hourly limit.
    async fn create_short_link(&self, context: &Context<'_>, input: CreateShortLinkInput) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::create(app, *actor, input.into()).await.map(Into::into)
    }

    /// Makes up to 100 short links, all or none, and returns them in their order.
    #[graphql(directive = list_size::apply(100))]
    async fn create_short_links(
        &self,
        context: &Context<'_>,
        inputs: Vec<CreateShortLinkInput>,
    ) -> Result<Vec<ShortLink>> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let links = links::create_all(app, *actor, inputs.into_iter().map(Into::into).collect()).await?;
        Ok(links.into_iter().map(Into::into).collect())
    }

    /// Changes where a link leads, or anything else but its address.
    async fn update_short_link(
        &self,
        context: &Context<'_>,
        code: String,
        #[graphql(desc = "One of `linkDomains`. Without it, the public URL's.")] domain: Option<String>,
        input: UpdateShortLinkInput,
    ) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let changes = LinkChanges {
            destination: unclearable(input.destination),
            article_id: input.article_id.map(|id| id.0),
            query: patch(input.query, identity),
            label: patch(input.label, identity),
            campaign: patch(input.campaign, identity),
            forward_utm: input.forward_utm,
            expires_at: patch(input.expires_at, |time| time.0),
        };
        links::update(app, *actor, Named { code: &code, domain: domain.as_deref() }, changes).await.map(Into::into)
    }

    /// Switches a link off. Once an editor does so to someone else's, only an editor can switch it on.
    async fn deactivate_short_link(
        &self,
        context: &Context<'_>,
        code: String,
        #[graphql(desc = "One of `linkDomains`. Without it, the public URL's.")] domain: Option<String>,
    ) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::set_active(app, *actor, Named { code: &code, domain: domain.as_deref() }, false).await.map(Into::into)
    }

    /// Switches a link on again.
    async fn activate_short_link(
        &self,
        context: &Context<'_>,
        code: String,
        #[graphql(desc = "One of `linkDomains`. Without it, the public URL's.")] domain: Option<String>,
    ) -> Result<ShortLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        links::set_active(app, *actor, Named { code: &code, domain: domain.as_deref() }, true).await.map(Into::into)
    }
}
