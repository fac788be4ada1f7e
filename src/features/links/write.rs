//! Changing links.

use entity::link;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
};

use super::{
    Link, MAX_CAMPAIGN_CHARS, MAX_LABEL_CHARS, Named,
    read::{self, Stored},
    words,
};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Patch, Problem, Quota, Result, Time, message,
        parse_all, parse_article_id, text,
    },
    features::{App, content, destinations},
    store::{Db, Lock, Write, quota},
};

const MAX_QUERY_CHARS: usize = 500;

#[derive(Default)]
pub struct LinkChanges {
    pub article_id: Option<String>,
    /// The query string, which only a link to an article may have.
    pub query: Patch<String>,
    pub destination: Option<String>,
    pub label: Patch<String>,
    pub campaign: Patch<String>,
    pub forward_utm: Option<bool>,
    pub expires_at: Patch<String>,
}

pub async fn update(app: &App, actor: Actor, named: Named<'_>, changes: LinkChanges) -> Result<Link> {
    let caller = actor.signed_in()?;
    // The link is found first, so that only those who may re-point it can have an outside service called.
    find(app, app.store.read(), actor, named).await?;
    actor.require(Action::MakeLinks)?;
    parse_all! {
        destination = destinations::check_if_given(app, changes.destination.as_deref()).await,
        article_id = parse_article(changes.article_id.as_deref(), changes.destination.is_some()),
        query = changes.query.map(|query| parse_query(&query.unwrap_or_default(), changes.destination.is_none())).field("query"),
        label = text::patch(changes.label, MAX_LABEL_CHARS).field("label"),
        campaign = text::patch(changes.campaign, MAX_CAMPAIGN_CHARS).field("campaign"),
        expires_at = changes.expires_at.map(|time| time.as_deref().map(Time::parse).transpose()).field("expiresAt"),
    }
    let (mut write, link) = open(app, actor, named).await?;
    let (destination, article_id, query) = match (destination, article_id) {
        (Some(destination), _) => (Some(destination.as_str().into()), None, None),
        (None, Some(id)) => {
            content::ensure_linkable(&write, id).await?;
            let is_same = [link.article_id, link.target_id].contains(&Some(id));
            (None, Some(id), query.unwrap_or(link.query.clone().filter(|_| is_same)))
        }
        (None, None) if link.article_id.is_none() && matches!(query, Some(Some(_))) => {
            return Err(Problem::invalid(message!("query-without-article")).at("query"));
        }
        (None, None) => (link.destination.clone(), link.article_id, query.unwrap_or(link.query.clone())),
    };
    let (label, campaign) = (label.unwrap_or(link.label.clone()), campaign.unwrap_or(link.campaign.clone()));
    let (forward_utm, expires_at) =
        (changes.forward_utm.unwrap_or(link.forward_utm), expires_at.unwrap_or(link.expires_at));
    let details = Details::new()
        .changed("destination", link.destination, &destination)
        .changed("articleId", link.article_id, article_id)
        .changed("query", link.query, &query);
    let is_repointed = !details.is_empty();
    let details = details
        .changed("label", link.label, &label)
        .changed("campaign", link.campaign, &campaign)
        .changed("forwardUtm", link.forward_utm, forward_utm)
        .changed("expiresAt", link.expires_at, expires_at);
    let mut row = link::ActiveModel {
        id: Unchanged(link.id),
        code: Unchanged(link.code),
        destination: Set(destination),
        article_id: Set(article_id),
        query: Set(query),
        label: Set(label),
        campaign_key: Set(campaign.as_deref().map(words::campaign_key)),
        campaign: Set(campaign),
        forward_utm: Set(forward_utm),
        expires_at: Set(expires_at),
        ..Default::default()
    };
    if is_repointed {
        // Editors skip the lock and the quota, since they must be able to mend a bad link at any time.
        if !write.actor().allows(Action::Moderate) {
            if link.locked {
                return Err(Error::Forbidden(message!("link-locked")));
            }
            quota::spend(&write, Quota::Links, app.config.links_per_hour).await?;
        }
        (row.pointed_by, row.pointed_at) = (Set(caller.id), Set(write.now));
    }
    if !details.is_empty() {
        words::fold(&mut row);
        row.update(write.db()).await?;
        write.emit(Event::link(EventType::LinkUpdated, link.id).with(details));
    }
    commit(app, write, link.id).await
}

pub(super) fn parse_article(id: Option<&str>, has_destination: bool) -> Result<Option<i64>> {
    match id {
        Some(_) if has_destination => Err(Problem::invalid(message!("destination-and-article")).at("articleId")),
        _ => id.map(parse_article_id).field("articleId"),
    }
}

pub(super) fn parse_query(query: &str, is_for_article: bool) -> Result<Option<String>, Problem> {
    if query.contains(|c: char| c.is_control() || c == '#') {
        return Err(Problem::invalid(message!("query-malformed")));
    }
    match text::optional(query.trim().trim_start_matches(['?', '&']), MAX_QUERY_CHARS)? {
        Some(_) if !is_for_article => Err(Problem::invalid(message!("query-without-article"))),
        query => Ok(query),
    }
}

async fn find(app: &App, db: &Db, actor: Actor, named: Named<'_>) -> Result<Stored> {
    read::find(app, db, actor, named).await?.ok_or(Error::NotFound("short link"))
}

pub(super) async fn open(app: &App, actor: Actor, named: Named<'_>) -> Result<(Write, Stored)> {
    let write = app.write_as(actor, Lock::State).await?;
    let link = find(app, write.db(), write.actor(), named).await?;
    write.actor().require(Action::MakeLinks)?;
    Ok((write, link))
}

/// Commits, and returns the link as this write leaves it.
pub(super) async fn commit(app: &App, write: Write, id: i64) -> Result<Link> {
    let link =
        read::by_ids(app, write.db(), write.actor(), vec![id]).await?.pop().ok_or(Error::NotFound("short link"))?;
    write.commit().await?;
    Ok(link)
}
