//! Campaigns: the links that share a name, as far as the caller can see them.

use entity::link;
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use super::{
    Link, MAX_CAMPAIGN_CHARS, NewLink, clicks, create, create_all, days,
    sources::{self, ClickCount},
    words,
};
use crate::{
    domain::{Action, Actor, ClickDimension, Destination, Field, Problem, Result, Time, text, utm},
    features::{App, conditions},
    store::constant,
};

const MOST_LISTED: u64 = 100;

#[derive(Clone)]
pub struct Campaign {
    /// The name as the campaign's first link spells it.
    pub name: String,
    links: Select<link::Entity>,
}

pub async fn find(app: &App, actor: Actor, name: &str) -> Result<Option<Campaign>> {
    actor.signed_in()?;
    let links = visible(actor).filter(is_named(name));
    let first = links.clone().order_by_asc(link::Column::CreatedAt).order_by_asc(link::Column::Id);
    Ok(app.store.read().value(first, link::Column::Campaign).await?.map(|name| Campaign { name, links }))
}

/// The names of the campaigns that were begun most recently.
pub async fn newest(app: &App, actor: Actor) -> Result<Vec<String>> {
    let named = visible(actor).filter(link::Column::CampaignKey.is_not_null());
    let firsts = named.select_only().expr(link::Column::Id.min()).group_by(link::Column::CampaignKey);
    let select = link::Entity::find().filter(link::Column::Id.in_subquery(firsts.into_query()));
    app.store.read().column(select.order_by_desc(link::Column::Id).limit(MOST_LISTED), link::Column::Campaign).await
}

/// Creates one link like `model` for each channel, with that channel's `utm_` parameters.
pub async fn create_for_channels(app: &App, actor: Actor, model: NewLink, channels: &[&str]) -> Result<Vec<Link>> {
    actor.require(Action::MakeLinks)?;
    let name = text::required(model.campaign.as_deref().unwrap_or_default(), MAX_CAMPAIGN_CHARS).field("campaign")?;
    let url = model.destination.as_deref().map(Destination::parse_any_host).field("destination")?;
    if channels.is_empty() {
        return Err(Problem::required().at("channels"));
    }
    let link = |channel: &&str| {
        let query = utm::of_channel(&name, channel);
        let destination = url.clone().map(|url| utm::replace(url, &query));
        NewLink {
            label: Some((*channel).into()),
            query: destination.is_none().then_some(query),
            destination,
            ..model.clone()
        }
    };
    // The first link is checked alone, so that a fault that all share is reported once, without a link's number.
    create::check(app, link(&channels[0])).await?;
    create_all(app, actor, channels.iter().map(link).collect()).await
}

impl Campaign {
    /// Treats one link as a campaign, for its click counts. The caller must have been allowed to read the link.
    pub fn of_one(link: &Link) -> Self {
        Self { name: link.stored.code.clone(), links: link::Entity::find_by_id(link.stored.id) }
    }

    pub async fn clicks(&self, app: &App) -> Result<i64> {
        Ok(app.store.read().value(self.links.clone(), days::sum(clicks::total())).await?.unwrap_or(0))
    }

    pub async fn daily(&self, app: &App, days: i32) -> Result<Vec<(Time, i64)>> {
        clicks::daily(app, &clicks::recent_of_all(app, self.link_ids()).await?, days)
    }

    pub async fn clicks_by(&self, app: &App, dimension: ClickDimension, days: i32) -> Result<Vec<ClickCount>> {
        sources::of_all(app, |link_id| link_id.in_subquery(self.link_ids()), dimension, days).await
    }

    fn link_ids(&self) -> SelectStatement {
        self.links.clone().select_only().column(link::Column::Id).into_query()
    }
}

pub(super) fn is_named(name: &str) -> Expr {
    text::required(name, MAX_CAMPAIGN_CHARS)
        .map_or(constant(false), |name| link::Column::CampaignKey.eq(words::campaign_key(&name)))
}

fn visible(actor: Actor) -> Select<link::Entity> {
    link::Entity::find().filter(conditions::within_edit_scope(actor, link::Column::CreatedBy))
}
