//! A `dataloader` whose batches do not depend on timing.
//!
//! The crate starts a batch after a fixed number of yields, which the fields of a long page can miss while they
//! queue for its mutex. So each id is also noted here at once, and a batch waits for the loaders before it.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    fmt::Debug,
    hash::Hash,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use dataloader::{BatchFn, cached};
use futures_util::{TryFutureExt, future::BoxFuture};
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

type Found<'a, K, V> = BoxFuture<'a, Result<HashMap<K, V>>>;
type Fetch<K, V> = for<'a> fn(&'a App, Actor, &'a [K]) -> Found<'a, K, V>;
/// Values lose their type within a loader, so that the crate's code is compiled once for each type of key.
#[derive(Clone)]
struct Value(Arc<dyn Any + Send + Sync>);

type UntypedFetch<K> = Box<dyn for<'a> Fn(&'a App, Actor, &'a [K]) -> Found<'a, K, Value> + Send + Sync>;
type Loaded = Result<Option<Value>>;

pub trait Key: Clone + Debug + Eq + Hash + Send + Sync + 'static {}
impl<K: Clone + Debug + Eq + Hash + Send + Sync + 'static> Key for K {}

/// The order in which loaders run, since what one level loads can lead fields to ask a later one.
#[derive(Clone, Copy)]
pub enum Level {
    /// The look-ups at the top of a query, which are no loaders.
    Top,
    Nearby,
    Articles,
    Linking,
    Parts,
    /// Articles that values or a place in the tree lead to.
    Referenced,
    RevisionIds,
    Versions,
    Leaf,
    Labels,
    Files,
    Descriptions,
}

/// What the loaders of one request share.
pub struct Batching {
    app: Arc<App>,
    actor: Actor,
    /// How many loads have begun.
    asked: AtomicUsize,
    /// How many loads are under way, by level.
    loading: [AtomicUsize; Level::Descriptions as usize + 1],
    level_done: Notify,
}

/// One load that is under way, until it ends or its field is dropped.
pub struct Loading<'a>(&'a Batching, Level);

/// A request uses few of its loaders, so each is set up when it is first asked.
pub struct Loader<V, K: Key = i64> {
    batching: Arc<Batching>,
    level: Level,
    fetch: Fetch<K, V>,
    untyped: OnceLock<Box<Untyped<K>>>,
}

struct Untyped<K: Key> {
    batches: cached::Loader<K, Loaded, Batch<K>>,
    level: Level,
    batching: Arc<Batching>,
    keys: Arc<Mutex<Keys<K>>>,
}

struct Batch<K> {
    fetch: UntypedFetch<K>,
    batching: Arc<Batching>,
    keys: Arc<Mutex<Keys<K>>>,
}

struct Keys<K> {
    asked: HashSet<K>,
    /// The keys that no batch has taken yet.
    waiting: HashSet<K>,
}

impl Batching {
    pub fn new(app: Arc<App>, actor: Actor) -> Arc<Self> {
        Arc::new(Self {
            app,
            actor,
            asked: AtomicUsize::new(0),
            loading: Default::default(),
            level_done: Notify::new(),
        })
    }

    pub fn begin(&self, level: Level) -> Loading<'_> {
        self.asked.fetch_add(1, Relaxed);
        self.loading[level as usize].fetch_add(1, Relaxed);
        Loading(self, level)
    }

    /// Waits until earlier levels are done and fields have stopped asking, or another field's batch has taken the id.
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

impl<V: Send + Sync + 'static, K: Key> Loader<V, K> {
    pub fn new(batching: &Arc<Batching>, level: Level, fetch: Fetch<K, V>) -> Self {
        Self { batching: batching.clone(), level, fetch, untyped: OnceLock::new() }
    }

    pub async fn load(&self, key: K) -> Result<Option<Arc<V>>> {
        let (fetch, wrap) = (self.fetch, |found: HashMap<K, V>| {
            found.into_iter().map(|(key, own)| (key, Value(Arc::new(own)))).collect()
        });
        let untyped = self.untyped.get_or_init(|| {
            let fetch: UntypedFetch<K> =
                Box::new(move |app, actor, keys| Box::pin(fetch(app, actor, keys).map_ok(wrap)));
            Untyped::new(&self.batching, self.level, fetch).into()
        });
        Ok(untyped.load(key).await?.and_then(|value| value.0.downcast().ok()))
    }

    /// Loads a row that a foreign key guarantees.
    pub async fn load_existing(&self, key: K) -> Result<Arc<V>> {
        self.load(key.clone()).await?.ok_or_else(|| Error::internal(format!("a loader found no row {key:?}")))
    }
}

impl<T: Clone + Send + Sync + 'static> Loader<Vec<T>> {
    pub async fn load_list<U>(&self, id: i64, convert: fn(T) -> U) -> Result<Vec<U>> {
        Ok(self.load(id).await?.iter().flat_map(|items| items.iter().cloned().map(convert)).collect())
    }
}

impl<K: Key> Untyped<K> {
    fn new(batching: &Arc<Batching>, level: Level, fetch: UntypedFetch<K>) -> Self {
        let keys = Arc::new(Mutex::new(Keys { asked: HashSet::new(), waiting: HashSet::new() }));
        let batch = Batch { fetch, batching: batching.clone(), keys: keys.clone() };
        Self { batches: cached::Loader::new(batch).with_yield_count(0), level, batching: batching.clone(), keys }
    }

    async fn load(&self, key: K) -> Loaded {
        lock(&self.keys).note(&key);
        let _loading = self.batching.begin(self.level);
        self.batching.until_gathered(self.level, || lock(&self.keys).waiting.contains(&key)).await;
        // The future is boxed, because every field of a type is allocated at the size of its largest resolver.
        let load = || unconstrained(Box::pin(self.batches.try_load(key.clone())));
        let loaded = match load().await {
            // The batch is lost when the field that ran it is dropped after a sibling's error.
            Err(_) => load().await,
            loaded => loaded,
        };
        loaded.map_err(Error::internal)?
    }
}

impl<K: Key> BatchFn<K, Loaded> for Batch<K> {
    async fn load(&mut self, asked: &[K]) -> HashMap<K, Loaded> {
        let mut keys = std::mem::take(&mut lock(&self.keys).waiting);
        keys.extend(asked.iter().cloned());
        let mut loaded = HashMap::new();
        for keys in Vec::from_iter(keys).chunks(VALUES_IN_STATEMENT) {
            let mut found = (self.fetch)(&self.batching.app, self.batching.actor, keys).await;
            loaded
                .extend(keys.iter().map(|key| {
                    (key.clone(), found.as_mut().map(|all| all.remove(key)).map_err(|error| error.clone()))
                }));
        }
        loaded
    }
}

impl<K: Key> Keys<K> {
    fn note(&mut self, key: &K) {
        if self.asked.insert(key.clone()) {
            self.waiting.insert(key.clone());
        }
    }
}

/// For keys that pair an id with an argument: calls `fetch` once for each argument, with its ids.
pub async fn by_argument<A: Key, V, F>(
    keys: &[(i64, A)],
    fetch: impl Fn(Vec<i64>, A) -> F,
) -> Result<HashMap<(i64, A), V>>
where
    F: Future<Output = Result<HashMap<i64, V>>>,
{
    let (mut groups, mut found) = (HashMap::<A, Vec<i64>>::new(), HashMap::new());
    keys.iter().for_each(|(id, argument)| groups.entry(argument.clone()).or_default().push(*id));
    for (argument, ids) in groups {
        found
            .extend(fetch(ids, argument.clone()).await?.into_iter().map(|(id, value)| ((id, argument.clone()), value)));
    }
    Ok(found)
}

fn lock<K>(keys: &Mutex<Keys<K>>) -> MutexGuard<'_, Keys<K>> {
    keys.lock().unwrap_or_else(PoisonError::into_inner)
}
