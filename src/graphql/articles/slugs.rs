//! Where a slug leads.

use async_graphql::{Context, Enum, SimpleObject};

use super::Article;
use crate::{
    features::addresses::{Asking, LongParts, Lookup},
    graphql::scope::is_alone,
};

/// What became of a slug.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
pub enum SlugStatus {
    /// It is the address of the served translation.
    Current,
    /// The article is at `canonicalSlug`.
    Moved,
    /// It was tombstoned, or its article was deleted. Answer 410.
    Gone,
}

/// Where a slug leads.
#[derive(SimpleObject)]
pub struct SlugLookup {
    /// What became of the slug.
    status: SlugStatus,
    /// Whether the front end should redirect to `canonicalSlug`. It is always one hop.
    redirect: bool,
    /// Whether that redirect may be a 301. One that rests on fallback ends when the translation arrives.
    permanent: bool,
    /// The slug of the served translation; `null` when gone.
    canonical_slug: Option<String>,
    /// The article; `null` when gone.
    article: Option<Article>,
}

impl From<Lookup> for SlugLookup {
    fn from(lookup: Lookup) -> Self {
        let (status, permanent, article) = match lookup {
            Lookup::Current(article) => (SlugStatus::Current, false, Some(article)),
            Lookup::Moved { article, permanent } => (SlugStatus::Moved, permanent, Some(article)),
            Lookup::Gone => (SlugStatus::Gone, false, None),
        };
        let canonical_slug = article.as_ref().map(|article| article.text.slug.to_string());
        Self {
            status,
            redirect: status == SlugStatus::Moved,
            permanent,
            canonical_slug,
            article: article.map(Into::into),
        }
    }
}

/// How the field in `context`, which looks an article up by its address, is asked for.
pub fn asking(context: &Context<'_>) -> Asking {
    let article = context.look_ahead().field("article");
    let parts = LongParts { body: article.field("body").exists(), values: article.field("fields").exists() };
    Asking { parts, is_alone: is_alone(context) }
}
