//! A cache of bounded size whose entries hold until something that they rest on changes.

use std::sync::Arc;

use quick_cache::{Weighter, sync};

use super::Stamp;
use crate::domain::Subject;

/// What an entry costs beyond its bytes: the table's slot, the allocations' headers and their rounding.
const ENTRY_OVERHEAD: usize = 256;

pub trait Weigh {
    fn bytes(&self) -> usize;
}

pub struct Cache<V> {
    /// The eviction policy (S3-FIFO) keeps a flood of keys that are asked for once from pushing out hot ones.
    entries: Option<sync::Cache<Key, Arc<Entry<V>>, ByBytes>>,
}

type Key = Box<[u8]>;

struct Entry<V> {
    value: V,
    generation: u64,
    subjects: Vec<Subject>,
}

#[derive(Clone)]
struct ByBytes;

impl<V: Weigh> Weighter<Key, Arc<Entry<V>>> for ByBytes {
    fn weight(&self, key: &Key, entry: &Arc<Entry<V>>) -> u64 {
        // Allocators round sizes up by as much as a quarter.
        ((key.len() + entry.value.bytes() + size_of_val(&*entry.subjects)) * 5 / 4 + ENTRY_OVERHEAD) as u64
    }
}

/// A freshly computed value, and who else may have it.
pub enum Fresh<V> {
    /// Cached until anything changes.
    Keep(V),
    /// Cached until one of these subjects changes. With no subjects, it is like `Keep`.
    KeepFor(V, Vec<Subject>),
    /// Shared only with callers that are already waiting: for failures, and answers not worth the room.
    Once(V),
    /// Neither cached nor shared with waiting callers.
    Private(V),
}

impl<V: Clone> Fresh<V> {
    pub fn value(&self) -> &V {
        let (Self::Keep(value) | Self::KeepFor(value, _) | Self::Once(value) | Self::Private(value)) = self;
        value
    }

    pub fn into_value(self) -> V {
        let (Self::Keep(value) | Self::KeepFor(value, _) | Self::Once(value) | Self::Private(value)) = self;
        value
    }

    fn entry(&self, stamp: Stamp) -> Option<Arc<Entry<V>>> {
        let subjects = match self {
            Self::Private(_) => return None,
            Self::KeepFor(_, subjects) => subjects.clone(),
            _ => Vec::new(),
        };
        Some(Entry { value: self.value().clone(), generation: stamp.generation, subjects }.into())
    }
}

impl<V: Clone + Weigh> Cache<V> {
    /// Makes a cache of `bytes`. With 0, nothing is cached.
    pub fn new(bytes: usize) -> Self {
        Self { entries: (bytes > 0).then(|| sync::Cache::with_weighter(bytes / 2048, bytes as u64, ByBytes)) }
    }

    /// The cached value, or else what `compute` gives. Callers that miss the same key wait for one of them.
    /// Without a `stamp`, the cache is bypassed.
    pub async fn get<F>(&self, stamp: Option<Stamp<'_>>, key: &[&[u8]], compute: impl FnOnce() -> F) -> V
    where
        F: Future<Output = Fresh<V>>,
    {
        // The future is boxed, so that a hit does not pay for the size of the work it skips.
        let compute = || Box::pin(compute());
        let (Some(entries), Some(stamp)) = (&self.entries, stamp) else { return compute().await.into_value() };
        let key = key.concat().into_boxed_slice();
        let slot = loop {
            match entries.get_value_or_guard_async(&key).await {
                Ok(entry) if stamp.accepts(entry.generation, &entry.subjects) => return entry.value.clone(),
                Ok(stale) => _ = entries.remove_if(&key, |entry| Arc::ptr_eq(entry, &stale)),
                Err(slot) => break slot,
            }
        };
        let fresh = compute().await;
        if let Some(entry) = fresh.entry(stamp) {
            slot.insert(entry).ok();
        }
        if let Fresh::Once(_) = fresh {
            entries.remove(&key);
        }
        fresh.into_value()
    }

    /// Reads an entry without waiting. Callers that must not wait for each other use this and [`Self::put`].
    pub fn peek(&self, stamp: Option<Stamp>, key: &[&[u8]]) -> Option<V> {
        let (stamp, entry) = (stamp?, self.entries.as_ref()?.get(&*key.concat())?);
        stamp.accepts(entry.generation, &entry.subjects).then(|| entry.value.clone())
    }

    pub fn put(&self, stamp: Option<Stamp>, key: &[&[u8]], fresh: Fresh<V>) -> V {
        if let (Some(entries), Some(stamp), Fresh::Keep(_) | Fresh::KeepFor(..)) = (&self.entries, stamp, &fresh)
            && let Some(entry) = fresh.entry(stamp)
        {
            entries.insert(key.concat().into(), entry);
        }
        fresh.into_value()
    }
}

impl Weigh for Arc<str> {
    fn bytes(&self) -> usize {
        self.len()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures_util::future::join_all;

    use super::*;

    impl Weigh for u32 {
        fn bytes(&self) -> usize {
            4
        }
    }

    /// What five callers get who all ask while the first is still computing.
    async fn five_at_once(cache: &Cache<u32>, computed: &Cell<u32>, fresh: fn(u32) -> Fresh<u32>) -> Vec<u32> {
        let compute = || async {
            tokio::task::yield_now().await;
            fresh(computed.replace(computed.get() + 1))
        };
        join_all((0..5).map(|_| cache.get(Some(Stamp::FOREVER), &[b"key"], compute))).await
    }

    #[tokio::test]
    async fn callers_that_miss_together_share_one_value_unless_it_is_private() {
        let (cache, computed) = (Cache::new(1 << 20), Cell::new(0));
        assert_eq!(five_at_once(&cache, &computed, Fresh::Once).await, [0; 5]);
        let mut private = five_at_once(&cache, &computed, Fresh::Private).await;
        private.sort_unstable();
        assert_eq!(private, [1, 2, 3, 4, 5]);
        assert_eq!(five_at_once(&cache, &computed, Fresh::Keep).await, [6; 5]);
        assert_eq!(five_at_once(&cache, &computed, Fresh::Keep).await, [6; 5]);
    }
}
