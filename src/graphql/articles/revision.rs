//! The `Revision` type.

use std::{borrow::Cow, sync::Arc};

use async_graphql::{Context, Object};
use futures_util::future::try_join_all;

use super::text;
use crate::{
    domain::{EditScope, PageRequest, Result},
    features::articles::revisions::{self, Version},
    graphql::{
        accounts::Author,
        fields,
        paging::connection,
        scalars::{DateTime, Json, Nullable},
        scope::Scope,
    },
};

pub struct Revision(Arc<Version>);

impl Revision {
    /// `id` is the source of a text that the caller may write.
    pub async fn load(context: &Context<'_>, id: i64) -> Result<Self> {
        Scope::local(context).loaders().versions.load_existing(id).await.map(Self)
    }
}

/// One saved version of a translation. It never changes.
#[Object]
impl Revision {
    /// For `restoreRevision`.
    async fn version(&self) -> i32 {
        self.0.revision.version
    }

    /// As stored and unescaped.
    async fn title(&self, context: &Context<'_>) -> Result<&str> {
        text::short(context, &self.0.revision.title)
    }

    /// The last segment of the slug at that time.
    async fn slug(&self) -> &str {
        self.0.slug.as_str()
    }

    /// As stored and unescaped.
    async fn summary(&self, context: &Context<'_>) -> Nullable<&str> {
        text::summary(context, &self.0.revision)
    }

    /// Markdown, exactly as stored and unescaped.
    async fn body(&self, context: &Context<'_>) -> Result<Cow<'_, str>> {
        text::body(context, &self.0.revision).await
    }

    /// As stored and unescaped.
    async fn metadata(&self, context: &Context<'_>) -> Nullable<Json> {
        text::metadata(context, &self.0.revision).await
    }

    /// What it holds of its type's values, in the form in which they are given; `null` for none.
    async fn values(&self, context: &Context<'_>) -> Nullable<Json> {
        fields::of_revision(context, &self.0.revision).await
    }

    /// Who saved it.
    async fn editor(&self, context: &Context<'_>) -> Result<Author> {
        Author::load(context, self.0.editor_id).await
    }

    /// When it was saved.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }
}

connection! {
    /// A page of revisions.
    RevisionConnection of Revision
}

impl RevisionConnection {
    pub async fn load(context: &Context<'_>, translation_id: i64, page: PageRequest) -> Result<Option<Self>> {
        let scope = Scope::local(context);
        if scope.actor.edit_scope() == EditScope::None {
            return Ok(None);
        }
        let loaders = scope.loaders();
        let Some(ids) = loaders.revision_ids.load(translation_id).await? else { return Ok(None) };
        let page = revisions::page(&ids, page)?;
        scope.spend_on_list(context, page.rows.len())?;
        let mut versions = try_join_all(page.items().map(|&id| loaders.versions.load_existing(id))).await?.into_iter();
        Ok(Some(Self(page.filter_map(|_| versions.next().map(Revision)))))
    }
}
