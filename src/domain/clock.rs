//! The clock, which a test can move.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use chrono::Utc;

use super::Time;

/// The time as a server sees it: the system's, plus whatever a test has added.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    ahead_ms: Arc<AtomicI64>,
}

impl Clock {
    /// Moves this clock and its clones forward.
    pub fn advance(&self, span: Duration) {
        self.ahead_ms.fetch_add(span.as_millis() as i64, Ordering::Relaxed);
    }

    pub fn now(&self) -> Time {
        Time(Utc::now().timestamp_millis() + self.ahead_ms.load(Ordering::Relaxed))
    }
}
