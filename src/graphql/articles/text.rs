//! The text fields that articles, translations and revisions share, each paid for before it is read.

use std::borrow::Cow;

use async_graphql::Context;

use crate::{
    domain::Result,
    features::articles::{Revision, Translation},
    graphql::{
        scalars::{Json, Nullable},
        scope::Scope,
    },
};

/// Parsed JSON takes many times the room of its text.
pub const PARSED_JSON_FACTOR: usize = 8;
pub const HTML_FACTOR: usize = 2;

pub fn short<'a>(context: &Context<'_>, text: &'a str) -> Result<&'a str> {
    Scope::of(context).spend(text.len()).map(|()| text)
}

pub fn summary<'a>(context: &Context<'_>, revision: &'a Revision) -> Nullable<&'a str> {
    revision.summary.as_deref().map(|summary| short(context, summary))
}

pub async fn body<'a>(context: &Context<'_>, revision: &'a Revision) -> Result<Cow<'a, str>> {
    let scope = Scope::of(context);
    scope.spend(revision.body_size as usize)?;
    match &revision.body {
        Some(body) => Ok(body.into()),
        None => Ok(String::clone(&*scope.loaders().bodies.load_existing(revision.id).await?).into()),
    }
}

pub async fn html(context: &Context<'_>, revision: &Revision) -> Result<String> {
    let scope = Scope::of(context);
    scope.spend(revision.body_size as usize)?;
    let html = scope.loaders().html.load_existing(revision.id).await?;
    scope.spend(html.len()).map(|()| String::clone(&html))
}

pub async fn metadata(context: &Context<'_>, revision: &Revision) -> Nullable<Json> {
    if revision.metadata_size == 0 {
        return None;
    }
    let scope = Scope::of(context);
    let load = async {
        scope.spend(revision.metadata_size as usize * PARSED_JSON_FACTOR)?;
        Ok(Json(scope.loaders().metadata.load_existing(revision.id).await?.as_ref().clone()))
    };
    Some(load.await)
}

pub fn url(context: &Context<'_>, translation: &Translation) -> String {
    translation.url(&Scope::of(context).app)
}
