//! What the resolvers of one request share.

use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use async_graphql::Context;

use super::loaders::Loaders;
use crate::{
    domain::{Actor, Client, Error, Result},
    features::App,
};

/// The cost of a query is an estimate; this bounds what it really reads.
const MAX_REPLY_BYTES: usize = 64 << 20;
/// What a value takes in memory, on top of its text, while the reply is built.
const VALUE_BYTES: usize = 256;

pub struct Scope {
    pub app: Arc<App>,
    pub actor: Actor,
    pub client: Client,
    loaders: Mutex<Option<Arc<Loaders>>>,
    reply_bytes: AtomicUsize,
    is_private: AtomicBool,
}

impl Scope {
    pub fn new(app: Arc<App>, actor: Actor, client: Client) -> Self {
        Self { app, actor, client, loaders: Mutex::default(), reply_bytes: 0.into(), is_private: false.into() }
    }

    pub fn of<'a>(context: &Context<'a>) -> &'a Self {
        context.data_unchecked::<Arc<Self>>()
    }

    /// For a mutation, after which nothing that was loaded before may be used.
    pub fn for_write<'a>(context: &Context<'a>) -> &'a Self {
        let scope = Self::of(context);
        scope.loaders.lock().unwrap_or_else(PoisonError::into_inner).take();
        scope.keep_private();
        scope
    }

    pub fn loaders(&self) -> Arc<Loaders> {
        let mut loaders = self.loaders.lock().unwrap_or_else(PoisonError::into_inner);
        loaders.get_or_insert_with(|| Arc::new(Loaders::new(&self.app, self.actor))).clone()
    }

    /// Keeps the reply out of every cache.
    pub fn keep_private(&self) {
        self.is_private.store(true, Relaxed);
    }

    pub fn is_private(&self) -> bool {
        self.is_private.load(Relaxed)
    }

    /// Call it before reading or copying `bytes` of text into the reply.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        if self.reply_bytes.fetch_add(bytes, Relaxed) + bytes > MAX_REPLY_BYTES {
            let limit = MAX_REPLY_BYTES >> 20;
            return Err(Error::Refused(format!("The reply would be larger than {limit} MiB. Ask for smaller pages.")));
        }
        Ok(())
    }

    /// Call it for a list whose length the cost could only guess.
    pub fn spend_on_list(&self, context: &Context, length: usize) -> Result<()> {
        self.spend(length * context.field().selection_set().count() * VALUE_BYTES)
    }
}
