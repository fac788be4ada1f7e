//! How caches learn of events: their own server's at once, and other servers' from the log.

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicI64, AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use entity::event;
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, FromQueryResult, QueryFilter, sea_query::Query};

use super::{Db, log};
use crate::domain::{Cached, ChangeType, EventType, Outdated, Result, Subject};

/// How long caches are trusted after a poll. Other servers' writes thus show within a second.
const TRUST: Duration = Duration::from_millis(900);
/// Past this many events, dropping everything is quicker than reading them.
const MOST_EVENTS_READ: i64 = 2000;
/// Subjects are hashed into this many slots. Two that share one only end each other's cached replies early.
const SLOTS: usize = 1 << 14;
const TYPE_SLOTS: usize = 1 << 8;

pub struct Freshness {
    /// One generation for each [`Cached`]. They are local, so they rise even where a restored database counts lower.
    generations: [AtomicU64; 3],
    /// The generation of content in which each subject last changed.
    changed_in: Box<[AtomicU64]>,
    noting: Mutex<()>,
    /// The last event of the log that the caches know of.
    known: AtomicI64,
    reading: tokio::sync::Mutex<()>,
    started: Instant,
    trusted_until_ms: AtomicU64,
}

/// One moment in a server's changes. Take it before the query whose result it stamps.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    pub(super) generation: u64,
    changed_in: &'a [AtomicU64],
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "event::Entity")]
struct Logged {
    kind: EventType,
    change: Option<ChangeType>,
    article_id: Option<i64>,
}

#[derive(FromQueryResult)]
struct Head {
    id: i64,
}

impl Stamp<'_> {
    #[cfg(test)]
    pub const FOREVER: Self = Self { generation: 0, changed_in: &[] };

    /// Whether what was read in an `earlier` generation still holds. Without `subjects`, any change ends it.
    pub(super) fn accepts(self, earlier: u64, subjects: &[Subject]) -> bool {
        let is_unchanged =
            |&subject| self.changed_in.get(slot(subject)).is_some_and(|last| last.load(SeqCst) <= earlier);
        earlier >= self.generation || !subjects.is_empty() && subjects.iter().all(is_unchanged)
    }
}

impl Freshness {
    /// The stamp of the present moment, or `None` while this server cannot tell what has changed.
    pub fn stamp(&self, cached: Cached) -> Option<Stamp<'_>> {
        let is_trusted = self.elapsed_ms() < self.trusted_until_ms.load(SeqCst);
        let changed_in = if cached == Cached::Content { &*self.changed_in } else { &[] };
        is_trusted.then(|| Stamp { generation: self.generations[cached as usize].load(SeqCst), changed_in })
    }

    pub async fn poll(&self, db: &Db) -> Result<()> {
        let (asked_at, known) = (self.elapsed_ms(), self.known.load(SeqCst));
        let head = db.all::<Head>(Query::select().expr_as(log::head(), "id")).await?.pop().map_or(0, |head| head.id);
        if head < known {
            // The database was put back to an earlier state.
            let _reading = self.reading.lock().await;
            self.note_everything();
            self.generations[Cached::Revisions as usize].fetch_add(1, SeqCst);
            self.known.store(head, SeqCst);
        }
        self.catch_up(db, head).await?;
        self.trusted_until_ms.store(asked_at + TRUST.as_millis() as u64, SeqCst);
        Ok(())
    }

    /// Reads the log up to `head`, so that no cache gives what those events have changed.
    pub async fn catch_up(&self, db: &Db, head: i64) -> Result<()> {
        if head <= self.known.load(SeqCst) {
            return Ok(());
        }
        let _reading = self.reading.lock().await;
        let known = self.known.load(SeqCst);
        if head - known > MOST_EVENTS_READ {
            self.note_everything();
        } else if head > known {
            let events: Vec<Logged> = event::Entity::find()
                .filter(event::Column::Id.between(known + 1, head))
                .into_partial_model()
                .all(db)
                .await?;
            let outdated = events.iter().map(|one| Outdated::by(one.kind, one.article_id, one.change.is_some()));
            self.note(&log::with_types(db, outdated.collect()).await?);
        }
        self.known.fetch_max(head, SeqCst);
        Ok(())
    }

    pub(super) fn note(&self, outdated: &[Outdated]) {
        let links = outdated.iter().any(|one| one.links);
        match outdated.iter().any(|one| one.all_articles) {
            true => self.raise(0..SLOTS, links),
            false => self.raise(outdated.iter().flat_map(|one| one.subjects()).map(slot), links),
        }
    }

    pub fn note_everything(&self) {
        self.raise(0..SLOTS, true);
    }

    /// Starts a new generation. The slots are written first, so that whoever sees the generation sees them too.
    fn raise(&self, slots: impl Iterator<Item = usize>, links: bool) {
        let _noting = self.noting.lock().unwrap_or_else(PoisonError::into_inner);
        let content = &self.generations[Cached::Content as usize];
        let next = content.load(SeqCst) + 1;
        let mut slots = slots.peekable();
        if slots.peek().is_some() {
            slots.for_each(|slot| self.changed_in[slot].store(next, SeqCst));
            content.store(next, SeqCst);
        }
        self.generations[Cached::Links as usize].fetch_add(links.into(), SeqCst);
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Default for Freshness {
    fn default() -> Self {
        Self {
            generations: Default::default(),
            changed_in: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(),
            noting: Mutex::default(),
            known: AtomicI64::new(0),
            reading: Default::default(),
            started: Instant::now(),
            trusted_until_ms: AtomicU64::new(0),
        }
    }
}

fn slot(subject: Subject) -> usize {
    match subject {
        Subject::Redirects => 0,
        Subject::Type(id) => 1 + id as usize % (TYPE_SLOTS - 1),
        Subject::Article(id) => TYPE_SLOTS + id as usize % (SLOTS - TYPE_SLOTS),
    }
}
