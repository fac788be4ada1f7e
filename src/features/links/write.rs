//! Making links, and pointing them elsewhere.

use entity::link;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, EntityTrait, QueryFilter, SelectExt,
};

use super::{
    Link, destination,
    read::{self, Stored},
};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Patch, Problem, Quota, Result, ShortCode, Time,
        message, parse_all, parse_article_id, search, text,
    },
    features::{App, articles},
    store::{Db, Lock, Write, quota},
};

pub const MAX_LABEL_CHARS: usize = 200;
const MAX_QUERY_CHARS: usize = 500;
const MAX_DRAWS: usize = 5;

/// It has a `destination` or an `article_id`.
#[derive(Default)]
pub struct NewLink {
    pub article_id: Option<String>,
    /// Joined to the article's address.
    pub query: Option<String>,
    pub destination: Option<String>,
    pub code: Option<String>,
    pub label: Option<String>,
    pub expires_at: Option<String>,
}

#[derive(Default)]
pub struct LinkChanges {
    pub article_id: Option<String>,
    /// Only beside `article_id`.
    pub query: Patch<String>,
    pub destination: Option<String>,
    pub label: Patch<String>,
    pub expires_at: Patch<String>,
}

pub async fn create(app: &App, actor: Actor, new: NewLink) -> Result<Link> {
    let action = if new.code.is_some() { Action::ChooseCode } else { Action::MakeLinks };
    let caller = actor.require(action)?;
    let article_id = match (&new.destination, &new.article_id) {
        (None, None) => Err(Problem::required().at("destination")),
        (destination, id) => parse_article(id.as_deref(), destination.is_some()),
    };
    parse_all! {
        destination = destination::check_if_given(app, new.destination.as_deref()).await,
        article_id = article_id,
        query = parse_query(&new.query.unwrap_or_default(), new.article_id.is_some()).field("query"),
        custom = new.code.as_deref().map(ShortCode::parse_custom).field("code"),
        label = text::optional(&new.label.unwrap_or_default(), MAX_LABEL_CHARS).field("label"),
        expires_at = new.expires_at.as_deref().map(Time::parse).field("expiresAt"),
    }
    let mut write = app.write_for(actor, action).await?;
    quota::spend(&write, Quota::Links, app.config.links_per_hour).await?;
    if let Some(id) = article_id {
        articles::ensure_visible(&write, id).await?;
    }
    let code = match &custom {
        Some(code) => ensure_free(&write, code).await.map(|()| code.clone())?,
        None => draw_code(&write).await?,
    };
    let row = link::ActiveModel {
        folded_code: Set(custom.map(|code| code.folded())),
        destination: Set(destination.map(|destination| destination.as_str().into())),
        article_id: Set(article_id),
        query: Set(query),
        label: Set(label),
        expires_at: Set(expires_at),
        ..new_row(&write, &code, caller.id)
    };
    let id = insert(&mut write, row).await?;
    commit(app, write, id).await
}

pub async fn update(app: &App, actor: Actor, code: &str, changes: LinkChanges) -> Result<Link> {
    let caller = actor.signed_in()?;
    // Before the check, so that only those who may re-point a link can have an outside service called.
    find(app.store.read(), actor, code).await?;
    actor.require(Action::MakeLinks)?;
    parse_all! {
        destination = destination::check_if_given(app, changes.destination.as_deref()).await,
        article_id = parse_article(changes.article_id.as_deref(), changes.destination.is_some()),
        query = changes.query.map(|query| parse_query(&query.unwrap_or_default(), changes.article_id.is_some())).field("query"),
        label = text::patch(changes.label, MAX_LABEL_CHARS).field("label"),
        expires_at = changes.expires_at.map(|time| time.as_deref().map(Time::parse).transpose()).field("expiresAt"),
    }
    let (mut write, link) = open(app, actor, code).await?;
    let (destination, article_id, query) = match (destination, article_id) {
        (Some(destination), _) => (Some(destination.as_str().into()), None, None),
        (None, Some(id)) => {
            articles::ensure_visible(&write, id).await?;
            (None, Some(id), query.unwrap_or(link.query.clone()))
        }
        (None, None) => (link.destination.clone(), link.article_id, link.query.clone()),
    };
    let (label, expires_at) = (label.unwrap_or(link.label.clone()), expires_at.unwrap_or(link.expires_at));
    let details = Details::new()
        .changed("destination", link.destination, &destination)
        .changed("articleId", link.article_id, article_id)
        .changed("query", link.query, &query);
    let is_repointed = !details.is_empty();
    let details = details.changed("label", link.label, &label).changed("expiresAt", link.expires_at, expires_at);
    let mut row = link::ActiveModel {
        id: Unchanged(link.id),
        folded_label: Set(label.as_deref().and_then(search::folded_copy)),
        label: Set(label),
        expires_at: Set(expires_at),
        ..Default::default()
    };
    if is_repointed {
        quota::spend(&write, Quota::Links, app.config.links_per_hour).await?;
        (row.destination, row.article_id, row.query) = (Set(destination), Set(article_id), Set(query));
        (row.pointed_by, row.pointed_at) = (Set(caller.id), Set(write.now));
    }
    if !details.is_empty() {
        row.update(write.db()).await?;
        write.emit(Event::link(EventType::LinkUpdated, link.id).with(details));
    }
    commit(app, write, link.id).await
}

fn parse_article(id: Option<&str>, has_destination: bool) -> Result<Option<i64>> {
    match id {
        Some(_) if has_destination => Err(Problem::invalid(message!("destination-and-article")).at("articleId")),
        _ => id.map(parse_article_id).field("articleId"),
    }
}

fn parse_query(query: &str, is_for_article: bool) -> Result<Option<String>, Problem> {
    if query.contains(|c: char| c.is_control() || c == '#') {
        return Err(Problem::invalid(message!("query-malformed")));
    }
    match text::optional(query.trim().trim_start_matches(['?', '&']), MAX_QUERY_CHARS)? {
        Some(_) if !is_for_article => Err(Problem::invalid(message!("query-without-article"))),
        query => Ok(query),
    }
}

/// The columns that every new link starts with.
pub(super) fn new_row(write: &Write, code: &ShortCode, creator: i64) -> link::ActiveModel {
    link::ActiveModel {
        code: Set(code.as_str().into()),
        lower_code: Set(code.folded()),
        active: Set(true),
        locked: Set(false),
        earlier_clicks: Set(0),
        created_by: Set(creator),
        created_at: Set(write.now),
        pointed_by: Set(creator),
        pointed_at: Set(write.now),
        ..Default::default()
    }
}

pub(super) async fn insert(write: &mut Write, mut row: link::ActiveModel) -> Result<i64> {
    row.folded_label = Set(row.label.as_ref().as_deref().and_then(search::folded_copy));
    let link = row.insert(write.db()).await?;
    let details = Details::new()
        .added("code", link.code)
        .added("destination", link.destination)
        .added("articleId", link.article_id)
        .added("query", link.query)
        .added("label", link.label)
        .added("expiresAt", link.expires_at);
    write.emit(Event::link(EventType::LinkCreated, link.id).with(details));
    Ok(link.id)
}

pub(super) fn taken(code: &ShortCode) -> Error {
    let message = message!("code-taken", code = code.as_str());
    Error::Conflict { field: "code", message }
}

/// No new code may differ from another by case alone.
async fn ensure_free(write: &Write, code: &ShortCode) -> Result<()> {
    if link::Entity::find().filter(link::Column::LowerCode.eq(code.folded())).exists(write.db()).await? {
        return Err(taken(code));
    }
    Ok(())
}

async fn draw_code(write: &Write) -> Result<ShortCode> {
    for _ in 0..MAX_DRAWS {
        let code = ShortCode::random();
        match ensure_free(write, &code).await {
            Err(Error::Conflict { .. }) => {}
            checked => return checked.map(|()| code),
        }
    }
    Err(Error::internal("every random code that was drawn is taken"))
}

async fn find(db: &Db, actor: Actor, code: &str) -> Result<Stored> {
    read::find(db, actor, code).await?.ok_or(Error::NotFound("short link"))
}

pub(super) async fn open(app: &App, actor: Actor, code: &str) -> Result<(Write, Stored)> {
    let write = app.write_as(actor, Lock::State).await?;
    let link = find(write.db(), write.actor(), code).await?;
    write.actor().require(Action::MakeLinks)?;
    Ok((write, link))
}

/// Returns the link as this write leaves it.
pub(super) async fn commit(app: &App, write: Write, id: i64) -> Result<Link> {
    let link =
        read::by_ids(app, write.db(), write.actor(), vec![id]).await?.pop().ok_or(Error::NotFound("short link"))?;
    write.commit().await?;
    Ok(link)
}
