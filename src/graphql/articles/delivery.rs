//! What a site needs beside its articles: search, the archive and the list of redirects.

use async_graphql::{Context, Enum, Object, SimpleObject};
use tokio::sync::OnceCell;

use super::{Article, text};
use crate::{
    domain::{PageRequest, Result},
    features::{
        addresses::redirects,
        articles::{self, Hit, Search},
    },
    graphql::{
        fields,
        limits::{cost, list_size},
        paging::{connection, counted_connection},
        scalars::int,
        scope::{Scope, shared},
    },
};

pub struct SearchHit(Hit, OnceCell<String>);

impl From<Hit> for SearchHit {
    fn from(hit: Hit) -> Self {
        Self(hit, OnceCell::new())
    }
}

/// An article that a search found.
#[Object]
impl SearchHit {
    /// In the locale that matched.
    async fn article(&self) -> Article {
        self.0.article.clone().into()
    }

    /// A passage around the first match: escaped text, with `<mark>` around each match.
    #[graphql(directive = cost::apply(100))]
    async fn snippet_html(&self, context: &Context<'_>) -> Result<String> {
        let make = || async {
            let (hit, body) = (self.0.clone(), text::body(context, &self.0.article.text.revision).await?);
            let body = Scope::local(context).model.prose(&body, &*fields::served_values(context, &hit.article).await?);
            Scope::public(context).app.compute_on(body.len(), move || hit.snippet_html(&body)).await
        };
        self.1.get_or_try_init(make).await.cloned()
    }
}

counted_connection! {
    /// A page of search hits.
    SearchHitConnection, SearchHitEdge of SearchHit from Search
}

/// The order of search hits.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "articles::SearchOrder")]
enum SearchOrder {
    /// Those with all the words in their title, then the others; each the most recently created first.
    TitleFirst,
    /// By where and how often the words occur, for the text's length.
    Relevance,
}

/// A month in UTC that has published posts.
#[derive(SimpleObject)]
struct MonthCount {
    /// Such as 2030.
    year: i32,
    /// 1 to 12.
    month: i32,
    /// How many posts it has.
    count: i32,
}

/// An old address of a published article, and its present one.
#[derive(SimpleObject)]
pub struct SlugRedirect {
    /// Not percent-encoded.
    old_slug: String,
    /// Where the front end showed it.
    old_url: String,
    /// The locale that had the old slug.
    locale: String,
    /// The slug that it leads to.
    canonical_slug: String,
    /// Where the front end shows it now.
    url: String,
}

connection! {
    /// A page of redirects.
    SlugRedirectConnection of SlugRedirect
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "DeliveryQueries")]
impl Queries {
    /// Published articles that have all the words of `query` in their title, summary, body, values or tags.
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    #[graphql(directive = cost::apply(20_000))]
    async fn search(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "At most 200 characters. Operators and quotes are plain text.")] query: String,
        #[graphql(desc = "Searches only this language and script; all, if omitted.")] locale: Option<String>,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(default, desc = "The last word may be the beginning of one, from two letters on.")] prefix: bool,
        #[graphql(default_with = "SearchOrder::TitleFirst")] order_by: SearchOrder,
    ) -> Result<SearchHitConnection> {
        let search =
            Search::new(&query, locale.as_deref(), prefix, order_by.into(), PageRequest::forward(first, after))?;
        Ok(shared(context, || async { SearchHitConnection::new(search, Vec::new()) }).await)
    }

    /// Published posts by month, newest first. With `locale`, those that have exactly that translation.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(20))]
    async fn archive(&self, context: &Context<'_>, locale: Option<String>) -> Result<Vec<MonthCount>> {
        let scope = Scope::public(context);
        let months = shared(context, || articles::archive(&scope.app, locale.as_deref())).await?;
        scope.spend_on_list(context, months.len())?;
        Ok(months
            .into_iter()
            .map(|one| MonthCount { year: one.year, month: int(one.month), count: int(one.count) })
            .collect())
    }

    /// The old addresses of published articles, newest first, for a static site's redirect file.
    /// One that `resolveUrl` sends elsewhere is left out, so a page may be short.
    async fn slug_redirects(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<SlugRedirectConnection> {
        let app = &Scope::public(context).app;
        let page = shared(context, || redirects::of_old_slugs(app, PageRequest::forward(first, after))).await?;
        Ok(SlugRedirectConnection(page.map(|redirects::SlugRedirect { old, old_url, slug, url }| SlugRedirect {
            old_slug: old.slug.to_string(),
            old_url,
            locale: old.locale.to_string(),
            canonical_slug: slug.to_string(),
            url,
        })))
    }
}
