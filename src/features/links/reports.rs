//! Reports of abuse. They hold nothing about the reporter, and never switch a link off by themselves.

use entity::abuse_report;
use sea_orm::{ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::{Link, read, visit::follow};
use crate::{
    domain::{
        Action, Actor, Client, Cursor, Error, Event, EventType, Field, Page, PageRequest, Preference, Result,
        ShortCode, Time, parse_id, text,
    },
    features::{App, submissions::Submission},
    store::{Db, Lock, newest_first},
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

/// A link that does not redirect cannot be reported, so that reporting reveals no more than a visit.
pub async fn report(app: &App, client: Client, code: &str, reason: &str, form: Option<Submission>) -> Result<()> {
    let reason = text::required(reason, MAX_REASON_CHARS).field("reason")?;
    let code = ShortCode::asked(code).ok_or(Error::NotFound("short link"))?;
    let link = follow(app, &code, Preference::default).await?.ok_or(Error::NotFound("short link"))?;
    app.links.reporters.spend(client, app.clock.now())?;
    let write = app.store.write(Lock::Nothing).await?;
    if let Some(form) = form
        && !form.is_first(&write).await?
    {
        app.links.reporters.refund(&client);
        return Ok(());
    }
    let row = abuse_report::ActiveModel {
        link_id: Set(link.link_id),
        reason: Set(reason),
        created_at: Set(write.now),
        ..Default::default()
    };
    abuse_report::Entity::insert(row).exec_without_returning(write.db()).await?;
    write.commit().await
}

pub async fn list(app: &App, actor: Actor, resolved: bool, page: PageRequest) -> Result<Page<Report>> {
    actor.require(Action::ReadReports)?;
    let (db, window, resolved_at) = (app.store.read(), page.parse("reports")?, abuse_report::Column::ResolvedAt);
    let select =
        abuse_report::Entity::find().filter(if resolved { resolved_at.is_not_null() } else { resolved_at.is_null() });
    let rows = newest_first(select, &window, abuse_report::Column::Id).all(db).await?;
    Ok(window.page(with_links(app, db, actor, rows).await?, |report| Cursor::by_id(report.id)))
}

pub async fn resolve(app: &App, actor: Actor, id: &str) -> Result<Report> {
    actor.require(Action::Moderate)?;
    let id = parse_id(id).field("id")?;
    let mut write = app.write_for(actor, Action::Moderate).await?;
    let mut row = abuse_report::Entity::find_by_id(id).one(write.db()).await?.ok_or(Error::NotFound("report"))?;
    if row.resolved_at.is_none() {
        write.emit(Event::link(EventType::ReportResolved, row.link_id));
        let resolved = abuse_report::ActiveModel { resolved_at: Set(Some(write.now)), ..row.into_active_model() };
        row = resolved.update(write.db()).await?;
    }
    let report = with_links(app, write.db(), write.actor(), vec![row]).await?.pop().ok_or(Error::NotFound("report"))?;
    write.commit().await?;
    Ok(report)
}

async fn with_links(app: &App, db: &Db, actor: Actor, rows: Vec<abuse_report::Model>) -> Result<Vec<Report>> {
    let links = read::by_ids(app, db, actor, rows.iter().map(|row| row.link_id).collect()).await?;
    let reports =
        rows.into_iter().filter_map(|abuse_report::Model { id, link_id, reason, created_at, resolved_at }| {
            let link = links.iter().find(|link| link.stored.id == link_id)?.clone();
            Some(Report { id, link, reason, created_at, resolved_at })
        });
    Ok(reports.collect())
}
