//! Hosts that links may not lead to: those that editors block, and all outside the operator's allow list.
//!
//! Both are applied when a link is read, so they reach existing links at once and can be undone.

use std::collections::HashSet;

use sea_orm::FromQueryResult;

use crate::{
    domain::{Actor, Cursor, Error, Field, Host, Page, PageRequest, Result, Role, Time},
    features::App,
    store::{Change, Direction, Lock, Sql, keyset, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct BlockedHost {
    id: i64,
    pub host: String,
    pub created_at: Time,
}

/// Blocking a host again changes nothing.
pub async fn block(app: &App, actor: Actor, host: &str) -> Result<BlockedHost> {
    actor.require(Role::Editor)?;
    let host = Host::parse(host).field("host")?;
    let mut write = app.store.write(Lock::State).await?;
    let insert = sql!(
        "INSERT INTO blocked_hosts (host, created_at) VALUES (?, ?)
         ON CONFLICT (host) DO UPDATE SET host = excluded.host RETURNING *",
        host.as_str(),
        write.now,
    );
    let blocked = write.one(insert).await?.ok_or_else(|| Error::internal("an upsert returned no row"))?;
    write.record(Change::Links);
    write.commit().await?;
    Ok(blocked)
}

pub async fn unblock(app: &App, actor: Actor, host: &str) -> Result<Host> {
    actor.require(Role::Editor)?;
    let host = Host::parse(host).field("host")?;
    let mut write = app.store.write(Lock::State).await?;
    if write.run(sql!("DELETE FROM blocked_hosts WHERE host = ?", host.as_str())).await? == 0 {
        return Err(Error::NotFound("blocked host"));
    }
    write.record(Change::Links);
    write.commit().await?;
    Ok(host)
}

pub async fn list(app: &App, actor: Actor, page: PageRequest) -> Result<Page<BlockedHost>> {
    actor.require(Role::Editor)?;
    let window = page.parse("hosts")?;
    let select = sql!("SELECT * FROM blocked_hosts WHERE TRUE ?", keyset(&window, "id", "id", Direction::Descending));
    Ok(window.page(app.store.read().all(select).await?, |blocked: &BlockedHost| Cursor::by_id(blocked.id)))
}

pub(super) async fn is_barred(app: &App, host: &Host) -> Result<bool> {
    Ok(!barred_among(app, &[host]).await?.is_empty())
}

pub(super) async fn barred_among<'a>(app: &App, hosts: &[&'a Host]) -> Result<HashSet<&'a Host>> {
    let names: HashSet<_> = hosts.iter().flat_map(|host| host.and_parents()).collect();
    let blocked: Vec<String> =
        app.store.read().values(sql!("SELECT host FROM blocked_hosts WHERE host IN ?", Sql::list(names))).await?;
    let allowed = &app.config.link_hosts;
    let barred = hosts.iter().copied().filter(|host| {
        let is_allowed = allowed.is_empty() || allowed.iter().any(|parent| host.is_within(parent));
        !is_allowed || host.and_parents().any(|name| blocked.iter().any(|blocked| blocked == name))
    });
    Ok(barred.collect())
}
