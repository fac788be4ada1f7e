//! The change counters, by which caches learn of writes: their own server's at once, other servers' by a poll.

use std::{
    sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst},
    time::{Duration, Instant},
};

use super::{Db, sql};
use crate::domain::Result;

/// How long a poll vouches for the counters. It keeps other servers' writes under a second away.
const TRUST: Duration = Duration::from_millis(900);

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Content,
    Links,
}

pub struct Changes {
    counters: [Counter; 2],
    started: Instant,
    trusted_until_ms: AtomicU64,
}

#[derive(Default)]
struct Counter {
    last_seen: AtomicI64,
    /// Local, so that it rises even where a restored database counts from lower down.
    generation: AtomicU64,
}

impl Change {
    pub(super) async fn raise(self, db: &Db) -> Result<()> {
        let raise = sql!(match self {
            Self::Content => "UPDATE state SET content = content + 1",
            Self::Links => "UPDATE state SET links = links + 1",
        });
        db.run(raise).await.map(drop)
    }
}

impl Changes {
    /// A number that rises with each change, or `None` while this server cannot tell.
    /// Read it before the query whose result it stamps.
    pub fn generation(&self, change: Change) -> Option<u64> {
        let trusted = self.elapsed_ms() < self.trusted_until_ms.load(SeqCst);
        trusted.then(|| self.counters[change as usize].generation.load(SeqCst))
    }

    pub async fn poll(&self, db: &Db) -> Result<()> {
        let asked_at = self.elapsed_ms();
        let Some((content, links)) = db.value(sql!("SELECT content, links FROM state")).await? else { return Ok(()) };
        for (counter, value) in self.counters.iter().zip([content, links]) {
            if counter.last_seen.swap(value, SeqCst) != value {
                counter.generation.fetch_add(1, SeqCst);
            }
        }
        self.trusted_until_ms.store(asked_at + TRUST.as_millis() as u64, SeqCst);
        Ok(())
    }

    pub(super) fn note_own(&self, change: Change) {
        self.counters[change as usize].generation.fetch_add(1, SeqCst);
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Default for Changes {
    fn default() -> Self {
        Self { counters: Default::default(), started: Instant::now(), trusted_until_ms: AtomicU64::new(0) }
    }
}
