//! Per-address limits on rare acts, counted exactly in this server's memory.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use crate::domain::{Error, Message, Result, Time};

pub struct Attempts<K> {
    max: usize,
    span: Duration,
    /// The refusal's first sentence.
    limit: Message,
    recent: Mutex<HashMap<K, VecDeque<Time>>>,
}

impl<K: Eq + Hash> Attempts<K> {
    pub fn new(max: usize, span: Duration, limit: Message) -> Self {
        Self { max, span, limit, recent: Mutex::default() }
    }

    pub fn spend(&self, key: K, now: Time) -> Result<()> {
        let mut recent = self.lock();
        // Sweeping just before the table would grow keeps it the size of what still counts.
        if recent.len() == recent.capacity() {
            recent.retain(|_, times| times.back().is_some_and(|&last| last + self.span > now));
            let kept = recent.len();
            recent.reserve(kept);
        }
        let times = recent.entry(key).or_default();
        times.retain(|&time| time + self.span > now);
        if times.len() >= self.max {
            let retry_after = now.seconds_until(times[0] + self.span);
            return Err(Error::RateLimited { limit: self.limit.clone(), retry_after });
        }
        times.push_back(now);
        Ok(())
    }

    /// Takes back the last attempt of `key`.
    pub fn refund(&self, key: &K) {
        self.lock().get_mut(key).and_then(VecDeque::pop_back);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, VecDeque<Time>>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
