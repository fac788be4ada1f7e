//! A cache of bounded size whose entries hold for one generation of changes.

use std::sync::atomic::{AtomicU64, Ordering};

use quick_cache::{Weighter, sync};

/// What an entry costs beyond its bytes: the table's slot, the allocations' headers and their rounding.
const ENTRY_OVERHEAD: usize = 256;

pub trait Weigh {
    fn bytes(&self) -> usize;
}

pub struct Cache<V> {
    /// Its eviction (S3-FIFO) keeps a flood of keys that are asked for once from pushing out hot ones.
    entries: Option<sync::Cache<Key, V, ByBytes>>,
    newest: AtomicU64,
}

type Key = (u64, Box<[u8]>);

#[derive(Clone)]
struct ByBytes;

impl<V: Weigh> Weighter<Key, V> for ByBytes {
    fn weight(&self, (_, key): &Key, value: &V) -> u64 {
        // Allocators round sizes up by as much as a quarter.
        ((key.len() + value.bytes()) * 5 / 4 + ENTRY_OVERHEAD) as u64
    }
}

/// A freshly computed value, and who else may have it.
pub enum Fresh<V> {
    Keep(V),
    /// Only for callers that are already waiting: failures, and answers not worth the room.
    Once(V),
    /// For nobody else.
    Private(V),
}

impl<V> Fresh<V> {
    pub fn into_value(self) -> V {
        let (Self::Keep(value) | Self::Once(value) | Self::Private(value)) = self;
        value
    }
}

impl<V: Clone + Weigh> Cache<V> {
    /// With no room, nothing is cached.
    pub fn new(bytes: usize) -> Self {
        let entries = (bytes > 0).then(|| sync::Cache::with_weighter(bytes / 2048, bytes as u64, ByBytes));
        Self { entries, newest: AtomicU64::new(0) }
    }

    /// The cached value, or else what `compute` gives. Callers that miss the same key wait for one of them.
    /// Without a `generation`, the cache is bypassed.
    pub async fn get<F>(&self, generation: Option<u64>, key: &[&[u8]], compute: impl FnOnce() -> F) -> V
    where
        F: Future<Output = Fresh<V>>,
    {
        // Boxed, so that a hit does not pay for the size of the work it skips.
        let compute = || Box::pin(compute());
        let (Some(entries), Some(generation)) = (&self.entries, generation) else {
            return compute().await.into_value();
        };
        if self.newest.load(Ordering::Relaxed) < generation
            && self.newest.fetch_max(generation, Ordering::Relaxed) < generation
        {
            // Only to free the memory: older generations' keys are never asked for again.
            entries.clear();
        }
        let key = (generation, key.concat().into_boxed_slice());
        let slot = match entries.get_value_or_guard_async(&key).await {
            Ok(value) => return value,
            Err(slot) => slot,
        };
        let fresh = compute().await;
        if let Fresh::Keep(value) | Fresh::Once(value) = &fresh {
            slot.insert(value.clone()).ok();
        }
        if let Fresh::Once(_) = fresh {
            entries.remove(&key);
        }
        fresh.into_value()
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
        join_all((0..5).map(|_| cache.get(Some(1), &[b"key"], compute))).await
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
