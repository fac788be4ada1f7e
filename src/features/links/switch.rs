//! Switching links off and on.

use super::{Link, write};
use crate::{
    domain::{Actor, Error, Field, Result, Role, Time, message, parse_all, parse_id},
    features::{App, accounts},
    store::{Change, Lock, Sql, sql},
};

pub async fn set_active(app: &App, actor: Actor, code: &str, active: bool) -> Result<Link> {
    let caller = actor.signed_in()?;
    let (write, link) = write::open(app, actor, code).await?;
    if active && link.locked && !actor.is(Role::Editor) {
        return Err(Error::Forbidden(message!("link-locked")));
    }
    let state = if active { sql!("active = TRUE, locked = FALSE") } else { switched_off_by(caller.id) };
    write.run(sql!("UPDATE links SET ? WHERE id = ?", state, link.id)).await?;
    write::commit(app, write, actor, code).await
}

/// Switches off what an account created or re-pointed since a time, and returns how many of those were on.
pub async fn deactivate_all_of(app: &App, actor: Actor, account_id: &str, since: Option<&str>) -> Result<i64> {
    let caller = actor.require(Role::Editor)?;
    parse_all! { account_id = parse_id(account_id).field("accountId"), since = since.map(Time::parse).field("since") }
    let since = since.unwrap_or(Time(i64::MIN));
    let theirs = sql!(
        "((created_by = ? AND created_at >= ?) OR (pointed_by = ? AND pointed_at >= ?))",
        account_id,
        since,
        account_id,
        since
    );
    let mut write = app.store.write(Lock::State).await?;
    accounts::find(&write, account_id).await?;
    let count = write.count(sql!("FROM links WHERE active AND ?", theirs.clone())).await?;
    write.run(sql!("UPDATE links SET ? WHERE ?", switched_off_by(caller.id), theirs)).await?;
    write.record(Change::Links);
    write.commit().await?;
    Ok(count)
}

/// Only an editor can reach someone else's link, and what an editor switches off stays off.
fn switched_off_by(account_id: i64) -> Sql {
    sql!("active = FALSE, locked = (locked OR created_by <> ?)", account_id)
}
