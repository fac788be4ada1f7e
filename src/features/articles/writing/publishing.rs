//! Publishing, now or at a set time, and taking it back.

use std::collections::HashSet;

use entity::article;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, SelectExt};

use crate::{
    domain::{
        Action, Actor, Error, Field, Lineage, MAX_ANCESTORS, Problem, Result, Status, Time, message, parse_all,
        parse_article_id,
    },
    features::{
        App,
        addresses::tree::branch::OnObstacle,
        articles::{
            edit::{self, Edit},
            review::handover,
        },
        conditions,
        content::Article,
    },
    store::{Db, Lock, VALUES_IN_STATEMENT},
};

pub async fn publish(app: &App, actor: Actor, id: &str, at: Option<&str>) -> Result<Article> {
    actor.signed_in()?;
    parse_all! { id = parse_article_id(id).field("id"), at = at.map(Time::parse).field("at") }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Release).await?;
    publish_in(&mut edit, at).await?;
    edit.commit_and_read(None).await
}

pub(super) async fn publish_in(edit: &mut Edit<'_>, at: Option<Time>) -> Result<()> {
    ensure_all_whole(edit).await?;
    set_published(edit, at).await?;
    ensure_expiry_fits(edit)
}

/// Fails where any live text lacks a value that a public text must have.
pub(super) async fn ensure_all_whole(edit: &Edit<'_>) -> Result<()> {
    let texts = if edit.head.type_id.is_some() { edit.texts().await? } else { Vec::new() };
    let errors =
        Vec::from_iter(texts.iter().filter_map(|own| edit.ensure_whole(&own.translation.locale, &own.text).err()));
    if errors.is_empty() { Ok(()) } else { Err(Error::merge(errors.into_iter().map(Some))) }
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
    apply_times(&mut edit).await?;
    edit.commit_and_read(None).await
}

/// Publishes and unpublishes each article whose time has come. Any number of servers may run it at once.
pub async fn follow_the_clock(app: &App) -> Result<()> {
    // Each round can let the children that waited for it appear.
    for _ in 0..=MAX_ANCESTORS {
        let due = due(app.store.watch(), app.clock.now()).await?;
        if due.is_empty() {
            break;
        }
        for batch in due.chunks(100) {
            let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
            for &id in batch {
                if let Some(head) = edit::editable(write.db(), Actor::CLOCK, article::Column::Id.eq(id)).await? {
                    let mut edit = Edit::of(app, write, head);
                    apply_times(&mut edit).await?;
                    write = edit.finish().await?;
                }
            }
            write.commit().await?;
        }
    }
    Ok(())
}

/// The articles that are to appear or to expire, without those that wait for their parent.
async fn due(db: &Db, now: Time) -> Result<Vec<i64>> {
    let appearing = conditions::has_status(Status::Scheduled).add(article::Column::SortAt.lte(now));
    let appearing = article::Entity::find().filter(appearing).order_by_asc(article::Column::SortAt).select_only();
    let appearing: Vec<(i64, String)> =
        appearing.columns([article::Column::Id, article::Column::Lineage]).into_tuple().all(db).await?;
    let parents = Vec::from_iter(appearing.iter().map(|(_, lineage)| Lineage::from_stored(lineage.clone()).parent()));
    let awaited = never_public(db, parents.iter().flatten().copied()).await?;
    let ready = appearing.iter().zip(parents).filter(|(_, parent)| parent.is_none_or(|id| !awaited.contains(&id)));
    let expiring =
        db.column(article::Entity::find().filter(article::Column::ExpiresAt.lte(now)), article::Column::Id).await?;
    Ok(ready.map(|((id, _), _)| *id).chain::<Vec<_>>(expiring).collect())
}

/// Those of these articles that have no public slug to give a child.
async fn never_public(db: &Db, ids: impl IntoIterator<Item = i64>) -> Result<HashSet<i64>> {
    let hidden = article::Entity::find()
        .filter(conditions::published().not())
        .filter(article::Column::LastPublicSlugs.is_null());
    let mut found = HashSet::new();
    for ids in Vec::from_iter(ids).chunks(VALUES_IN_STATEMENT) {
        found.extend(
            db.column::<i64>(
                hidden.clone().filter(article::Column::Id.is_in(ids.iter().copied())),
                article::Column::Id,
            )
            .await?,
        );
    }
    Ok(found)
}

/// Applies a due expiry or publication. An article whose two times both passed while no server ran never appears.
async fn apply_times(edit: &mut Edit<'_>) -> Result<()> {
    let now = edit.write.now;
    if edit.head.expires_at.take_if(|at| *at <= now).is_some() {
        withdraw(edit, Status::Draft);
    } else if edit.head.status == Status::Scheduled
        && edit.head.sort_time() <= now
        && never_public(edit.db(), edit.head.lineage.parent()).await?.is_empty()
    {
        (edit.head.status, edit.on_obstacle) = (Status::Published, OnObstacle::GiveWay);
    }
    Ok(())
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
    let status = status_for(at, now);
    if status != edit.head.status || status == Status::Scheduled && Some(at) != edit.head.published_at {
        ensure_parent_is_ready(edit.db(), &edit.head.lineage, status, at).await.map_err(|error| error.about("id"))?;
    }
    if edit.head.status == Status::Draft {
        handover::end_with_draft(edit).await?;
    }
    set(edit, status, Some(at));
    Ok(())
}

/// Fails unless the parent, if there is one, is published, or is scheduled no later than a scheduled child's `at`.
pub(super) async fn ensure_parent_is_ready(db: &Db, lineage: &Lineage, status: Status, at: Time) -> Result<()> {
    let Some(parent_id) = lineage.parent() else { return Ok(()) };
    let in_time = conditions::has_status(Status::Scheduled).add(article::Column::SortAt.lte(at));
    let ready =
        Condition::any().add(conditions::published()).add_option((status == Status::Scheduled).then_some(in_time));
    let is_ready = article::Entity::find_by_id(parent_id).filter(ready).exists(db).await?;
    if is_ready { Ok(()) } else { Err(Problem::not_allowed(message!("parent-not-published")).at("parentId")) }
}

/// The status of an article that is to appear at `at`.
pub(super) fn status_for(at: Time, now: Time) -> Status {
    if at > now { Status::Scheduled } else { Status::Published }
}

/// Makes the article a draft or deleted, whatever its slug meets then. The date of a publication that took place is kept.
pub(super) fn withdraw(edit: &mut Edit, status: Status) {
    edit.on_obstacle = OnObstacle::GiveWay;
    set(edit, status, edit.head.published_at.filter(|_| edit.head.status != Status::Scheduled));
}

pub(super) fn set(edit: &mut Edit, status: Status, published_at: Option<Time>) {
    (edit.head.status, edit.head.published_at) = (status, published_at);
}
