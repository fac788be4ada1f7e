//! Whole addresses: where one leads, the redirects, and broken links.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::{
    articles::{Article, SlugStatus, asking},
    limits::cost,
    paging::connection,
    scalars::Nullable,
    scope::{Scope, look_up, shared},
};
use crate::{
    domain::{PageRequest, Result},
    features::addresses::{
        self, Answer,
        redirects::{self, Listed, NewRedirect},
        text_links,
    },
};

/// What a front end should do with an address.
#[derive(SimpleObject)]
struct UrlLookup {
    /// `CURRENT`: show the article. `MOVED`: redirect to `url`, which is always one hop. `GONE`: answer 410.
    status: SlugStatus,
    /// Whether that redirect may be a 301. It may not where it is temporary, or rests on fallback.
    permanent: bool,
    /// Absolute and percent-encoded; `null` when gone. A redirect keeps the parameters that were not part of the match.
    url: Option<String>,
    /// Wherever the answer leads to one.
    article: Option<Article>,
}

/// An address that leads elsewhere, or is gone.
#[derive(SimpleObject)]
pub struct Redirect {
    /// A path with its query, percent-encoded. A prefix ends in `/*`.
    from: String,
    /// `MOVED` or `GONE`.
    status: SlugStatus,
    /// Whether it may be a 301.
    permanent: bool,
    /// Absolute; `null` when gone. A `*` stands for the rest of a prefix.
    url: Option<String>,
}

/// A redirect, with exactly one of `to`, `articleId` and `gone`.
#[derive(InputObject)]
struct RedirectInput {
    /// A path of at most 2,000 characters, or a URL whose host is dropped. It may have parameters, or end in `/*`.
    from: String,
    /// A path or URL of the site, or a URL that a short link could lead to. After a prefix it may end in `/*`.
    to: Option<String>,
    /// The redirect follows it through renames and merges, and is gone once it is deleted.
    article_id: Option<ID>,
    /// Which translation of that article; otherwise the one that is asked for, or the default.
    locale: Option<String>,
    /// Answers 410.
    #[graphql(default)]
    gone: bool,
    /// `false` makes it temporary: a 302, through which no other redirect is flattened.
    #[graphql(default = true)]
    permanent: bool,
}

/// A link that leads a reader nowhere.
#[derive(SimpleObject)]
pub struct BrokenLink {
    /// In the locale that holds the link.
    article: Article,
    /// As it is written there, unescaped.
    href: String,
}

connection! {
    /// A page of redirects. It may be short and still have a next one.
    RedirectConnection of Redirect
}

connection! {
    /// A page of broken links. It may be short and still have a next one.
    BrokenLinkConnection of BrokenLink
}

impl From<Answer> for UrlLookup {
    fn from(answer: Answer) -> Self {
        let (status, permanent, url, article) = match answer {
            Answer::Current { url, article } => (SlugStatus::Current, false, Some(url), Some(article)),
            Answer::Moved { url, permanent, article } => (SlugStatus::Moved, permanent, Some(url), article),
            Answer::Gone => (SlugStatus::Gone, false, None, None),
        };
        Self { status, permanent, url, article: article.map(Into::into) }
    }
}

impl From<Listed> for Redirect {
    fn from(Listed { from, answer }: Listed) -> Self {
        let UrlLookup { status, permanent, url, .. } = answer.into();
        Self { from: from.to_string(), status, permanent, url }
    }
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "RedirectQueries")]
impl Queries {
    /// Where any address of the site leads; `null` for 404. Letter case, a last slash or `index.html`, and the fragment are ignored.
    #[graphql(directive = cost::apply(20))]
    async fn resolve_url(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "A path with its query, or a whole URL, whose host only chooses among templates.")]
        url: String,
        #[graphql(desc = "For an address that names none: a language tag, or a whole Accept-Language value.")]
        locale: Option<String>,
    ) -> Nullable<UrlLookup> {
        let Scope { app, actor, .. } = Scope::local(context);
        let asking = asking(context);
        look_up(
            context,
            || addresses::resolve(app, *actor, &url, locale.as_deref(), asking),
            |answer| answer.subjects(&url),
        )
        .await
    }

    /// The stored redirects and then the public old slugs, each newest first, where `resolveUrl` would answer the caller.
    /// Editors also get deleted and tombstoned slugs.
    #[graphql(directive = cost::apply(2000))]
    async fn redirects(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<RedirectConnection> {
        let Scope { app, actor, .. } = Scope::public(context);
        let page = shared(context, || redirects::list(app, *actor, PageRequest::forward(first, after))).await?;
        Ok(RedirectConnection(page.map(Into::into)))
    }

    /// The addresses and prefixes that the front end serves by itself. For authors and up.
    #[graphql(directive = cost::apply(1000))]
    async fn front_end_addresses(&self, context: &Context<'_>) -> Nullable<Vec<String>> {
        let Scope { app, actor, .. } = Scope::of(context);
        Some(text_links::front_end::list(app, *actor).await.map(|all| all.iter().map(ToString::to_string).collect()))
    }

    /// Links in published texts to an address of the site that leads nowhere and is not the front end's own, and files in
    /// them that were deleted. Authors get their own articles', and editors all.
    #[graphql(directive = cost::apply(100_000))]
    async fn broken_links(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<BrokenLinkConnection> {
        let Scope { app, actor, .. } = Scope::of(context);
        let page = shared(context, || text_links::broken_links(app, *actor, PageRequest::forward(first, after))).await;
        Some(page.map(|page| {
            BrokenLinkConnection(page.map(|link| BrokenLink { article: link.article.into(), href: link.href }))
        }))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "RedirectMutations")]
impl Mutations {
    /// Stores or replaces a redirect. Chains are flattened, a loop is refused, and an article's present address is
    /// `CONFLICT`. For editors.
    async fn set_redirect(&self, context: &Context<'_>, input: RedirectInput) -> Result<Redirect> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let RedirectInput { from, to, article_id, locale, gone, permanent } = input;
        let new =
            NewRedirect { from, to, article_id: article_id.map(|id| id.0), locale, gone, is_temporary: !permanent };
        redirects::set(app, *actor, new).await.map(Into::into)
    }

    /// Says whether the front end serves an address, or a prefix such as `/en/archive/*`, by itself. Links to those are
    /// not listed as broken. Returns the address as it is stored. For editors.
    async fn mark_front_end_address(
        &self,
        context: &Context<'_>,
        address: String,
        #[graphql(default = true)] own: bool,
    ) -> Result<String> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        text_links::front_end::mark(app, *actor, &address, own).await
    }

    /// Removes a stored redirect, and returns its `from`. For editors.
    async fn remove_redirect(&self, context: &Context<'_>, from: String) -> Result<String> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        redirects::remove(app, *actor, &from).await
    }
}
