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
    features::articles::{
        self,
        approval::{self, Reviewed},
        preview, staging,
    },
    graphql::{
        scalars::{DateTime, Nullable},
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
        let found = shared(context, || preview::show(&scope.app, &token, locale.as_deref())).await.transpose()?;
        Some(found.map(Preview))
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
        #[graphql(desc = "Gives `CONFLICT` unless the staged text is at this version. 0: there is none.")]
        expected_staged: Option<i32>,
    ) -> Result<StagedTranslation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        staging::stage(app, *actor, &article_id, &locale, input.into(), expected_staged).await.map(StagedTranslation)
    }

    /// Makes the staged text the live one. `CONFLICT` where that has changed since staging began, unless
    /// `expectedVersion` names its present version.
    async fn apply_staged_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        expected_version: Option<i32>,
        #[graphql(desc = "Gives `CONFLICT` unless the staged text is at this version. 0: there is none.")]
        expected_staged: Option<i32>,
    ) -> Result<Translation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let expected = Reviewed { staged: expected_staged, version: expected_version };
        articles::apply_staged(app, *actor, &article_id, &locale, expected).await.map(Translation)
    }

    /// Applies the staged text at `at`; `null` cancels that, and so does a new text from anyone but the approver.
    /// Its task is returned as soon as the live text changes, or at `at` if the slug is taken.
    async fn schedule_staged_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        at: Option<DateTime>,
        #[graphql(desc = "Gives `CONFLICT` unless the staged text is at this version. 0: there is none.")]
        expected_staged: Option<i32>,
    ) -> Result<StagedTranslation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let (at, expected) = (at.as_ref().map(|at| at.0.as_str()), Reviewed { staged: expected_staged, version: None });
        approval::schedule(app, *actor, &article_id, &locale, at, expected).await.map(StagedTranslation)
    }

    /// Takes a translation other than the default away from readers, and keeps it staged unless another text is.
    async fn withdraw_translation(&self, context: &Context<'_>, article_id: ID, locale: String) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::withdraw_translation(app, *actor, &article_id, &locale).await.map(Into::into)
    }

    /// Sets a staged text aside, for 30 days, and ends its submission. An approved one takes the right to publish.
    async fn discard_staged_translation(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
    ) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        staging::discard(app, *actor, &article_id, &locale, None).await.map(Into::into)
    }

    /// Saves an earlier title, summary, body, metadata and values as a new version, under the usual slug rules.
    /// A translation that was deleted gets its slug back.
    async fn restore_revision(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: String,
        version: i32,
    ) -> Result<Translation> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        articles::restore_revision(app, *actor, &article_id, &locale, version, Default::default())
            .await
            .map(Translation)
    }

    /// Makes a token that shows this article for 24 hours.
    async fn create_preview_token(&self, context: &Context<'_>, article_id: ID) -> Result<PreviewToken> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let (token, expires_at, locale) = preview::create_token(app, *actor, &article_id).await?;
        Ok(PreviewToken { url: app.addresses.preview(&token, &locale), token, expires_at: expires_at.into() })
    }
}
