//! Reports of abuse. They hold nothing about the reporter, and never switch a link off by themselves.

use entity::abuse_report;
use sea_orm::{
    ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::Expr,
};

use super::{Link, Named, read, visit::follow};
use crate::{
    domain::{
        Action, Actor, Client, Cursor, Error, Event, EventType, Field, Page, PageRequest, Preference, Result,
        ShortCode, parse_id, text,
    },
    features::{App, submissions::Submission},
    store::{Db, Lock, newest_first},
};

pub const MAX_REASON_CHARS: usize = 1000;
/// The most reasons that are read for all the groups of one page together.
const MOST_REASONS_READ: u64 = 2000;

#[derive(Clone, Debug)]
pub struct Report {
    pub stored: abuse_report::Model,
    pub link: Link,
}

/// A link that does not redirect cannot be reported, so that reporting reveals no more than a visit.
pub async fn report(app: &App, client: Client, named: Named<'_>, reason: &str, form: Option<Submission>) -> Result<()> {
    let reason = text::required(reason, MAX_REASON_CHARS).field("reason")?;
    let domain = app.addresses.link_domain(named.domain).field("domain")?;
    let code = ShortCode::asked(named.code).ok_or(Error::NotFound("short link"))?;
    let link = follow(app, domain, &code, Preference::default).await?.ok_or(Error::NotFound("short link"))?;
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
        destination: Set(Some(link.destination)),
        created_at: Set(write.now),
        ..Default::default()
    };
    abuse_report::Entity::insert(row).exec_without_returning(write.db()).await?;
    write.commit().await
}

pub async fn list(app: &App, actor: Actor, resolved: bool, page: PageRequest) -> Result<Page<Report>> {
    actor.require(Action::ReadReports)?;
    let (db, window) = (app.store.read(), page.parse("reports")?);
    let rows = newest_first(in_state(resolved), &window, abuse_report::Column::Id).all(db).await?;
    Ok(window.page(with_links(app, db, actor, rows).await?, |report| Cursor::by_id(report.stored.id)))
}

/// The newest report for each link and destination, with the reasons of the earlier ones.
pub async fn grouped(
    app: &App,
    actor: Actor,
    resolved: bool,
    page: PageRequest,
) -> Result<Page<(Report, Vec<String>)>> {
    use abuse_report::Column::{Destination, Id, LinkId};
    actor.require(Action::ReadReports)?;
    let (db, window) = (app.store.read(), page.parse("reports")?);
    let newest = in_state(resolved).select_only().expr(Id.max()).group_by(LinkId).group_by(Destination);
    let rows =
        newest_first(in_state(resolved).filter(Id.in_subquery(newest.into_query())), &window, Id).all(db).await?;
    let others = in_state(resolved).filter(LinkId.is_in(rows.iter().map(|row| row.link_id))).order_by_desc(Id);
    let others = others.limit(MOST_REASONS_READ).all(db).await?;
    let page = window.page(with_links(app, db, actor, rows).await?, |report| Cursor::by_id(report.stored.id));
    Ok(page.map(|report| {
        let own = &report.stored;
        let alike = others.iter().filter(|row| row.link_id == own.link_id && row.destination == own.destination);
        let earlier = alike.filter(|row| row.id < own.id).map(|row| row.reason.clone()).collect();
        (report, earlier)
    }))
}

/// Resolves a report, and the earlier ones of its link and destination.
pub async fn resolve_with_earlier(app: &App, actor: Actor, id: &str) -> Result<Report> {
    resolve_in(app, actor, id, true).await
}

pub async fn resolve(app: &App, actor: Actor, id: &str) -> Result<Report> {
    resolve_in(app, actor, id, false).await
}

async fn resolve_in(app: &App, actor: Actor, id: &str, with_earlier: bool) -> Result<Report> {
    actor.require(Action::Moderate)?;
    let id = parse_id(id).field("id")?;
    let mut write = app.write_for(actor, Action::Moderate).await?;
    let mut row = abuse_report::Entity::find_by_id(id).one(write.db()).await?.ok_or(Error::NotFound("report"))?;
    let (own, destination) = (abuse_report::Column::Id, abuse_report::Column::Destination);
    let resolved = abuse_report::Entity::update_many()
        .col_expr(abuse_report::Column::ResolvedAt, Expr::val(write.now))
        .filter(abuse_report::Column::ResolvedAt.is_null())
        .filter(abuse_report::Column::LinkId.eq(row.link_id))
        .filter(row.destination.as_ref().map_or(destination.is_null(), |reported| destination.eq(reported)))
        .filter(if with_earlier { own.lte(id) } else { own.eq(id) });
    if resolved.exec(write.db()).await?.rows_affected > 0 {
        write.emit(Event::link(EventType::ReportResolved, row.link_id));
    }
    row.resolved_at.get_or_insert(write.now);
    let report = with_links(app, write.db(), write.actor(), vec![row]).await?.pop().ok_or(Error::NotFound("report"))?;
    write.commit().await?;
    Ok(report)
}

fn in_state(resolved: bool) -> Select<abuse_report::Entity> {
    let resolved_at = abuse_report::Column::ResolvedAt;
    abuse_report::Entity::find().filter(if resolved { resolved_at.is_not_null() } else { resolved_at.is_null() })
}

async fn with_links(app: &App, db: &Db, actor: Actor, rows: Vec<abuse_report::Model>) -> Result<Vec<Report>> {
    let links = read::by_ids(app, db, actor, rows.iter().map(|row| row.link_id).collect()).await?;
    let reports = rows.into_iter().filter_map(|stored| {
        let link = links.iter().find(|link| link.stored.id == stored.link_id)?.clone();
        Some(Report { stored, link })
    });
    Ok(reports.collect())
}
