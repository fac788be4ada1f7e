//! Writing articles.

use async_graphql::{Context, ID, Object};

use super::{
    Article,
    inputs::{CreateArticleInput, TranslationInput, UpdateArticleInput},
    translation::Translation,
};
use crate::{
    domain::Result,
    features::articles,
    graphql::{
        scalars::{self, DateTime},
        scope::Scope,
    },
};

#[derive(Default)]
pub struct Mutations;

#[Object(name = "ArticleMutations")]
impl Mutations {
    /// Creates a draft. For authors and up, within the hourly limit.
    async fn create_article(&self, context: &Context<'_>, input: CreateArticleInput) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::create(app, *actor, input.into()).await.map(Into::into)
    }

    /// Edits the translation that `id` names: `17` is the default one, and `17:ja` the Japanese one, which must exist.
    /// It also changes the article's tags, author and default locale. A slug that is replaced goes on redirecting.
    async fn update_article(&self, context: &Context<'_>, id: ID, input: UpdateArticleInput) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::update(app, *actor, &id, input.into()).await.map(Into::into)
    }

    /// Creates or updates one translation. Sending the same text again changes nothing.
    async fn upsert_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        #[graphql(desc = "A BCP 47 tag in canonical spelling, such as `pt-BR`.")] locale: String,
        input: TranslationInput,
    ) -> Result<Translation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::upsert_translation(app, *actor, &article_id, &locale, input.into()).await.map(Translation)
    }

    /// Removes a translation other than the default one. Its slug goes on redirecting.
    async fn delete_translation(&self, context: &Context<'_>, article_id: ID, locale: String) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::delete_translation(app, *actor, &article_id, &locale).await.map(Into::into)
    }

    /// Publishes now, keeping the date of an earlier publication. A past `at` backdates; a future one schedules.
    async fn publish_article(&self, context: &Context<'_>, id: ID, at: Option<DateTime>) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::publish(app, *actor, &id, at.as_ref().map(|at| at.0.as_str())).await.map(Into::into)
    }

    /// Makes an article a draft again. A scheduled one loses its date.
    async fn unpublish_article(&self, context: &Context<'_>, id: ID) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::unpublish(app, *actor, &id).await.map(Into::into)
    }

    /// Unpublishes an article at a time, or now where that is past. Without `at`, it cancels the expiry.
    async fn expire_article(&self, context: &Context<'_>, id: ID, at: Option<DateTime>) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::expire(app, *actor, &id, at.as_ref().map(|at| at.0.as_str())).await.map(Into::into)
    }

    /// Deletes an article and returns its id. Its public slugs answer `GONE`, or lead to `redirectTo`. One that
    /// has children is `CONFLICT`.
    async fn delete_article(&self, context: &Context<'_>, id: ID, redirect_to: Option<ID>) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::delete(app, *actor, &id, redirect_to.as_ref().map(|id| id.as_str())).await.map(scalars::id)
    }

    /// Brings a deleted article back as a draft, with each slug that is still its own or free.
    async fn restore_article(&self, context: &Context<'_>, id: ID) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::restore(app, *actor, &id).await.map(Into::into)
    }

    /// Makes an address from an earlier site redirect to this article. It also lifts a tombstone, and moves
    /// another article's old slug. For editors.
    async fn add_old_slug(
        &self,
        context: &Context<'_>,
        article_id: ID,
        #[graphql(
            desc = "Up to 12 segments and 400 characters, without `?` and `#`; lower-cased, not transliterated."
        )]
        slug: String,
        #[graphql(desc = "The locale that had it; the default one if omitted.")] locale: Option<String>,
    ) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::add_old_slug(app, *actor, &article_id, &slug, locale.as_deref()).await.map(Into::into)
    }

    /// Files a translation under the language that it is really in. Its address redirects to the new one.
    async fn correct_locale(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        to: String,
    ) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::correct_locale(app, *actor, &article_id, &locale, &to).await.map(Into::into)
    }

    /// Makes an old slug answer `GONE`. No other article can take it.
    async fn tombstone_slug(&self, context: &Context<'_>, slug: String) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::tombstone_slug(app, *actor, &slug).await.map(Into::into)
    }
}
