//! The tree: the articles above and below one, the home page, and moves.

use async_graphql::{Context, ID, MaybeUndefined, Object};
use futures_util::future::try_join_all;

use super::Article;
use crate::{
    domain::{Kind, PageRequest, Preference, Result, Subject},
    features::{
        articles::{self, Move},
        content,
    },
    graphql::{
        scalars::{Nullable, int, patch},
        scope::{Scope, look_up},
    },
};

/// Serves those of `ids` that the caller can see, in the language that `of` was asked in.
pub async fn above(context: &Context<'_>, of: &content::Article, ids: Vec<i64>) -> Result<Vec<Article>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let scope = Scope::local(context);
    scope.rest_on(ids.iter().copied().map(Subject::Article).collect());
    let (loaders, wanted) = (scope.loaders(), of.asked_in());
    let found = try_join_all(ids.into_iter().map(|id| loaders.referenced.load_existing((id, wanted.clone())))).await?;
    Ok(found.iter().filter_map(|one| one.article.clone()).map(Article::from).collect())
}

pub async fn children(context: &Context<'_>, of: &content::Article, first: i32, strict: bool) -> Result<Vec<Article>> {
    let (scope, size) = (Scope::public(context), PageRequest::forward(Some(first), None).parse("")?.size);
    let wanted = match of.asked_in() {
        none if strict && none.first().is_none() => Preference::of(of.text.locale.clone()),
        asked => asked,
    };
    let all = scope.loaders().children.load((of.head.id, (wanted.strict(strict), size))).await?.unwrap_or_default();
    scope.spend_on_list(context, all.len()).map(|()| all.iter().cloned().map(Article::from).collect())
}

pub async fn position(context: &Context<'_>, of: &content::Head) -> Result<i32> {
    if of.kind == Kind::Data {
        return Ok(1);
    }
    Ok(int(*Scope::public(context).loaders().positions.load_existing((of.lineage.clone(), of.rank)).await?))
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "TreeQueries")]
impl Queries {
    /// The home page, in the language that best fits `locale`; `null` where there is none.
    async fn home(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "A language tag, or a whole Accept-Language value.")] locale: Option<String>,
    ) -> Nullable<Article> {
        let Scope { app, actor, .. } = Scope::local(context);
        look_up(context, || content::home(app, *actor, locale.as_deref()), content::Article::subjects).await
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "TreeMutations")]
impl Mutations {
    /// Moves an article with all its descendants. Their slugs follow, and every earlier address redirects.
    async fn move_article(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(desc = "`null` is the top. If omitted, the parent stays.")] parent_id: MaybeUndefined<ID>,
        #[graphql(desc = "Counted from 1. If omitted: last, or unchanged where the parent stays.")] position: Option<
            i32,
        >,
    ) -> Result<Article> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let to = Move { parent_id: patch(parent_id, |id| id.0), spot: articles::parse_position(position)? };
        articles::move_article(app, *actor, &id, to).await.map(Into::into)
    }

    /// Makes a top-level page the home page, or with `null` leaves the site without one. For editors.
    async fn set_home(&self, context: &Context<'_>, article_id: Option<ID>) -> Result<Option<Article>> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        Ok(articles::set_home(app, *actor, article_id.as_ref().map(|id| id.as_str())).await?.map(Into::into))
    }
}
