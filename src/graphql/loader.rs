//! A `dataloader` whose batches do not depend on timing.
//!
//! The crate starts a batch after a fixed number of yields, which the fields of a long page can miss while they
//! queue for its mutex. So each id is also noted here at once, and a batch waits for the loaders before it.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use dataloader::{BatchFn, cached};
use futures_util::future::BoxFuture;
use tokio::{
    sync::Notify,
    task::{unconstrained, yield_now},
};

use crate::{
    domain::{Actor, Error, Result},
    features::App,
    store::VALUES_IN_STATEMENT,
};

const QUIET_YIELDS: usize = 4;

type Fetch<V> = for<'a> fn(&'a App, Actor, &'a [i64]) -> BoxFuture<'a, Result<HashMap<i64, V>>>;
type Loaded<V> = Result<Option<Arc<V>>>;

/// What one level loads can lead fields to ask a later one.
#[derive(Clone, Copy)]
pub enum Level {
    Nearby,
    Articles,
    Linking,
    Parts,
    RevisionIds,
    Versions,
    Leaf,
    Labels,
    Files,
    Descriptions,
}

/// What the loaders of one request share.
pub struct Source {
    app: Arc<App>,
    actor: Actor,
    /// How many loads have begun.
    asked: AtomicUsize,
    /// How many are under way, by level.
    loading: [AtomicUsize; Level::Descriptions as usize + 1],
    level_done: Notify,
}

/// One load that is under way, until it ends or its field is dropped.
struct Loading<'a>(&'a Source, Level);

pub struct Loader<V: Send + Sync> {
    batches: cached::Loader<i64, Loaded<V>, Batch<V>>,
    level: Level,
    source: Arc<Source>,
    ids: Arc<Mutex<Ids>>,
}

struct Batch<V> {
    fetch: Fetch<V>,
    source: Arc<Source>,
    ids: Arc<Mutex<Ids>>,
}

#[derive(Default)]
struct Ids {
    asked: HashSet<i64>,
    /// Those that no batch has taken yet.
    waiting: HashSet<i64>,
}

impl Source {
    pub fn new(app: Arc<App>, actor: Actor) -> Arc<Self> {
        Arc::new(Self {
            app,
            actor,
            asked: AtomicUsize::new(0),
            loading: Default::default(),
            level_done: Notify::new(),
        })
    }

    fn begin(&self, level: Level) -> Loading<'_> {
        self.asked.fetch_add(1, Relaxed);
        self.loading[level as usize].fetch_add(1, Relaxed);
        Loading(self, level)
    }

    /// Until earlier levels are done and fields have stopped asking, or another field's batch has taken the id.
    async fn until_gathered(&self, level: Level, is_waiting: impl Fn() -> bool) {
        while is_waiting() {
            let (before, level_done) = (self.asked.load(Relaxed), self.level_done.notified());
            if self.loading[..level as usize].iter().any(|count| count.load(Relaxed) > 0) {
                level_done.await;
                continue;
            }
            for _ in 0..QUIET_YIELDS {
                yield_now().await;
            }
            if self.asked.load(Relaxed) == before {
                return;
            }
        }
    }
}

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        if self.0.loading[self.1 as usize].fetch_sub(1, Relaxed) == 1 {
            self.0.level_done.notify_waiters();
        }
    }
}

impl<V: Send + Sync> Loader<V> {
    pub fn new(source: &Arc<Source>, level: Level, fetch: Fetch<V>) -> Self {
        let ids = Arc::<Mutex<Ids>>::default();
        let batch = Batch { fetch, source: source.clone(), ids: ids.clone() };
        Self { batches: cached::Loader::new(batch).with_yield_count(0), level, source: source.clone(), ids }
    }

    pub async fn load(&self, id: i64) -> Loaded<V> {
        lock(&self.ids).note(id);
        let _loading = self.source.begin(self.level);
        self.source.until_gathered(self.level, || lock(&self.ids).waiting.contains(&id)).await;
        // Boxed, because every field of a type is allocated at the size of its largest resolver.
        let load = || unconstrained(Box::pin(self.batches.try_load(id)));
        let loaded = match load().await {
            // The batch is lost when the field that ran it is dropped after a sibling's error.
            Err(_) => load().await,
            loaded => loaded,
        };

        loaded.map_err(Error::internal)?
    }

    /// For what a foreign key guarantees.
    pub async fn load_existing(&self, id: i64) -> Result<Arc<V>> {
        self.load(id).await?.ok_or_else(|| Error::internal(format!("a loader found no row {id}")))
    }
}

impl<T: Clone + Send + Sync> Loader<Vec<T>> {
    pub async fn load_list<U>(&self, id: i64, convert: fn(T) -> U) -> Result<Vec<U>> {
        Ok(self.load(id).await?.iter().flat_map(|items| items.iter().cloned().map(convert)).collect())
    }
}

impl<V: Send + Sync> BatchFn<i64, Loaded<V>> for Batch<V> {
    async fn load(&mut self, keys: &[i64]) -> HashMap<i64, Loaded<V>> {
        let mut ids = std::mem::take(&mut lock(&self.ids).waiting);
        ids.extend(keys);
        let mut loaded = HashMap::new();
        for ids in Vec::from_iter(ids).chunks(VALUES_IN_STATEMENT) {
            let mut found = (self.fetch)(&self.source.app, self.source.actor, ids).await;
            loaded.extend(ids.iter().map(|&id| match &mut found {
                Ok(found) => (id, Ok(found.remove(&id).map(Arc::new))),
                Err(error) => (id, Err(error.clone())),
            }));
        }
        loaded
    }
}

impl Ids {
    fn note(&mut self, id: i64) {
        if self.asked.insert(id) {
            self.waiting.insert(id);
        }
    }
}

fn lock(ids: &Mutex<Ids>) -> MutexGuard<'_, Ids> {
    ids.lock().unwrap_or_else(PoisonError::into_inner)
}
