//! Publishing, now or at a set time, and taking it back.

use entity::{article, translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::{
    domain::{Action, Actor, Error, Field, Problem, Result, Status, Time, message, parse_all, parse_article_id},
    features::{
        App,
        articles::{
            edit::{self, Edit},
            review::handover,
        },
        conditions,
        content::Article,
    },
    store::Lock,
};

pub async fn publish(app: &App, actor: Actor, id: &str, at: Option<&str>) -> Result<Article> {
    publish_as_read(app, actor, id, at, None).await
}

/// Publishes an article. It is a conflict if `read` differs from a draft's present [`mark_of_texts`].
pub async fn publish_as_read(
    app: &App,
    actor: Actor,
    id: &str,
    at: Option<&str>,
    read: Option<&str>,
) -> Result<Article> {
    actor.signed_in()?;
    parse_all! { id = parse_article_id(id).field("id"), at = at.map(Time::parse).field("at") }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Release).await?;
    if let Some(read) = read.filter(|_| edit.head.status == Status::Draft)
        && read != mark_of_texts(edit.db().column(edit.translations(), translation::Column::RevisionId).await?)
    {
        return Err(Error::Conflict { field: "seen", message: message!("draft-changed") });
    }
    set_published(&mut edit, at).await?;
    ensure_expiry_fits(&edit)?;
    edit.commit_and_read(None).await
}

/// A short mark that changes whenever any of an article's texts does, made from the ids of their present revisions.
pub fn mark_of_texts(revision_ids: Vec<i64>) -> String {
    format!("{} {}", revision_ids.len(), revision_ids.iter().max().unwrap_or(&0))
}

pub async fn unpublish(app: &App, actor: Actor, id: &str) -> Result<Article> {
    actor.signed_in()?;
    let mut edit = Edit::open_for(app, actor, parse_article_id(id).field("id")?, None, Action::Release).await?;
    withdraw(&mut edit, Status::Draft);
    edit.commit_and_read(None).await
}

/// Unpublishes an article at a time, or now where that is past. Without `at`, it cancels the expiry.
pub async fn expire(app: &App, actor: Actor, id: &str, at: Option<&str>) -> Result<Article> {
    actor.signed_in()?;
    parse_all! { id = parse_article_id(id).field("id"), at = at.map(Time::parse).field("at") }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Release).await?;
    edit.head.expires_at = at;
    ensure_expiry_fits(&edit)?;
    apply_times(&mut edit);
    edit.commit_and_read(None).await
}

/// Publishes and unpublishes each article whose time has come. Any number of servers may run it at once.
pub async fn follow_the_clock(app: &App) -> Result<()> {
    let (now, db) = (app.clock.now(), app.store.watch());
    let appearing = conditions::has_status(Status::Scheduled).add(article::Column::SortAt.lte(now));
    let appearing = article::Entity::find().filter(appearing).order_by_asc(article::Column::SortAt);
    let mut due: Vec<i64> = db.column(appearing, article::Column::Id).await?;
    let expiring = article::Entity::find().filter(article::Column::ExpiresAt.lte(now));
    due.extend(db.column::<i64>(expiring, article::Column::Id).await?);
    for batch in due.chunks(100) {
        let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
        for &id in batch {
            if let Some(head) = edit::editable(write.db(), Actor::CLOCK, article::Column::Id.eq(id)).await? {
                let mut edit = Edit::of(app, write, head);
                apply_times(&mut edit);
                write = edit.finish().await?;
            }
        }
        write.commit().await?;
    }
    Ok(())
}

/// Applies a due expiry or publication. An article whose two times both passed while no server ran never appears.
fn apply_times(edit: &mut Edit) {
    let now = edit.write.now;
    if edit.head.expires_at.take_if(|at| *at <= now).is_some() {
        withdraw(edit, Status::Draft);
    } else if edit.head.status == Status::Scheduled && edit.head.sort_time() <= now {
        edit.head.status = Status::Published;
    }
}

fn ensure_expiry_fits(Edit { head, .. }: &Edit) -> Result<()> {
    if head.status == Status::Scheduled && head.expires_at.is_some_and(|at| at <= head.sort_time()) {
        return Err(Problem::invalid(message!("expiry-before-publication")).at("at"));
    }
    Ok(())
}

/// Publishes or schedules the article for `at`, which defaults to an earlier publication's date, or else to now.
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
    if edit.head.status == Status::Draft {
        handover::end_with_draft(edit).await?;
    }
    set(edit, status_for(at, now), Some(at));
    Ok(())
}

/// The status of an article that is to appear at `at`.
pub(super) fn status_for(at: Time, now: Time) -> Status {
    if at > now { Status::Scheduled } else { Status::Published }
}

/// Makes the article a draft or deleted. The date of a publication that took place is kept.
pub(super) fn withdraw(edit: &mut Edit, status: Status) {
    set(edit, status, edit.head.published_at.filter(|_| edit.head.status != Status::Scheduled));
}

pub(super) fn set(edit: &mut Edit, status: Status, published_at: Option<Time>) {
    (edit.head.status, edit.head.published_at) = (status, published_at);
}
