//! Announces the published articles that show a changed author, tag or file: the first batch with the change, and the
//! rest in batches afterwards, so that no write grows with the site.

use std::time::Duration;

use entity::{announcement, article, avatar, media_use, tag};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait, SelectExt,
    sea_query::IntoCondition,
};
use strum::{Display, EnumString};

use super::{App, addresses::announcements, conditions};
use crate::{
    domain::{Actor, Error, Event, EventType, Result},
    store::{Db, Lock, Write},
};

pub const ARTICLES_IN_BATCH: usize = 500;
const SUBJECTS_IN_BATCH: u64 = 20;
/// Articles past the first batch wait this long, so that edits in a row are announced once.
const SETTLING: Duration = Duration::from_secs(2);

/// A thing that any number of articles can show. The variants' names are stored in the database.
#[derive(Clone, Copy, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Shown {
    Author,
    Tag,
    /// A file as a cover, an avatar or a value, which is where its description is served.
    File,
}

impl Shown {
    /// The condition for articles that show the author, tag or file with this `id`.
    pub fn by(self, id: i64) -> Condition {
        match self {
            Self::Author => article::Column::AuthorId.eq(id).into_condition(),
            Self::Tag => {
                let own = tag::Entity::find().filter(tag::Column::KnownId.eq(id)).select_only();
                article::Column::Id.in_subquery(own.column(tag::Column::ArticleId).into_query()).into_condition()
            }
            Self::File => {
                let own = avatar::Entity::find().filter(avatar::Column::MediaId.eq(id)).select_only();
                let as_avatar =
                    article::Column::AuthorId.in_subquery(own.column(avatar::Column::AccountId).into_query());
                let held = media_use::Entity::find()
                    .filter(media_use::Column::MediaId.eq(id))
                    .filter(media_use::Column::IsValue.eq(true));
                let held =
                    held.filter(media_use::Column::Staged.eq(false)).select_only().column(media_use::Column::ArticleId);
                Condition::any()
                    .add(article::Column::CoverId.eq(id))
                    .add(as_avatar)
                    .add(article::Column::Id.in_subquery(held.into_query()))
            }
        }
    }
}

pub async fn announce(app: &App, write: &mut Write, shown: Shown, id: i64) -> Result<()> {
    let mut first = next_published(write.db(), shown.by(id), ARTICLES_IN_BATCH + 1).await?;
    if first.len() > ARTICLES_IN_BATCH {
        first.pop();
        let (after_id, due_at) = (first[ARTICLES_IN_BATCH - 1], write.now + SETTLING);
        announcement::Entity::delete_by_id((shown.to_string(), id)).exec(write.db()).await?;
        let rest = announcement::Model { subject: shown.to_string(), subject_id: id, after_id, due_at };
        announcement::Entity::insert(rest.into_active_model()).exec_without_returning(write.db()).await?;
        outdate_all(write);
    }
    announcements::emit_updated(app, write, &first, Event::new(EventType::ArticleAffected)).await
}

/// Announces those of a batch of articles that are published.
pub async fn announce_these(app: &App, write: &mut Write, ids: &[i64]) -> Result<()> {
    let chosen = article::Column::Id.is_in(ids.iter().copied()).into_condition();
    let published = next_published(write.db(), chosen, ids.len()).await?;
    announcements::emit_updated(app, write, &published, Event::new(EventType::ArticleAffected)).await
}

/// Ends every server's cached replies, for articles that are announced later.
pub fn outdate_all(write: &mut Write) {
    write.emit(Event::new(EventType::ArticleAffected));
}

/// Announces one batch of the waiting articles. One that shows several changed things is announced once.
pub async fn announce_next(app: &App) -> Result<()> {
    let due = announcement::Entity::find().filter(announcement::Column::DueAt.lte(app.clock.now()));
    if !due.clone().exists(app.store.watch()).await? {
        return Ok(());
    }
    let mut write = app.write_as(Actor::CLOCK, Lock::State).await?;
    let rows = due.order_by_asc(announcement::Column::DueAt).limit(SUBJECTS_IN_BATCH).all(write.db()).await?;
    let Some(start) = rows.iter().map(|row| row.after_id).min() else { return Ok(()) };
    let mut waiting = Condition::any();
    for row in &rows {
        let showing = row.subject.parse::<Shown>().map_err(Error::internal)?.by(row.subject_id);
        waiting = waiting.add(Condition::all().add(showing).add(article::Column::Id.gt(row.after_id)));
    }
    let chosen = Condition::all().add(article::Column::Id.gt(start)).add(waiting);
    let ids = next_published(write.db(), chosen, ARTICLES_IN_BATCH).await?;
    for row in rows {
        announcement::Entity::delete_by_id((row.subject.clone(), row.subject_id)).exec(write.db()).await?;
        if let Some(&last_id) = ids.get(ARTICLES_IN_BATCH - 1) {
            let rest = announcement::Model { after_id: row.after_id.max(last_id), ..row };
            announcement::Entity::insert(rest.into_active_model()).exec_without_returning(write.db()).await?;
        }
    }
    announcements::emit_updated(app, &mut write, &ids, Event::new(EventType::ArticleAffected)).await?;
    write.commit().await
}

async fn next_published(db: &Db, chosen: Condition, count: usize) -> Result<Vec<i64>> {
    let all = article::Entity::find().filter(conditions::published()).filter(chosen).order_by_asc(article::Column::Id);
    db.column(all.limit(count as u64), article::Column::Id).await
}
