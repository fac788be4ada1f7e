//! Tags, their addresses and their labels.

use std::sync::Arc;

use async_graphql::{Context, Object};

use crate::{
    domain::{Preference, Result},
    features::articles::tags::{self, ArticleTag},
    graphql::{
        limits::{cost, list_size},
        scalars::{Nullable, int},
        scope::{Scope, shared},
    },
};

pub struct Tag(pub ArticleTag);

struct TagCount(tags::TagCount);

async fn label(context: &Context<'_>, tag: &ArticleTag, locale: Option<String>) -> Result<String> {
    let wanted = shared(context, || async { Preference::asked(locale.as_deref(), false).map(Arc::new) }).await?;
    let labels = Scope::local(context).loaders().labels.load(tag.known_id).await?.unwrap_or_default();
    Ok(wanted.fallback(&labels, |label| &label.locale).map_or(&tag.name, |label| &label.label).clone())
}

/// A word that an article is filed under.
#[Object]
impl Tag {
    /// As stored and unescaped. Tags are compared without case.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Unique, and never changed. Not percent-encoded.
    async fn slug(&self) -> &str {
        &self.0.slug
    }

    /// Its name in the language that best fits `locale`, or else `name`. As stored and unescaped.
    async fn label(&self, context: &Context<'_>, locale: Option<String>) -> Result<String> {
        label(context, &self.0, locale).await
    }
}

/// A tag that published articles have.
#[Object]
impl TagCount {
    /// As stored and unescaped.
    async fn name(&self) -> &str {
        &self.0.tag.name
    }

    /// How many published articles have it.
    async fn count(&self) -> i32 {
        int(self.0.count)
    }

    /// Unique, and never changed. Not percent-encoded.
    async fn slug(&self) -> &str {
        &self.0.tag.slug
    }

    /// Its name in the language that best fits `locale`, or else `name`. As stored and unescaped.
    async fn label(&self, context: &Context<'_>, locale: Option<String>) -> Result<String> {
        label(context, &self.0.tag, locale).await
    }
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "TagQueries")]
impl Queries {
    /// The tags of published articles, the most used first. With `locale`, of those that have exactly that translation.
    #[graphql(directive = cost::apply(2000), directive = list_size::apply(5))]
    async fn tags(&self, context: &Context<'_>, locale: Option<String>) -> Result<Vec<TagCount>> {
        let scope = Scope::public(context);
        let counts =
            shared(context, || async { tags::tag_counts(&scope.app, locale.as_deref()).await.map(Arc::new) }).await?;
        scope.spend_on_list(context, counts.len())?;
        Ok(counts.iter().cloned().map(TagCount).collect())
    }

    /// A tag that a published article has. The slug of one that was merged gives its heir, whose own `slug` differs.
    #[graphql(directive = cost::apply(200))]
    async fn tag(&self, context: &Context<'_>, slug: String) -> Nullable<Tag> {
        let found = shared(context, || tags::by_slug(&Scope::public(context).app, &slug)).await.transpose()?;
        Some(found.map(Tag))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "TagMutations")]
impl Mutations {
    /// Names a tag in one language, in at most 50 characters. Without `label`, it removes that name. For editors.
    async fn label_tag(
        &self,
        context: &Context<'_>,
        name: String,
        locale: String,
        label: Option<String>,
    ) -> Result<Tag> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        tags::label(app, *actor, &name, &locale, label.as_deref()).await.map(Tag)
    }

    /// Renames a tag on every article, and keeps its slug. Renaming to an existing tag merges them. For editors.
    async fn rename_tag(&self, context: &Context<'_>, name: String, to: String) -> Result<Tag> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        tags::rename(app, *actor, &name, &to).await.map(Tag)
    }
}
