//! The `ShortLink` type.

use async_graphql::{Context, Enum, ID, Object};
use tokio::sync::OnceCell;

use super::clicks::{ClickCount, ClickDimension, DailyClicks, counts, daily};
use crate::{
    domain::Result,
    features::links::{self, Listing, clicks, days},
    graphql::{
        accounts::Author,
        articles::Article,
        limits::{cost, list_size},
        paging::counted_connection,
        scalars::{DateTime, id, int},
        scope::Scope,
    },
};

/// Whether a link redirects. All but `ACTIVE` answer 404.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "links::LinkStatus")]
enum ShortLinkStatus {
    /// It redirects.
    Active,
    /// It was switched off.
    Inactive,
    /// `expiresAt` has passed.
    Expired,
    /// Its host is blocked, or outside `PERENE_LINK_HOSTS`.
    Blocked,
    /// Its article is not published, or its domain is no longer in `PERENE_LINK_DOMAINS`.
    Waiting,
}

pub struct ShortLink(links::Link, OnceCell<String>);

impl From<links::Link> for ShortLink {
    fn from(link: links::Link) -> Self {
        Self(link, OnceCell::new())
    }
}

/// A short link, as its maker and editors see it. It is never deleted, and its code is never reused.
#[Object]
impl ShortLink {
    /// Never reused.
    async fn id(&self) -> ID {
        id(self.0.stored.id)
    }

    /// The last part of `shortUrl`.
    async fn code(&self) -> &str {
        &self.0.stored.code
    }

    /// The address to hand out.
    async fn short_url(&self, context: &Context<'_>) -> String {
        self.0.stored.short_url(&Scope::of(context).app)
    }

    /// Where it leads. For a link to an article: its `url` in the default locale, or `shortUrl` while it is hidden.
    async fn destination(&self, context: &Context<'_>) -> Result<&str> {
        Scope::of(context).spend(self.0.destination.len()).map(|()| self.0.destination.as_str())
    }

    /// The host of `shortUrl`.
    async fn domain(&self, context: &Context<'_>) -> String {
        match self.0.stored.domain.as_str() {
            "" => Scope::of(context).app.addresses.public.host().to_string(),
            further => further.into(),
        }
    }

    /// What is joined to its article's address.
    async fn query(&self) -> Option<&str> {
        self.0.stored.query.as_deref()
    }

    /// The campaign that it belongs to, as stored and unescaped.
    async fn campaign(&self) -> Option<&str> {
        self.0.stored.campaign.as_deref()
    }

    /// Whether a visit's `utm_` parameters are passed on, where the destination lacks them.
    async fn forward_utm(&self) -> bool {
        self.0.stored.forward_utm
    }

    /// Whether an editor switched it off. Only an editor then re-points it, or switches it on.
    async fn locked(&self) -> bool {
        self.0.stored.locked
    }

    /// A note for staff, as stored and unescaped.
    async fn label(&self) -> Option<&str> {
        self.0.stored.label.as_deref()
    }

    /// Whether it is switched on. `status` tells whether it redirects.
    async fn active(&self) -> bool {
        self.0.stored.active
    }

    /// Whether it redirects, and if not, why.
    async fn status(&self) -> ShortLinkStatus {
        self.0.status.into()
    }

    /// When it stops redirecting.
    async fn expires_at(&self) -> Option<DateTime> {
        self.0.stored.expires_at.map(Into::into)
    }

    /// Visits by people, up to a second behind. Previews and crawlers are not counted.
    async fn clicks(&self) -> i32 {
        int(self.0.stored.clicks)
    }

    /// Who made it.
    async fn created_by(&self, context: &Context<'_>) -> Result<Author> {
        Author::load(context, self.0.stored.created_by).await
    }

    /// When it was made.
    async fn created_at(&self) -> DateTime {
        self.0.stored.created_at.into()
    }

    /// The article that it follows, in its default locale; `null` while that is hidden from the caller.
    async fn article(&self) -> Option<Article> {
        self.0.article.clone().map(Into::into)
    }

    /// Each of the last `days` UTC days (366 at most), oldest first, with those that had no click.
    #[graphql(directive = list_size::apply(30))]
    async fn daily_clicks(
        &self,
        context: &Context<'_>,
        #[graphql(default = 30)] days: i32,
    ) -> Result<Vec<DailyClicks>> {
        let scope = Scope::of(context);
        let rows = scope.loaders().link_days.load(self.0.stored.id).await?.unwrap_or_default();
        clicks::daily(&scope.app, &rows, days).map(daily)
    }

    /// The clicks of the last `days` UTC days (366 at most) by one dimension, most first.
    #[graphql(directive = cost::apply(100), directive = list_size::apply(30))]
    async fn clicks_by(
        &self,
        context: &Context<'_>,
        dimension: ClickDimension,
        #[graphql(default = 30)] days: i32,
    ) -> Result<Vec<ClickCount>> {
        let scope = Scope::of(context);
        days::first_day(&scope.app, days)?;
        let key = (self.0.stored.id, (dimension.into(), days));
        counts(context, &scope.loaders().link_sources.load(key).await?.unwrap_or_default())
    }

    /// An SVG image of a QR code for `shortUrl`.
    #[graphql(directive = cost::apply(500))]
    async fn qr_svg(&self, context: &Context<'_>) -> Result<String> {
        let scope = Scope::of(context);
        let svg = self.1.get_or_try_init(|| links::qr_svg(&scope.app, &self.0)).await?;
        scope.spend(svg.len()).map(|()| svg.clone())
    }
}

counted_connection! {
    /// A page of short links.
    ShortLinkConnection, ShortLinkEdge of ShortLink from Listing
}
