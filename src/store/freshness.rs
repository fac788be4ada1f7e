//! How caches learn of events: their own server's at once, other servers' by a poll.

use std::{
    sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst},
    time::{Duration, Instant},
};

use entity::state;
use sea_orm::EntityTrait;

use super::Db;
use crate::domain::{Cached, Result};

/// How long a poll vouches for the caches. It keeps other servers' writes under a second away.
const TRUST: Duration = Duration::from_millis(900);

pub struct Freshness {
    counters: [Counter; 2],
    started: Instant,
    trusted_until_ms: AtomicU64,
}

#[derive(Default)]
struct Counter {
    last_event: AtomicI64,
    /// Local, so that it rises even where a restored database counts from lower down.
    generation: AtomicU64,
}

impl Freshness {
    /// A number that rises with each change, or `None` while this server cannot tell.
    /// Read it before the query whose result it stamps.
    pub fn generation(&self, cached: Cached) -> Option<u64> {
        let trusted = self.elapsed_ms() < self.trusted_until_ms.load(SeqCst);
        trusted.then(|| self.counters[cached as usize].generation.load(SeqCst))
    }

    pub async fn poll(&self, db: &Db) -> Result<()> {
        let asked_at = self.elapsed_ms();
        let Some(state) = state::Entity::find().one(db).await? else { return Ok(()) };
        for (counter, event) in self.counters.iter().zip([state.content, state.links]) {
            if counter.last_event.swap(event, SeqCst) != event {
                counter.generation.fetch_add(1, SeqCst);
            }
        }
        self.trusted_until_ms.store(asked_at + TRUST.as_millis() as u64, SeqCst);
        Ok(())
    }

    pub(super) fn note_own(&self, cached: Cached) {
        self.counters[cached as usize].generation.fetch_add(1, SeqCst);
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Default for Freshness {
    fn default() -> Self {
        Self { counters: Default::default(), started: Instant::now(), trusted_until_ms: AtomicU64::new(0) }
    }
}
