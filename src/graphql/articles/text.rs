//! The text fields that articles, translations and revisions share, each paid for before it is read.

use std::borrow::Cow;

use async_graphql::{Context, SimpleObject};

use crate::{
    domain::{Result, markdown, search},
    features::content::Revision,
    graphql::{
        fields::PARSED_JSON_FACTOR,
        scalars::{Json, Nullable, int},
        scope::Scope,
    },
};

pub const HTML_FACTOR: usize = 2;

/// An entry for a table of contents.
#[derive(SimpleObject)]
pub struct Heading {
    /// 1 to 6.
    level: i32,
    /// As in `html`, for a link to `#id`.
    id: String,
    /// Plain and unescaped.
    text: String,
}

pub async fn headings(context: &Context<'_>, html: String) -> Result<Vec<Heading>> {
    let scope = Scope::local(context);
    let all = scope.app.compute_on(html.len(), move || markdown::headings(&html)).await?;
    scope.spend_on_list(context, all.len())?;
    Ok(all.into_iter().map(|one| Heading { level: one.level.into(), id: one.id, text: one.text }).collect())
}

pub async fn reading_minutes(context: &Context<'_>, body: &str) -> Result<i32> {
    let (app, body) = (&Scope::local(context).app, body.to_owned());
    app.compute_on(body.len(), move || search::reading_minutes(&markdown::to_text(&body))).await.map(int)
}

pub fn short<'a>(context: &Context<'_>, text: &'a str) -> Result<&'a str> {
    Scope::local(context).spend(text.len()).map(|()| text)
}

pub fn summary<'a>(context: &Context<'_>, revision: &'a Revision) -> Nullable<&'a str> {
    revision.summary.as_deref().map(|summary| short(context, summary))
}

pub async fn body<'a>(context: &Context<'_>, revision: &'a Revision) -> Result<Cow<'a, str>> {
    let scope = Scope::local(context);
    scope.spend(revision.body_size as usize)?;
    match &revision.body {
        Some(body) => Ok(body.into()),
        None => Ok(String::clone(&*scope.loaders().bodies.load_existing(revision.id).await?).into()),
    }
}

pub async fn html(context: &Context<'_>, revision: &Revision) -> Result<String> {
    let scope = Scope::local(context);
    scope.spend(revision.body_size as usize)?;
    let html = scope.loaders().html.load_existing(revision.id).await?;
    scope.spend(html.len()).map(|()| String::clone(&html))
}

pub async fn metadata(context: &Context<'_>, revision: &Revision) -> Nullable<Json> {
    if revision.metadata_size == 0 {
        return None;
    }
    let scope = Scope::local(context);
    let load = async {
        scope.spend(revision.metadata_size as usize * PARSED_JSON_FACTOR)?;
        Ok(Json(scope.loaders().metadata.load_existing(revision.id).await?.as_ref().clone()))
    };
    Some(load.await)
}
