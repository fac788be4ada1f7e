//! Publishing, now or at a set time, and taking it back.

use entity::article;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::{
    domain::{Action, Actor, Field, Result, Status, Time, parse_all, parse_article_id},
    features::{
        App,
        articles::{
            edit::{self, Edit},
            review::tasks,
            rows::Article,
        },
        conditions,
    },
    store::Lock,
};

pub async fn publish(app: &App, actor: Actor, id: &str, at: Option<&str>) -> Result<Article> {
    actor.signed_in()?;
    parse_all! { id = parse_article_id(id).field("id"), at = at.map(Time::parse).field("at") }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Release).await?;
    set_published(&mut edit, at).await?;
    edit.commit_and_read(None).await
}

pub async fn unpublish(app: &App, actor: Actor, id: &str) -> Result<Article> {
    actor.signed_in()?;
    let mut edit = Edit::open_for(app, actor, parse_article_id(id).field("id")?, None, Action::Release).await?;
    withdraw(&mut edit, Status::Draft);
    edit.commit_and_read(None).await
}

/// Publishes each scheduled article whose time has come. Any number of servers may run it at once.
pub async fn publish_due(app: &App) -> Result<()> {
    let is_due = || conditions::has_status(Status::Scheduled).add(article::Column::SortAt.lte(app.clock.now()));
    let due = article::Entity::find().filter(is_due()).order_by_asc(article::Column::SortAt);
    for batch in app.store.watch().column::<i64>(due, article::Column::Id).await?.chunks(100) {
        let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
        for &id in batch {
            if let Some(head) =
                edit::editable(write.db(), Actor::CLOCK, is_due().add(article::Column::Id.eq(id))).await?
            {
                let mut edit = Edit::of(app, write, head);
                edit.head.status = Status::Published;
                write = edit.finish().await?;
            }
        }
        write.commit().await?;
    }
    Ok(())
}

/// Without `at`: now, or the past date of an earlier publication.
pub(super) async fn set_published(edit: &mut Edit<'_>, at: Option<Time>) -> Result<()> {
    let (now, own) = (edit.write.now, article::Entity::find_by_id(edit.head.id));
    let past = edit.head.published_at.filter(|&earlier| earlier <= now);
    let at = match at.or(past) {
        Some(at) => at,
        None => {
            edit.db().value::<Option<Time>>(own, article::Column::EarlierPublishedAt).await?.flatten().unwrap_or(now)
        }
    };
    if at > now && past.is_some() {
        let remember = article::Entity::update_many().col_expr(article::Column::EarlierPublishedAt, past.into());
        remember.filter(article::Column::Id.eq(edit.head.id)).exec(edit.db()).await?;
    }
    if edit.head.status == Status::Draft && !edit.is_new() {
        tasks::end_with_draft(edit).await?;
    }
    set(edit, status_for(at, now), Some(at));
    Ok(())
}

/// Of an article that is to appear `at`.
pub(super) fn status_for(at: Time, now: Time) -> Status {
    if at > now { Status::Scheduled } else { Status::Published }
}

/// To a draft or deleted. The date of a publication that took place is kept.
pub(super) fn withdraw(edit: &mut Edit, status: Status) {
    set(edit, status, edit.head.published_at.filter(|_| edit.head.status != Status::Scheduled));
}

pub(super) fn set(edit: &mut Edit, status: Status, published_at: Option<Time>) {
    (edit.head.status, edit.head.published_at) = (status, published_at);
}
