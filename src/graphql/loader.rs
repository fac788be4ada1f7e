//! A `dataloader` whose batches do not depend on timing.
//!
//! The crate starts a batch after a fixed number of yields, which the fields of a long page can miss while they
//! queue for its mutex. So each id is also noted here at once, and a batch waits until no field is moving.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use dataloader::{BatchFn, cached};
use futures_util::future::BoxFuture;
use tokio::task::{unconstrained, yield_now};

use crate::{
    domain::{Actor, Error, Result},
    features::App,
};

/// Well under either engine's limit on bound values.
const MAX_IDS_IN_STATEMENT: usize = 5000;
const QUIET_YIELDS: usize = 4;

type Fetch<V> = for<'a> fn(&'a App, Actor, &'a [i64]) -> BoxFuture<'a, Result<HashMap<i64, V>>>;
type Loaded<V> = Result<Option<Arc<V>>>;

/// What the loaders of one request share.
pub struct Source {
    app: Arc<App>,
    actor: Actor,
    /// Rises whenever a field begins or ends a load.
    moves: AtomicUsize,
}

pub struct Loader<V: Send + Sync> {
    batches: cached::Loader<i64, Loaded<V>, Batch<V>>,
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
        Arc::new(Self { app, actor, moves: AtomicUsize::new(0) })
    }

    /// Ends early once `is_waiting` no longer holds, or the fields that finish would keep the others waiting.
    async fn until_quiet(&self, is_waiting: impl Fn() -> bool) {
        let mut before = self.moves.fetch_add(1, Relaxed) + 1;
        while is_waiting() {
            for _ in 0..QUIET_YIELDS {
                yield_now().await;
            }
            if std::mem::replace(&mut before, self.moves.load(Relaxed)) == before {
                return;
            }
        }
    }
}

impl<V: Send + Sync> Loader<V> {
    pub fn new(source: &Arc<Source>, fetch: Fetch<V>) -> Self {
        let ids = Arc::<Mutex<Ids>>::default();
        let batch = Batch { fetch, source: source.clone(), ids: ids.clone() };
        Self { batches: cached::Loader::new(batch).with_yield_count(0), source: source.clone(), ids }
    }

    pub async fn load(&self, id: i64) -> Loaded<V> {
        lock(&self.ids).note(id);
        self.source.until_quiet(|| lock(&self.ids).waiting.contains(&id)).await;
        // Boxed, because every field of a type is allocated at the size of its largest resolver.
        let load = || unconstrained(Box::pin(self.batches.try_load(id)));
        let loaded = match load().await {
            // The batch is lost when the field that ran it is dropped after a sibling's error.
            Err(_) => load().await,
            loaded => loaded,
        };
        self.source.moves.fetch_add(1, Relaxed);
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
        for ids in Vec::from_iter(ids).chunks(MAX_IDS_IN_STATEMENT) {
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
