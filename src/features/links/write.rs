//! Making links, pointing them elsewhere, and switching them.

use entity::link;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set, Unchanged},
    EntityTrait,
};

use super::{Link, read, target};
use crate::{
    domain::{Actor, Error, Field, Patch, Result, Role, ShortCode, Time, parse_all, text},
    features::App,
    store::{
        Change, Lock, Write,
        quota::{self, Quota},
        sql,
    },
};

pub(super) const MAX_LABEL_CHARS: usize = 200;
const MAX_DRAWS: usize = 5;

#[derive(Default)]
pub struct NewLink {
    pub destination: Option<String>,
    pub code: Option<String>,
    pub label: Option<String>,
    pub expires_at: Option<String>,
}

#[derive(Default)]
pub struct LinkChanges {
    pub destination: Option<String>,
    pub label: Patch<String>,
    pub expires_at: Patch<String>,
}

pub async fn create(app: &App, actor: Actor, new: NewLink) -> Result<Link> {
    let caller = actor.require(if new.code.is_some() { Role::Editor } else { Role::Author })?;
    parse_all! {
        destination = target::parse(app, new.destination.as_deref().unwrap_or_default()).field("destination"),
        custom = new.code.as_deref().map(ShortCode::parse_custom).field("code"),
        label = text::optional(&new.label.unwrap_or_default(), MAX_LABEL_CHARS).field("label"),
        expires_at = new.expires_at.as_deref().map(Time::parse).field("expiresAt"),
    }
    let write = app.store.write(Lock::State).await?;
    quota::spend(&write, caller, Quota::Links, app.config.links_per_hour).await?;
    let code = match &custom {
        Some(code) => ensure_free(&write, code).await.map(|()| code.clone())?,
        None => draw_code(&write).await?,
    };
    let row = link::ActiveModel {
        folded_code: Set(custom.map(|code| code.folded())),
        destination: Set(Some(destination.as_str().into())),
        label: Set(label),
        expires_at: Set(expires_at.map(|time| time.0)),
        ..new_row(&write, &code, caller.id)
    };
    link::Entity::insert(row).exec_without_returning(&*write).await?;
    commit(write, actor, code.as_str()).await
}

pub async fn update(app: &App, actor: Actor, code: &str, changes: LinkChanges) -> Result<Link> {
    let caller = actor.signed_in()?;
    parse_all! {
        destination = changes.destination.map(|text| target::parse(app, &text)).field("destination"),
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
    if let Some(destination) = destination.filter(|destination| destination.as_str() != link.destination) {
        quota::spend(&write, caller, Quota::Links, app.config.links_per_hour).await?;
        row.destination = Set(Some(destination.as_str().into()));
        row.pointed_by = Set(caller.id);
        row.pointed_at = Set(write.now.0);
    }
    row.update(&*write).await?;
    commit(write, actor, code).await
}

pub async fn set_active(app: &App, actor: Actor, code: &str, active: bool) -> Result<Link> {
    let caller = actor.signed_in()?;
    let (write, link) = open(app, actor, code).await?;
    if active && link.locked && !actor.is(Role::Editor) {
        return Err(Error::Forbidden("An editor switched this link off, so only an editor can switch it on."));
    }
    let locked = !active && (link.locked || link.created_by != caller.id);
    write.run(sql!("UPDATE links SET active = ?, locked = ? WHERE id = ?", active, locked, link.id)).await?;
    commit(write, actor, code).await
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

/// A code is taken if it leads anywhere today.
pub(super) async fn ensure_free(write: &Write, code: &ShortCode) -> Result<()> {
    if write.exists(sql!("FROM links l WHERE ?", read::matching(code))).await? {
        let message = format!("The code `{}` is taken, in this or another letter case. Choose another.", code.as_str());
        return Err(Error::Conflict { field: "code", message });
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

async fn open(app: &App, actor: Actor, code: &str) -> Result<(Write, Link)> {
    let write = app.store.write(Lock::State).await?;
    let link = read::find(&write, actor, code).await?.ok_or(Error::NotFound("short link"))?;
    Ok((write, link))
}

async fn commit(mut write: Write, actor: Actor, code: &str) -> Result<Link> {
    write.record(Change::Links);
    let link = read::find(&write, actor, code).await?.ok_or(Error::NotFound("short link"))?;
    write.commit().await?;
    Ok(link)
}
