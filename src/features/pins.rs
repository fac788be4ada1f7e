//! Each account's ordered pins.
//!
//! A pin keeps its slot while its article is hidden. Positions are given when the list is read.

use std::collections::{HashMap, HashSet};

use entity::{article, pin};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select, sea_query::ExprTrait,
};

use super::{
    App, conditions,
    content::{self, Article},
};
use crate::{
    domain::{Action, Actor, Error, Field, Preference, Problem, Result, Time, message, parse_all, parse_article_id},
    store::{Db, Lock, Write},
};

pub const MAX_PINS: usize = 10;

#[derive(Clone, Debug)]
pub struct PinList {
    pub account_id: i64,
    pub wanted: Preference,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Debug)]
pub struct Pin {
    /// The place in the list, counted from 1.
    pub position: usize,
    pub article: Article,
    pub created_at: Time,
}

pub struct Pinned {
    pub pin: Pin,
    pub created: bool,
    pub list: PinList,
}

#[derive(Clone, Copy, FromQueryResult)]
struct Slot {
    article_id: i64,
    created_at: Time,
    visible: bool,
}

pub async fn list(app: &App, actor: Actor, locale: Option<&str>) -> Result<PinList> {
    actor.require(Action::KeepPins)?;
    let wanted = Preference::asked(locale, false)?;
    present(app, actor, slots(app.store.read(), actor).await?, wanted).await
}

pub async fn pin(app: &App, actor: Actor, article_id: &str, locale: Option<&str>) -> Result<Pinned> {
    actor.require(Action::KeepPins)?;
    parse_all! { id = parse_article_id(article_id).field("articleId"), wanted = Preference::asked(locale, false) }
    let (write, mut slots) = open(app, actor).await?;
    content::ensure_visible(&write, id).await?;
    let created = slots.iter().all(|slot| slot.article_id != id);
    if created {
        if slots.len() == MAX_PINS {
            let message = message!("too-many-pins", max = MAX_PINS);
            let hidden = slots.iter().rposition(|slot| !slot.visible);
            slots.remove(hidden.ok_or_else(|| Problem::limit(MAX_PINS, message).at("articleId"))?);
        }
        slots.push(Slot { article_id: id, created_at: write.now, visible: true });
    }
    let list = commit(app, write, slots, wanted).await?;
    let pin = list.pins.iter().find(|pin| pin.article.head.id == id).cloned().ok_or(Error::NotFound("article"))?;
    Ok(Pinned { pin, created, list })
}

pub async fn unpin(app: &App, actor: Actor, article_id: &str, locale: Option<&str>) -> Result<PinList> {
    actor.require(Action::KeepPins)?;
    parse_all! { id = parse_article_id(article_id).field("articleId"), wanted = Preference::asked(locale, false) }
    let (write, mut slots) = open(app, actor).await?;
    let at = slots.iter().position(|slot| slot.article_id == id && slot.visible);
    slots.remove(at.ok_or(Error::NotFound("pin"))?);
    commit(app, write, slots, wanted).await
}

pub async fn reorder(app: &App, actor: Actor, article_ids: &[&str], locale: Option<&str>) -> Result<PinList> {
    actor.require(Action::KeepPins)?;
    parse_all! {
        ids = article_ids.iter().map(|id| parse_article_id(id)).collect::<Result<Vec<_>, _>>().field("articleIds"),
        wanted = Preference::asked(locale, false),
    }
    let (write, mut slots) = open(app, actor).await?;
    let mut listed: HashMap<_, _> =
        slots.iter().filter(|slot| slot.visible).map(|&slot| (slot.article_id, slot)).collect();
    let ordered: Option<Vec<_>> = ids.iter().map(|id| listed.remove(id)).collect();
    let ordered = ordered
        .filter(|_| listed.is_empty())
        .ok_or_else(|| Problem::invalid(message!("pins-differ")).at("articleIds"))?;
    for (slot, moved) in slots.iter_mut().filter(|slot| slot.visible).zip(ordered) {
        *slot = moved;
    }
    commit(app, write, slots, wanted).await
}

/// Those of `article_ids` that the caller has pinned.
pub async fn among(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashSet<i64>> {
    let pinned =
        of(actor)?.filter(article::Column::Id.is_in(article_ids.iter().copied())).filter(conditions::visible(actor));
    Ok(app.store.read().column(pinned, article::Column::Id).await?.into_iter().collect())
}

/// Each pin joined to its article, or to the heir of one that was merged.
fn of(actor: Actor) -> Result<Select<pin::Entity>> {
    let pinned = article::Entity::find().filter(article::Column::Id.into_expr().eq(pin::Column::ArticleId.into_expr()));
    let target = pinned.select_only().expr(conditions::self_or_heir()).into_query();
    let mut select = pin::Entity::find().filter(pin::Column::AccountId.eq(actor.signed_in()?.id));
    QuerySelect::query(&mut select).inner_join(article::Entity, article::Column::Id.into_expr().eq(target));
    Ok(select)
}

async fn open(app: &App, actor: Actor) -> Result<(Write, Vec<Slot>)> {
    let write = app.write_as(actor, Lock::Account(actor.signed_in()?.id)).await?;
    let slots = slots(write.db(), write.actor()).await?;
    Ok((write, slots))
}

async fn slots(db: &Db, actor: Actor) -> Result<Vec<Slot>> {
    let select = of(actor)?.select_only().column_as(article::Column::Id, "article_id").column(pin::Column::CreatedAt);
    let select = select.expr_as(conditions::visible(actor), "visible").order_by_asc(pin::Column::Slot);
    let (mut slots, mut seen) = (select.into_model::<Slot>().all(db).await?, HashSet::new());
    slots.retain(|slot| seen.insert(slot.article_id));
    Ok(slots)
}

/// Writes the whole list anew, which is simpler than shifting ten rows past a primary key.
async fn commit(app: &App, write: Write, slots: Vec<Slot>, wanted: Preference) -> Result<PinList> {
    let actor = write.actor();
    let account_id = actor.signed_in()?.id;
    pin::Entity::delete_many().filter(pin::Column::AccountId.eq(account_id)).exec(write.db()).await?;
    let rows = slots.iter().zip(1..).map(|(slot, number)| pin::ActiveModel {
        account_id: Set(account_id),
        slot: Set(number),
        article_id: Set(slot.article_id),
        created_at: Set(slot.created_at),
    });
    pin::Entity::insert_many(rows).exec_without_returning(write.db()).await?;
    write.commit().await?;
    present(app, actor, slots, wanted).await
}

async fn present(app: &App, actor: Actor, slots: Vec<Slot>, wanted: Preference) -> Result<PinList> {
    let ids: Vec<_> = slots.iter().map(|slot| slot.article_id).collect();
    let mut articles = content::by_ids(app, actor, &ids, &wanted).await?;
    let pins = slots
        .iter()
        .filter_map(|slot| Some((articles.remove(&slot.article_id)?, slot.created_at)))
        .zip(1..)
        .map(|((article, created_at), position)| Pin { position, article, created_at });
    Ok(PinList { account_id: actor.signed_in()?.id, wanted, pins: pins.collect() })
}
