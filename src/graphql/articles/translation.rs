//! The `Translation` type.

use std::borrow::Cow;

use async_graphql::{Context, ID, Object};

use super::{
    revision::{Revision, RevisionConnection},
    text,
};
use crate::{
    domain::{PageRequest, Result},
    features::content,
    graphql::{
        fields,
        scalars::{DateTime, Json, Nullable, id},
        scope::Scope,
    },
};

pub struct Translation(pub content::Translation);

/// An article's text in one language.
#[Object]
impl Translation {
    /// Stays the same through edits.
    async fn id(&self) -> ID {
        id(self.0.id)
    }

    /// The article that it belongs to.
    async fn article_id(&self) -> ID {
        id(self.0.article_id)
    }

    /// A BCP 47 tag in canonical spelling.
    async fn locale(&self) -> &str {
        self.0.locale.as_str()
    }

    /// As stored and unescaped.
    async fn title(&self, context: &Context<'_>) -> Result<&str> {
        text::short(context, &self.0.revision.title)
    }

    /// The present slug, not percent-encoded.
    async fn slug(&self) -> &str {
        self.0.slug.as_str()
    }

    /// The prefix of its slug, where it has one of its own in place of its parent's slug.
    async fn folder(&self) -> Option<&str> {
        self.0.revision.folder.as_deref()
    }

    /// A custom slug does not follow the title, until `resetSlug`.
    async fn slug_is_custom(&self) -> bool {
        self.0.slug_is_custom
    }

    /// Where the front end shows it, from `PERENE_ARTICLE_URL` or `PERENE_PAGE_URL`. Percent-encoded.
    async fn url(&self, context: &Context<'_>) -> String {
        self.0.url(&Scope::local(context).app)
    }

    /// As stored and unescaped.
    async fn summary(&self, context: &Context<'_>) -> Nullable<&str> {
        text::summary(context, &self.0.revision)
    }

    /// Markdown, exactly as stored and unescaped.
    async fn body(&self, context: &Context<'_>) -> Result<Cow<'_, str>> {
        text::body(context, &self.0.revision).await
    }

    /// The body as sanitised HTML: CommonMark with tables, task lists, strike-through, footnotes, bare links and heading ids.
    async fn html(&self, context: &Context<'_>) -> Result<String> {
        text::html(context, &self.0.revision).await
    }

    /// Whether the default translation's title, summary, body or translated values differ from those of this one's `source`.
    async fn outdated(&self) -> bool {
        self.0.outdated
    }

    /// The revision of the default locale that it was made from; `null` for that locale itself, and for those who may
    /// not write this one.
    async fn source(&self, context: &Context<'_>) -> Nullable<Revision> {
        let load = async {
            let Some(id) = Scope::local(context).loaders().sources.load(self.0.id).await? else { return Ok(None) };
            Revision::load(context, *id).await.map(Some)
        };
        load.await.transpose()
    }

    /// Every version, newest first; `null` for those who may not write this locale.
    async fn revisions(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<RevisionConnection> {
        RevisionConnection::load(context, self.0.id, PageRequest::forward(first, after)).await.transpose()
    }

    /// A JSON object of the site's own, as stored and unescaped.
    async fn metadata(&self, context: &Context<'_>) -> Nullable<Json> {
        text::metadata(context, &self.0.revision).await
    }

    /// What it holds of its type's values, in the form in which they are given; `null` for none.
    async fn values(&self, context: &Context<'_>) -> Nullable<Json> {
        fields::of_revision(context, &self.0.revision).await
    }

    /// Starts at 1 and rises with each real change. Send it back as `expectedVersion`.
    async fn version(&self) -> i32 {
        self.0.revision.version
    }

    /// When it was created.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }

    /// When it last changed.
    async fn updated_at(&self) -> DateTime {
        self.0.updated_at.into()
    }
}
