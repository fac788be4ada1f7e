//! Reports of abuse. They hold nothing about the reporter, and never switch a link off by themselves.

use sea_orm::FromQueryResult;

use super::{Link, follow, read};
use crate::{
    domain::{
        Actor, Client, Cursor, Error, Field, Page, PageRequest, Preference, Result, Role, ShortCode, Time, parse_id,
        text,
    },
    features::App,
    store::{Direction, Lock, keyset, sql},
};

pub const MAX_REASON_CHARS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Report {
    pub id: i64,
    pub link: Link,
    pub reason: String,
    pub created_at: Time,
    pub resolved_at: Option<Time>,
}

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    link_id: i64,
    reason: String,
    created_at: Time,
    resolved_at: Option<Time>,
}

/// A link that does not redirect cannot be reported, so that reporting reveals no more than a visit.
pub async fn report(app: &App, client: Client, code: &str, reason: &str) -> Result<()> {
    let reason = text::required(reason, MAX_REASON_CHARS).field("reason")?;
    let code = ShortCode::asked(code).ok_or(Error::NotFound("short link"))?;
    let way = follow(app, &code, Preference::default).await?.ok_or(Error::NotFound("short link"))?;
    app.links.reporters.spend(client, app.clock.now())?;
    let write = app.store.write(Lock::Nothing).await?;
    let insert = sql!(
        "INSERT INTO abuse_reports (link_id, reason, created_at) VALUES (?, ?, ?)",
        way.link_id,
        reason,
        write.now
    );
    write.run(insert).await?;
    write.commit().await
}

pub async fn list(app: &App, actor: Actor, resolved: bool, page: PageRequest) -> Result<Page<Report>> {
    actor.require(Role::Editor)?;
    let window = page.parse("reports")?;
    let select = sql!(
        "SELECT * FROM abuse_reports WHERE resolved_at IS ? ?",
        sql!(if resolved { "NOT NULL" } else { "NULL" }),
        keyset(&window, "id", "id", Direction::Descending),
    );
    let reports = with_links(app, actor, app.store.read().all(select).await?).await?;
    Ok(window.page(reports, |report| Cursor::by_id(report.id)))
}

pub async fn resolve(app: &App, actor: Actor, id: &str) -> Result<Report> {
    actor.require(Role::Editor)?;
    let id = parse_id(id).field("id")?;
    let write = app.store.write(Lock::Nothing).await?;
    let update =
        sql!("UPDATE abuse_reports SET resolved_at = COALESCE(resolved_at, ?) WHERE id = ? RETURNING *", write.now, id);
    let report = with_links(app, actor, write.all(update).await?).await?.pop().ok_or(Error::NotFound("report"))?;
    write.commit().await?;
    Ok(report)
}

async fn with_links(app: &App, actor: Actor, rows: Vec<Row>) -> Result<Vec<Report>> {
    let links = read::by_ids(app, actor, rows.iter().map(|row| row.link_id).collect()).await?;
    let reports = rows.into_iter().filter_map(|Row { id, link_id, reason, created_at, resolved_at }| {
        let link = links.iter().find(|link| link.stored.id == link_id)?.clone();
        Some(Report { id, link, reason, created_at, resolved_at })
    });
    Ok(reports.collect())
}
