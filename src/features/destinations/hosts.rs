//! Hosts that links may not lead to: those that editors block, and all outside the operator's allow list.
//!
//! Both are applied when a link is read, so they reach existing links at once and can be undone.

use std::collections::HashSet;

use entity::{blocked_host, link};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
};

use crate::{
    domain::{Action, Actor, Cursor, Details, Error, Event, EventType, Field, Host, Page, PageRequest, Result},
    features::App,
    store::{Db, newest_first},
};

pub type BlockedHost = blocked_host::Model;

/// Blocking a host again changes nothing.
pub async fn block(app: &App, actor: Actor, host: &str) -> Result<BlockedHost> {
    actor.require(Action::Moderate)?;
    let host = Host::parse_or_take(host).field("host")?;
    let mut write = app.write_for(actor, Action::Moderate).await?;
    let present = blocked_host::Entity::find().filter(blocked_host::Column::Host.eq(host.as_str()));
    if let Some(blocked) = present.one(write.db()).await? {
        return Ok(blocked);
    }
    let row = blocked_host::ActiveModel { id: NotSet, host: Set(host.to_string()), created_at: Set(write.now) };
    let blocked = row.insert(write.db()).await?;
    write.emit(Event::new(EventType::HostBlocked).with(Details::new().added("host", host.as_str())));
    write.commit().await?;
    Ok(blocked)
}

/// The host as it would be blocked, and how many links that are switched on lead there.
pub async fn reach_of_block(app: &App, actor: Actor, host: &str) -> Result<(Host, usize)> {
    #[derive(DerivePartialModel)]
    #[sea_orm(entity = "link::Entity")]
    struct Row {
        id: i64,
        destination: String,
    }

    actor.require(Action::Moderate)?;
    let host = Host::parse_or_take(host).field("host")?;
    let likely = link::Entity::find()
        .filter(link::Column::Active.into_expr())
        .filter(link::Column::Destination.contains(host.as_str()));
    let (mut count, mut last_id) = (0, 0_i64);
    loop {
        let next = likely.clone().filter(link::Column::Id.gt(last_id)).order_by_asc(link::Column::Id).limit(2000);
        let rows: Vec<Row> = next.into_partial_model().all(app.store.read()).await?;
        let Some(last) = rows.last() else { return Ok((host, count)) };
        last_id = last.id;
        count +=
            rows.iter().filter_map(|row| Host::of_stored(&row.destination)).filter(|own| own.is_within(&host)).count();
    }
}

pub async fn unblock(app: &App, actor: Actor, host: &str) -> Result<Host> {
    actor.require(Action::Moderate)?;
    let host = Host::parse_or_take(host).field("host")?;
    let mut write = app.write_for(actor, Action::Moderate).await?;
    let unblock = blocked_host::Entity::delete_many().filter(blocked_host::Column::Host.eq(host.as_str()));
    if unblock.exec(write.db()).await?.rows_affected == 0 {
        return Err(Error::NotFound("blocked host"));
    }
    write.emit(Event::new(EventType::HostUnblocked).with(Details::new().removed("host", host.as_str())));
    write.commit().await?;
    Ok(host)
}

/// The blocked host that `host` is under, if there is one.
pub async fn blocked_above(app: &App, host: &str) -> Result<Option<String>> {
    let host = Host::parse_or_take(host).field("host")?;
    let blocked = blocked_host::Entity::find().filter(blocked_host::Column::Host.is_in(host.and_parents()));
    app.store.read().value(blocked, blocked_host::Column::Host).await
}

pub async fn list(app: &App, actor: Actor, page: PageRequest) -> Result<Page<BlockedHost>> {
    actor.require(Action::ReadReports)?;
    let window = page.parse("hosts")?;
    let select = newest_first(blocked_host::Entity::find(), &window, blocked_host::Column::Id);
    Ok(window.page(select.all(app.store.read()).await?, |blocked: &BlockedHost| Cursor::by_id(blocked.id)))
}

pub(in crate::features) async fn is_barred(app: &App, host: &Host) -> Result<bool> {
    Ok(!barred_among(app, app.store.read(), &[host]).await?.is_empty())
}

pub(in crate::features) async fn barred_among<'a>(app: &App, db: &Db, hosts: &[&'a Host]) -> Result<HashSet<&'a Host>> {
    let names: HashSet<_> = hosts.iter().flat_map(|host| host.and_parents()).collect();
    let blocked = blocked_host::Entity::find().filter(blocked_host::Column::Host.is_in(names));
    let blocked: Vec<String> = db.column(blocked, blocked_host::Column::Host).await?;
    let allowed = &app.config.link_hosts;
    let barred = hosts.iter().copied().filter(|host| {
        let is_allowed = allowed.is_empty() || allowed.iter().any(|parent| host.is_within(parent));
        !is_allowed || host.and_parents().any(|name| blocked.iter().any(|blocked| blocked == name))
    });
    Ok(barred.collect())
}
