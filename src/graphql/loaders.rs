//! Per-request loaders, which keep the number of statements from growing with the page.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use dataloader::{BatchFn, cached};
use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::{
    domain::{Actor, Error, Result},
    features::{
        App,
        accounts::{
            self, Author,
            keys::{self, ApiKey},
        },
        articles::{self, OldSlug, Translation},
        pins,
    },
};

/// Well under either engine's limit on bound values.
const MAX_BATCH: usize = 5000;
const QUIET_YIELDS: usize = 4;

pub struct Loaders {
    pub authors: Loader<Author>,
    pub api_keys: Loader<Vec<ApiKey>>,
    /// By article.
    pub translations: Loader<Vec<Translation>>,
    pub history: Loader<Vec<OldSlug>>,
    pub pinned: Loader<()>,
    /// By revision.
    pub bodies: Loader<String>,
    pub metadata: Loader<Value>,
}

impl Loaders {
    pub fn new(app: &Arc<App>, actor: Actor) -> Self {
        Self {
            authors: Loader::new(app, actor, |app, _, ids| Box::pin(accounts::authors(app, ids))),
            api_keys: Loader::new(app, actor, |app, _, ids| Box::pin(keys::of_accounts(app, ids))),
            translations: Loader::new(app, actor, |app, actor, ids| {
                Box::pin(articles::translations_of(app, actor, ids))
            }),
            history: Loader::new(app, actor, |app, actor, ids| Box::pin(articles::history_of(app, actor, ids))),
            pinned: Loader::new(app, actor, |app, actor, ids| {
                Box::pin(
                    async move { Ok(pins::among(app, actor, ids).await?.into_iter().map(|id| (id, ())).collect()) },
                )
            }),
            bodies: Loader::new(app, actor, |app, _, ids| Box::pin(articles::bodies(app, ids))),
            metadata: Loader::new(app, actor, |app, _, ids| Box::pin(articles::metadata(app, ids))),
        }
    }
}

type Fetch<V> = for<'a> fn(&'a App, Actor, &'a [i64]) -> BoxFuture<'a, Result<HashMap<i64, V>>>;
type Loaded<V> = Result<Option<Arc<V>>>;

pub struct Loader<V: Send + Sync> {
    batches: cached::Loader<i64, Loaded<V>, Batch<V>>,
    asked: AtomicUsize,
}

struct Batch<V> {
    app: Arc<App>,
    actor: Actor,
    fetch: Fetch<V>,
}

impl<V: Send + Sync> Loader<V> {
    fn new(app: &Arc<App>, actor: Actor, fetch: Fetch<V>) -> Self {
        let batches = cached::Loader::new(Batch { app: app.clone(), actor, fetch }).with_max_batch_size(MAX_BATCH);
        Self { batches, asked: AtomicUsize::new(0) }
    }

    pub async fn load(&self, id: i64) -> Loaded<V> {
        self.asked.fetch_add(1, Relaxed);
        until_quiet(&self.asked).await;
        // Unconstrained, or tokio's budget would cut a long page into many batches.
        let load = || tokio::task::unconstrained(self.batches.try_load(id));
        match load().await {
            Ok(loaded) => loaded,
            // The batch is lost when the field that ran it is dropped after a sibling's error.
            Err(_) => load().await.map_err(Error::internal)?,
        }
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
    async fn load(&mut self, ids: &[i64]) -> HashMap<i64, Loaded<V>> {
        let mut found = (self.fetch)(&self.app, self.actor, ids).await;
        let mut take = |id| found.as_mut().map(|found| found.remove(&id).map(Arc::new)).map_err(|error| error.clone());
        ids.iter().map(|&id| (id, take(id))).collect()
    }
}

/// Waits until fields stop asking. The crate's fixed number of yields alone lets the fields of a long page miss the batch.
async fn until_quiet(asked: &AtomicUsize) {
    loop {
        let before = asked.load(Relaxed);
        for _ in 0..QUIET_YIELDS {
            tokio::task::yield_now().await;
        }
        if asked.load(Relaxed) == before {
            return;
        }
    }
}
