//! Making links, and pointing them elsewhere.

use entity::link;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set, Unchanged},
    EntityTrait,
};

use super::{
    Link, destination,
    read::{self, Stored},
};
use crate::{
    domain::{
        Actor, Error, Field, Patch, Problem, Result, Role, ShortCode, Time, message, parse_all, parse_article_id, text,
    },
    features::{App, articles},
    store::{
        Change, Db, Lock, Write,
        quota::{self, Quota},
        sql,
    },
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
    let caller = actor.require(if new.code.is_some() { Role::Editor } else { Role::Author })?;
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
    let write = app.store.write(Lock::State).await?;
    quota::spend(&write, caller, Quota::Links, app.config.links_per_hour).await?;
    if let Some(id) = article_id {
        articles::ensure_visible(&write, actor, id).await?;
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
        expires_at: Set(expires_at.map(|time| time.0)),
        ..new_row(&write, &code, caller.id)
    };
    link::Entity::insert(row).exec_without_returning(&*write).await?;
    commit(app, write, actor, code.as_str()).await
}

pub async fn update(app: &App, actor: Actor, code: &str, changes: LinkChanges) -> Result<Link> {
    let caller = actor.signed_in()?;
    // Before the check, so that only those who may re-point a link can have an outside service called.
    find(app.store.read(), actor, code).await?;
    parse_all! {
        destination = destination::check_if_given(app, changes.destination.as_deref()).await,
        article_id = parse_article(changes.article_id.as_deref(), changes.destination.is_some()),
        query = changes.query.map(|query| parse_query(&query.unwrap_or_default(), changes.article_id.is_some())).field("query"),
        label = text::patch(changes.label, MAX_LABEL_CHARS).field("label"),
        expires_at = changes.expires_at.map(|time| time.as_deref().map(Time::parse).transpose()).field("expiresAt"),
    }
    let (write, link) = open(app, actor, code).await?;
    let mut row = link::ActiveModel {
        id: Unchanged(link.id),
        label: label.map_or(NotSet, Set),
        expires_at: expires_at.map_or(NotSet, |time| Set(time.map(|time| time.0))),
        ..Default::default()
    };
    let present = (link.destination, link.article_id, link.query.clone());
    let target = match (destination, article_id) {
        (Some(destination), _) => (Some(destination.as_str().into()), None, None),
        (None, Some(id)) => {
            articles::ensure_visible(&write, actor, id).await?;
            (None, Some(id), query.unwrap_or(link.query))
        }
        (None, None) => present.clone(),
    };
    if target != present {
        quota::spend(&write, caller, Quota::Links, app.config.links_per_hour).await?;
        (row.destination, row.article_id, row.query) = (Set(target.0), Set(target.1), Set(target.2));
        row.pointed_by = Set(caller.id);
        row.pointed_at = Set(write.now.0);
    }
    row.update(&*write).await?;
    commit(app, write, actor, code).await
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
        active: Set(true),
        locked: Set(false),
        earlier_clicks: Set(0),
        created_by: Set(creator),
        created_at: Set(write.now.0),
        pointed_by: Set(creator),
        pointed_at: Set(write.now.0),
        ..Default::default()
    }
}

pub(super) fn taken(code: &ShortCode) -> Error {
    let message = message!("code-taken", code = code.as_str());
    Error::Conflict { field: "code", message }
}

/// A code is taken if it leads anywhere today.
async fn ensure_free(write: &Write, code: &ShortCode) -> Result<()> {
    if write.exists(sql!("FROM links l WHERE ?", read::matching(code))).await? {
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
    let write = app.store.write(Lock::State).await?;
    let link = find(&write, actor, code).await?;
    Ok((write, link))
}

/// Returns the link as this write leaves it.
pub(super) async fn commit(app: &App, mut write: Write, actor: Actor, code: &str) -> Result<Link> {
    write.record(Change::Links);
    let link = read::complete(app, actor, vec![find(&write, actor, code).await?]).await?.remove(0);
    write.commit().await?;
    Ok(link)
}
