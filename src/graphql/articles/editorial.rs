//! Staging, previews and restoring revisions.

use async_graphql::{Context, ID, Object};

use super::{
    Article,
    inputs::TranslationInput,
    translation::Translation,
    unsaved::{Preview, PreviewToken, StagedTranslation},
};
use crate::{
    domain::Result,
    features::articles::{self, preview, staging},
    graphql::{
        scalars::Nullable,
        scope::{Scope, shared},
    },
};

#[derive(Default)]
pub struct Queries;

#[Object(name = "EditorialQueries")]
impl Queries {
    /// The article that a preview token shows, staged text over live. It needs no account, and is never cached.
    async fn preview(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] token: String,
        locale: Option<String>,
    ) -> Nullable<Preview> {
        let scope = Scope::of(context);
        scope.keep_private();
        shared(context, || preview::show(&scope.app, &token, locale.as_deref()))
            .await
            .map(|found| found.map(Preview))
            .transpose()
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "EditorialMutations")]
impl Mutations {
    /// Keeps a pending text beside the live one. What is omitted comes from the earlier staged text, or else the live one.
    async fn stage_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        input: TranslationInput,
    ) -> Result<StagedTranslation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        staging::stage(app, *actor, &article_id, &locale, input.into(), staging::ExpectedStaged::Anything)
            .await
            .map(StagedTranslation)
    }

    /// Makes the staged text the live one. `CONFLICT` where that has changed since staging began, unless
    /// `expectedVersion` names its present version.
    async fn apply_staged_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        expected_version: Option<i32>,
    ) -> Result<Translation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::apply_staged(app, *actor, &article_id, &locale, expected_version).await.map(Translation)
    }

    /// Throws a staged text away.
    async fn discard_staged_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
    ) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        staging::discard(app, *actor, &article_id, &locale, staging::ExpectedStaged::Anything).await.map(Into::into)
    }

    /// Saves an earlier title, summary, body and metadata as a new version, under the usual slug rules.
    async fn restore_revision(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        version: i32,
    ) -> Result<Translation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::restore_revision(app, *actor, &article_id, &locale, version, None).await.map(Translation)
    }

    /// Makes a token that shows this article for 24 hours.
    async fn create_preview_token(&self, context: &Context<'_>, article_id: ID) -> Result<PreviewToken> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let (token, expires_at) = preview::create_token(app, *actor, &article_id).await?;
        Ok(PreviewToken { token, expires_at: expires_at.into() })
    }
}
