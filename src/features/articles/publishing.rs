//! Publishing, now or at a set time, and taking it back.

use super::{
    Article,
    edit::{self, Edit},
};
use crate::{
    domain::{Actor, Field, Result, Status, Time, parse_all, parse_article_id},
    features::App,
    store::{Lock, sql},
};

pub async fn publish(app: &App, actor: Actor, id: &str, at: Option<&str>) -> Result<Article> {
    actor.signed_in()?;
    parse_all! { id = parse_article_id(id).field("id"), at = at.map(Time::parse).field("at") }
    let mut edit = Edit::open(app, actor, id).await?;
    set_published(&mut edit, at);
    edit.commit_and_read(None).await
}

pub async fn unpublish(app: &App, actor: Actor, id: &str) -> Result<Article> {
    actor.signed_in()?;
    let mut edit = Edit::open(app, actor, parse_article_id(id).field("id")?).await?;
    withdraw(&mut edit, Status::Draft);
    edit.commit_and_read(None).await
}

/// Publishes each scheduled article whose time has come. Any number of servers may run it at once.
pub async fn publish_due(app: &App) -> Result<()> {
    let is_due = || sql!("a.status = 'scheduled' AND a.sort_at <= ?", app.clock.now());
    let due = sql!("SELECT a.id, a.author_id FROM articles a WHERE ? ORDER BY a.sort_at", is_due());
    for batch in app.store.watch().values::<(i64, i64)>(due).await?.chunks(100) {
        let mut write = app.store.write(Lock::State).await?;
        for &(id, author_id) in batch {
            let actor = Actor::operator(author_id);
            if let Some(head) = edit::editable(&write, actor, sql!("a.id = ? AND ?", id, is_due())).await? {
                let mut edit = Edit::of(app, actor, write, head)?;
                edit.head.status = Status::Published;
                edit.touch();
                edit.settle().await?;
                write = edit.write;
            }
        }
        write.commit().await?;
    }
    Ok(())
}

/// Without `at`: now, or the past date of an earlier publication.
pub(super) fn set_published(edit: &mut Edit, at: Option<Time>) {
    let now = edit.write.now;
    let at = at.or(edit.head.published_at.filter(|&earlier| earlier <= now)).unwrap_or(now);
    set(edit, if at > now { Status::Scheduled } else { Status::Published }, Some(at));
}

/// To a draft or deleted. The date of a publication that took place is kept.
pub(super) fn withdraw(edit: &mut Edit, status: Status) {
    set(edit, status, edit.head.published_at.filter(|_| edit.head.status != Status::Scheduled));
}

pub(super) fn set(edit: &mut Edit, status: Status, published_at: Option<Time>) {
    if (edit.head.status, edit.head.published_at) != (status, published_at) {
        (edit.head.status, edit.head.published_at) = (status, published_at);
        edit.touch();
    }
}
