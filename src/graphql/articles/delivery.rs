//! What a site needs beside its articles: search, tags and the list of redirects.

use std::sync::Arc;

use async_graphql::{Context, Object, SimpleObject};
use tokio::sync::OnceCell;

use super::{Article, text};
use crate::{
    domain::{PageRequest, Result},
    features::articles::{self, Hit, Redirect, Search},
    graphql::{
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
            let (hit, body) = (self.0.clone(), text::body(context, &self.0.article.text.revision).await?.into_owned());
            Scope::of(context).app.compute_on(body.len(), move || hit.snippet_html(&body)).await
        };
        self.1.get_or_try_init(make).await.cloned()
    }
}

counted_connection! {
    /// A page of search hits.
    SearchHitConnection, SearchHitEdge of SearchHit from Search
}

/// A tag that published articles have.
#[derive(SimpleObject)]
struct TagCount {
    /// As stored and unescaped.
    name: String,
    /// How many published articles have it.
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
    /// Published articles that have all the words of `query` in their title, summary or body. Title matches come first.
    #[graphql(directive = cost::apply(20_000))]
    async fn search(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "At most 200 characters. Operators and quotes are plain text.")] query: String,
        #[graphql(desc = "Searches only this language and script; all, if omitted.")] locale: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<SearchHitConnection> {
        let search = Search::new(&query, locale.as_deref(), PageRequest::forward(first, after))?;
        Ok(shared(context, || async { SearchHitConnection::new(search) }).await)
    }

    /// The tags of published articles, the most used first. With `locale`, of those that have exactly that translation.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(5))]
    async fn tags(&self, context: &Context<'_>, locale: Option<String>) -> Result<Vec<TagCount>> {
        let scope = Scope::of(context);
        let counts =
            shared(context, || async { articles::tag_counts(&scope.app, locale.as_deref()).await.map(Arc::new) })
                .await?;
        scope.spend_on_list(context, counts.len())?;
        Ok(counts.iter().map(|tag| TagCount { name: tag.name.clone(), count: int(tag.count) }).collect())
    }

    /// The old addresses of published articles, newest first, for a static site's redirect file.
    async fn slug_redirects(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<SlugRedirectConnection> {
        let page = shared(context, || articles::redirects(&Scope::of(context).app, PageRequest::forward(first, after)))
            .await?;
        Ok(SlugRedirectConnection(page.map(|Redirect { old, old_url, slug, url }| SlugRedirect {
            old_slug: old.slug.to_string(),
            old_url,
            locale: old.locale.to_string(),
            canonical_slug: slug.to_string(),
            url,
        })))
    }
}
