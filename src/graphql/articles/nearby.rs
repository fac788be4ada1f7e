//! The posts beside an article: before it, after it, and on the same subjects.

use async_graphql::Context;
use futures_util::future::try_join_all;

use super::Article;
use crate::{
    domain::{Kind, Preference, Problem, Result, message},
    features::{
        articles::{MAX_RELATED, Neighbours},
        content,
    },
    graphql::scope::Scope,
};

pub async fn neighbour(
    context: &Context<'_>,
    of: &content::Article,
    strict: bool,
    side: fn(&Neighbours) -> Option<i64>,
) -> Result<Option<Article>> {
    if of.head.kind != Kind::Post {
        return Ok(None);
    }
    let found = Scope::public(context).loaders().neighbours.load((of.text.id, strict)).await?;
    Ok(serve(context, of, strict, found.as_deref().and_then(side).as_slice()).await?.pop())
}

pub async fn related(context: &Context<'_>, of: &content::Article, strict: bool, first: i32) -> Result<Vec<Article>> {
    let size = usize::try_from(first).ok().filter(|&size| size <= MAX_RELATED);
    let size = size.ok_or_else(|| Problem::invalid(message!("page-size", max = MAX_RELATED)).at("first"))?;
    let ids = Scope::public(context).loaders().related.load((of.text.id, strict)).await?.unwrap_or_default();
    serve(context, of, strict, &ids[..size.min(ids.len())]).await
}

async fn serve(context: &Context<'_>, beside: &content::Article, strict: bool, ids: &[i64]) -> Result<Vec<Article>> {
    let wanted = if strict { Preference::of(beside.text.locale.clone()) } else { beside.asked_in() };
    let loaders = Scope::public(context).loaders();
    let found = try_join_all(ids.iter().map(|&id| loaders.published.load(id))).await?;
    Ok(found.iter().flatten().filter_map(|article| article.in_best_of(&wanted)).map(Into::into).collect())
}
