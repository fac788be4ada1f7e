//! Switching links off and on.

use entity::link;
use sea_orm::{ColumnTrait, Condition, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder};

use super::{Link, Named, write};
use crate::{
    domain::{Action, Actor, Details, Error, Event, EventType, Field, Result, Time, message, parse_all, parse_id},
    features::{App, accounts},
    store::Write,
};

const LINKS_IN_BATCH: usize = 2000;

#[derive(DerivePartialModel)]
#[sea_orm(entity = "link::Entity")]
struct Switch {
    id: i64,
    active: bool,
    locked: bool,
    created_by: i64,
}

pub async fn set_active(app: &App, actor: Actor, named: Named<'_>, active: bool) -> Result<Link> {
    let (mut write, link) = write::open(app, actor, named).await?;
    if active && link.locked && !write.actor().allows(Action::Moderate) {
        return Err(Error::Forbidden(message!("link-locked")));
    }
    switch(&mut write, &[link.id], active).await?;
    write::commit(app, write, link.id).await
}

/// Switches off what an account created or re-pointed since a time, and returns how many of those were on.
pub async fn deactivate_all_of(app: &App, actor: Actor, account_id: &str, since: Option<&str>) -> Result<usize> {
    actor.require(Action::Moderate)?;
    parse_all! { account_id = parse_id(account_id).field("accountId"), since = since.map(Time::parse).field("since") }
    let write = app.write_for(actor, Action::Moderate).await?;
    accounts::find(write.db(), account_id).await?;
    let (write, count) = switch_off_all_of(app, write, account_id, since).await?;
    write.commit().await.map(|()| count)
}

/// Switches off an account's links in batches. Returns the last batch's write, still open, and how many were on.
pub async fn switch_off_all_of(
    app: &App,
    mut write: Write,
    account_id: i64,
    since: Option<Time>,
) -> Result<(Write, usize)> {
    let done_by = |by: link::Column, at: link::Column| {
        Condition::all().add(by.eq(account_id)).add_option(since.map(|since| at.gte(since)))
    };
    let theirs = Condition::any()
        .add(done_by(link::Column::CreatedBy, link::Column::CreatedAt))
        .add(done_by(link::Column::PointedBy, link::Column::PointedAt));
    let theirs = link::Entity::find().filter(theirs).order_by_asc(link::Column::Id);
    let (ids, mut count) = (write.db().column::<i64>(theirs, link::Column::Id).await?, 0);
    for (number, batch) in ids.chunks(LINKS_IN_BATCH).enumerate() {
        if number > 0 {
            write = app.store.next_batch(write).await?;
        }
        count += switch(&mut write, batch, false).await?;
    }
    Ok((write, count))
}

/// Switches these links on or off, and returns how many of them changed between the two.
async fn switch(write: &mut Write, ids: &[i64], active: bool) -> Result<usize> {
    let caller = write.actor().signed_in()?;
    let select =
        link::Entity::find().filter(link::Column::Id.is_in(ids.iter().copied())).order_by_asc(link::Column::Id);
    let links = select.into_partial_model::<Switch>().all(write.db()).await?;
    let kind = if active { EventType::LinkActivated } else { EventType::LinkDeactivated };
    // Only an editor can reach someone else's link, and what an editor switches off stays off.
    let is_locked = |link: &Switch| !active && (link.locked || link.created_by != caller.id);
    for locked in [false, true] {
        let is_changing = |link: &&Switch| is_locked(link) == locked && (link.active, link.locked) != (active, locked);
        let changing: Vec<_> = links.iter().filter(is_changing).collect();
        let update = link::Entity::update_many()
            .col_expr(link::Column::Active, active.into())
            .col_expr(link::Column::Locked, locked.into());
        update.filter(link::Column::Id.is_in(changing.iter().map(|link| link.id))).exec(write.db()).await?;
        for link in changing {
            let details = Details::new().changed("active", link.active, active).changed("locked", link.locked, locked);
            write.emit(Event::link(kind, link.id).with(details));
        }
    }
    Ok(links.iter().filter(|link| link.active != active).count())
}
