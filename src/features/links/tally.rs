//! Clicks that are not known to be written yet.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::domain::ClickDimension;

/// The most values held for a link, day and dimension. More than are stored, so made-up ones rarely crowd those out.
const MAX_VALUES: usize = 100;

/// What is known of a click, in the order of [`ClickDimension::ALL`].
pub type ClickSource<'a> = [Option<&'a str>; 4];

pub struct Tally {
    /// Names this process in `click_writers`.
    pub writer: i64,
    unwritten: Mutex<Unwritten>,
}

#[derive(Default)]
struct Unwritten {
    /// The counts that are in no batch yet, by link id and UTC day.
    counts: HashMap<(i64, i64), Counts>,
    /// The batch being written. It is retried unchanged, because a commit whose answer was lost may have gone through.
    batch: Option<Arc<Batch>>,
}

#[derive(Default)]
pub struct Counts {
    pub clicks: i64,
    /// Each dimension's values with their clicks, in the order in which the values first came.
    values: [Vec<(Box<str>, i64)>; 4],
}

pub struct Batch {
    pub id: i64,
    /// The counts, sorted by link and day so that every server locks their rows in the same order.
    pub rows: Vec<((i64, i64), Counts)>,
}

impl Counts {
    pub fn by(&self, dimension: ClickDimension) -> &[(Box<str>, i64)] {
        &self.values[dimension as usize]
    }
}

impl Tally {
    pub fn new() -> Self {
        Self { writer: rand::random(), unwritten: Mutex::default() }
    }

    pub fn add(&self, link_id: i64, day: i64, click_source: ClickSource) {
        let mut unwritten = self.lock();
        let counts = unwritten.counts.entry((link_id, day)).or_default();
        counts.clicks += 1;
        for (values, value) in counts.values.iter_mut().zip(click_source) {
            let Some(value) = value else { continue };
            match values.iter().position(|(known, _)| **known == *value) {
                Some(at) => values[at].1 += 1,
                None if values.len() < MAX_VALUES => values.push((value.into(), 1)),
                None => {}
            }
        }
    }

    pub fn clicks(&self) -> i64 {
        let unwritten = self.lock();
        let batched = unwritten.batch.iter().flat_map(|batch| &batch.rows).map(|(_, counts)| counts);
        unwritten.counts.values().chain(batched).map(|counts| counts.clicks).sum()
    }

    pub fn has_batch(&self) -> bool {
        self.lock().batch.is_some()
    }

    pub fn next_batch(&self) -> Option<Arc<Batch>> {
        let mut unwritten = self.lock();
        if unwritten.batch.is_none() && !unwritten.counts.is_empty() {
            let mut rows: Vec<_> = unwritten.counts.drain().collect();
            rows.sort_unstable_by_key(|&(key, _)| key);
            unwritten.batch = Some(Arc::new(Batch { id: rand::random(), rows }));
        }
        unwritten.batch.clone()
    }

    pub fn forget_batch(&self) {
        self.lock().batch = None;
    }

    fn lock(&self) -> MutexGuard<'_, Unwritten> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
