//! Reading articles.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    Article,
    inputs::{ArticleFilter, ArticleOrder, FieldOrder},
    slugs::{SlugLookup, asking},
};
use crate::{
    domain::{PageRequest, Preference, Result},
    features::{
        addresses,
        articles::{self, Filter, Listing, TypeFilter},
        content,
    },
    graphql::{
        limits::{cost, list_size},
        paging::counted_connection,
        scalars::{Nullable, int},
        scope::{Scope, look_up, shared},
    },
};

counted_connection! {
    /// A page of articles.
    ArticleConnection, ArticleEdge of Article from Listing
}

/// A language that published articles have.
#[derive(SimpleObject)]
struct LocaleCount {
    /// A BCP 47 tag in canonical spelling.
    locale: String,
    /// How many published articles have exactly this locale.
    count: i32,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "ArticleQueries")]
impl Queries {
    /// An article, in the language that best fits `locale`.
    async fn article(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(desc = "A language tag, or a whole Accept-Language value.")] locale: Option<String>,
        #[graphql(default, desc = "No fallback: only an exact tag counts.")] strict: bool,
    ) -> Nullable<Article> {
        let Scope { app, actor, .. } = Scope::local(context);
        look_up(context, || content::by_id(app, *actor, &id, locale.as_deref(), strict), content::Article::subjects)
            .await
    }

    /// Where a present or old slug leads. Without `locale`, the slug's own language is served.
    async fn article_by_slug(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Percent-encoded or not.")] slug: String,
        #[graphql(desc = "A language tag, or a whole Accept-Language value.")] locale: Option<String>,
        #[graphql(default, desc = "No fallback: only an exact tag counts.")] strict: bool,
    ) -> Nullable<SlugLookup> {
        let Scope { app, actor, .. } = Scope::local(context);
        let asking = asking(context);
        let find = || async {
            addresses::by_slug(app, *actor, &slug, Preference::asked(locale.as_deref(), strict)?, asking).await
        };
        look_up(context, find, addresses::Lookup::subjects).await
    }

    /// Published articles, unless `filter.status` asks for others. 20 a page by default, 100 at most.
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn articles(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "A language tag, or a whole Accept-Language value.")] locale: Option<String>,
        #[graphql(default, desc = "Leaves out articles without an exact tag.")] strict: bool,
        filter: Option<ArticleFilter>,
        #[graphql(default_with = "ArticleOrder::Newest")] order_by: ArticleOrder,
        #[graphql(desc = "Takes the place of `orderBy`. It needs `filter.type`.")] sort_by: Option<FieldOrder>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        #[graphql(desc = "For numbered pages: 0 to 10,000 rows to skip, without cursors.")] offset: Option<i32>,
    ) -> Result<ArticleConnection> {
        let (Scope { actor, model, .. }, mut filter) = (Scope::local(context), filter.unwrap_or_default());
        let conditions = Vec::from_iter(filter.conditions.take().into_iter().flatten().map(Into::into));
        let sort_by = sort_by.map(|FieldOrder { field, descending }| articles::FieldOrder { field, descending });
        let of_type = TypeFilter::parse(model, filter.type_name.as_deref(), &conditions, sort_by.as_ref())?;
        let wanted = Preference::asked(locale.as_deref(), strict);
        let page = PageRequest { first, after, last, before, offset };
        let filter = Filter { of_type, ..filter.into() };
        let subjects = filter.subjects(order_by.into());
        let listing = Listing::new(*actor, wanted, filter, order_by.into(), page)?;
        Ok(shared(context, || async { ArticleConnection::new(listing, subjects) }).await)
    }

    /// The languages of published articles, the most used first.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(5))]
    async fn locales(&self, context: &Context<'_>) -> Result<Vec<LocaleCount>> {
        let counts = shared(context, || articles::locales(&Scope::public(context).app)).await?;
        Ok(counts
            .into_iter()
            .map(|row| LocaleCount { locale: row.locale.to_string(), count: int(row.count) })
            .collect())
    }
}
