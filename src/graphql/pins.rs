//! Pins.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::{
    articles::Article,
    limits::list_size,
    scalars::{DateTime, Nullable, id, int},
    scope::{Scope, shared},
};
use crate::{domain::Result, features::pins};

/// An article in the caller's list.
#[derive(SimpleObject)]
struct Pin {
    /// From 1, without gaps.
    position: i32,
    /// The article's id, the same in every language.
    article_id: ID,
    /// The article, in the language that best fits the list's `locale`.
    article: Article,
    /// When it was pinned.
    created_at: DateTime,
}

/// The caller's pins. One whose article is hidden is neither listed nor counted.
#[derive(SimpleObject)]
struct PinList {
    /// Differs by account and `locale`, so that client caches follow a reorder.
    id: ID,
    /// In their order.
    #[graphql(directive = list_size::apply(10))]
    pins: Vec<Pin>,
    /// How many there are.
    count: i32,
    /// How many there may be.
    max: i32,
}

/// What `pinArticle` did.
#[derive(SimpleObject)]
struct PinArticleResult {
    /// The article's pin.
    pin: Pin,
    /// False where it was pinned already.
    created: bool,
    /// The whole list.
    list: PinList,
}

impl From<pins::Pin> for Pin {
    fn from(pin: pins::Pin) -> Self {
        Self {
            position: int(pin.position),
            article_id: id(pin.article.head.id),
            article: pin.article.into(),
            created_at: pin.created_at.into(),
        }
    }
}

impl From<pins::PinList> for PinList {
    fn from(list: pins::PinList) -> Self {
        let id = list.wanted.wanted().iter().fold(list.account_id.to_string(), |id, locale| format!("{id}:{locale}"));
        Self {
            id: ID(id),
            count: int(list.pins.len()),
            max: int(pins::MAX_PINS),
            pins: list.pins.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "PinQueries")]
impl Queries {
    /// The caller's pins, with their articles in the language that best fits `locale`. Needs a token.
    async fn pins(&self, context: &Context<'_>, locale: Option<String>) -> Nullable<PinList> {
        let Scope { app, actor, .. } = Scope::of(context);
        Some(shared(context, || pins::list(app, *actor, locale.as_deref())).await.map(Into::into))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "PinMutations")]
impl Mutations {
    /// Adds an article to the end of the caller's pins, of which there may be 10. Pinning again changes nothing.
    async fn pin_article(
        &self,
        context: &Context<'_>,
        article_id: ID,
        locale: Option<String>,
    ) -> Result<PinArticleResult> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let pins::Pinned { pin, created, list } = pins::pin(app, *actor, &article_id, locale.as_deref()).await?;
        Ok(PinArticleResult { pin: pin.into(), created, list: list.into() })
    }

    /// Removes a pin, and closes the gap.
    async fn unpin_article(&self, context: &Context<'_>, article_id: ID, locale: Option<String>) -> Result<PinList> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        pins::unpin(app, *actor, &article_id, locale.as_deref()).await.map(Into::into)
    }

    /// Puts the pins in a new order. `articleIds` must be exactly the pinned articles, each once.
    async fn reorder_pins(
        &self,
        context: &Context<'_>,
        article_ids: Vec<ID>,
        locale: Option<String>,
    ) -> Result<PinList> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let ids: Vec<_> = article_ids.iter().map(|id| id.as_str()).collect();
        pins::reorder(app, *actor, &ids, locale.as_deref()).await.map(Into::into)
    }
}
