//! The model, and the articles of its `@single` types.

use async_graphql::{Context, Object, SimpleObject};

use super::{
    articles::Article,
    fields::Markdown,
    limits::{cost, list_size},
    scalars::Nullable,
    scope::{Scope, look_up},
};
use crate::{
    domain::Result,
    features::{articles, content, remodelling},
};

/// One thing that a new model changes.
#[derive(SimpleObject)]
struct ModelChange {
    /// A sentence, in English.
    description: String,
    /// Whether it fails a query that worked.
    breaking: bool,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "ModelQueries")]
impl Queries {
    /// The content types, as they were written; empty where there are none.
    async fn model<'a>(&self, context: &Context<'a>) -> Result<&'a str> {
        let scope = Scope::public(context);
        scope.spend(scope.model.sdl.len()).map(|()| scope.model.sdl.as_str())
    }

    /// The article of a `@single` type, such as a menu, in the language that best fits `locale`.
    async fn single(
        &self,
        context: &Context<'_>,
        #[graphql(name = "type")] type_name: String,
        #[graphql(desc = "A language tag, or a whole Accept-Language value.")] locale: Option<String>,
    ) -> Nullable<Article> {
        let Scope { app, actor, .. } = Scope::local(context);
        look_up(context, || content::single(app, *actor, &type_name, locale.as_deref()), content::Article::subjects)
            .await
    }

    /// Any Markdown as a value would be served, for the preview of an editor of your own. For authors and up.
    #[graphql(directive = cost::apply(5000))]
    async fn markdown(&self, context: &Context<'_>, text: String) -> Nullable<Markdown> {
        let Scope { app, actor, .. } = Scope::of(context);
        Some(articles::ensure_may_render(app, *actor, &text).map(|()| Markdown(text.into())))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "ModelMutations")]
impl Mutations {
    /// Replaces the content types, and says what that changes. No value is lost. For admins.
    #[graphql(directive = list_size::apply(20))]
    async fn set_model(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The whole model, in GraphQL's schema language.")] sdl: String,
        #[graphql(default, desc = "Only says what would change.")] dry_run: bool,
        #[graphql(default, desc = "Also makes changes that fail a query that worked.")] allow_breaking: bool,
    ) -> Result<Vec<ModelChange>> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let changes = remodelling::set(
            app,
            *actor,
            &sdl,
            remodelling::Options { dry_run, allow_breaking, expected_version: None },
        )
        .await?;
        Ok(changes
            .into_iter()
            .map(|own| ModelChange { description: own.message.to_string(), breaking: own.is_breaking })
            .collect())
    }
}
