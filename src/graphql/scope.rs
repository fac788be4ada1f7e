//! What the resolvers of one request share.

use std::{
    any::Any,
    collections::HashMap,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use async_graphql::{Context, Positioned, parser::types::Selection};
use tokio::sync::OnceCell;

use super::{loader::Level, loaders::Loaders, scalars::Nullable};
use crate::{
    domain::{Actor, Client, Error, Result, Subject, message, model::Model},
    features::App,
};

/// What a value takes in memory, on top of its text, while the reply is built.
const VALUE_BYTES: usize = 256;
const MAX_VALUES: usize = 250_000;

pub struct Scope {
    pub app: Arc<App>,
    pub actor: Actor,
    pub client: Client,
    /// The model whose schema the request was validated against.
    pub model: Arc<Model>,
    /// How many of the model's values and references the reply has.
    values: AtomicUsize,
    loaders: Mutex<Option<Arc<Loaders>>>,
    /// The results that aliases share, by a field's name and arguments. `None` if the query has no alias.
    shared: Option<Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>>,
    reply_bytes: AtomicUsize,
    max_reply_bytes: usize,
    is_private: AtomicBool,
    /// Whether a reader's token can change the reply.
    is_personal: AtomicBool,
    /// The subjects that the look-ups depend on, or `None` once one of them depends on everything.
    subjects: Mutex<Option<Vec<Subject>>>,
}

impl Scope {
    pub fn new(
        app: Arc<App>,
        model: Arc<Model>,
        actor: Actor,
        client: Client,
        max_reply_bytes: usize,
        has_aliases: bool,
    ) -> Self {
        Self {
            app,
            actor,
            client,
            model,
            values: 0.into(),
            loaders: Mutex::default(),
            shared: has_aliases.then(Mutex::default),
            reply_bytes: 0.into(),
            max_reply_bytes,
            is_private: false.into(),
            is_personal: false.into(),
            subjects: Mutex::new(Some(Vec::new())),
        }
    }

    /// Returns the scope for a field that promises nothing: the reply may depend on its caller and on any change.
    pub fn of<'a>(context: &Context<'a>) -> &'a Self {
        let scope = Self::public(context);
        scope.is_personal.store(true, Relaxed);
        scope
    }

    /// Returns the scope for a field that gives a reader what it gives anyone, and that any change may alter.
    pub fn public<'a>(context: &Context<'a>) -> &'a Self {
        let scope = Self::local(context);
        scope.rest_on(Vec::new());
        scope
    }

    /// Returns the scope for a field that gives a reader what it gives anyone, and changes only with its article.
    /// A top-level field has no parent article, and must name what it has found with [`Self::rest_on`].
    pub fn local<'a>(context: &Context<'a>) -> &'a Self {
        context.data_unchecked::<Arc<Self>>()
    }

    pub fn is_personal(&self) -> bool {
        self.is_personal.load(Relaxed)
    }

    /// Returns the scope for a mutation, and drops the loaders, since nothing loaded before it may be used after it.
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

    /// Notes that a look-up depends on the subjects in `own`, or on everything if `own` is empty.
    pub fn rest_on(&self, own: Vec<Subject>) {
        let mut all = self.subjects.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *all {
            Some(subjects) if !own.is_empty() => subjects.extend(own),
            _ => *all = None,
        }
    }

    pub fn take_subjects(&self) -> Vec<Subject> {
        self.subjects.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default()
    }

    /// Charges `bytes` of text to the reply's limit. Call it before reading or copying the text.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        if self.reply_bytes.fetch_add(bytes, Relaxed) + bytes > self.max_reply_bytes {
            return Err(Error::reply_too_large());
        }
        Ok(())
    }

    /// Charges a list to the reply's limit. Call it for a list whose length the cost estimate could only guess.
    pub fn spend_on_list(&self, context: &Context, length: usize) -> Result<()> {
        self.spend(length * context.field().selection_set().count() * VALUE_BYTES)
    }

    /// Charges the entries of one of the model's fields, of which the cost estimate knows too little.
    pub fn count_values(&self, context: &Context, entries: usize) -> Result<()> {
        if self.values.fetch_add(entries, Relaxed) + entries > MAX_VALUES {
            return Err(Error::Refused(message!("api-too-many-values", max = MAX_VALUES)));
        }
        self.spend_on_list(context, entries)
    }

    pub fn spent(&self) -> usize {
        self.reply_bytes.load(Relaxed)
    }
}

/// A top-level field that finds one thing. The reply rests on its `subjects`, or on everything if nothing is found.
pub async fn look_up<T, F, Served>(
    context: &Context<'_>,
    find: impl FnOnce() -> F,
    subjects: impl Fn(&T) -> Vec<Subject>,
) -> Nullable<Served>
where
    T: Clone + Send + Sync + 'static + Into<Served>,
    F: Future<Output = Result<Option<T>>>,
{
    let scope = Scope::local(context);
    // Loaders wait for a query's other look-ups, so that a page and its menu share their statements.
    let loaders = (!is_alone(context)).then(|| scope.loaders());
    let _loading = loaders.as_ref().map(|own| own.batching.begin(Level::Top));
    let found = shared(context, find).await.transpose();
    scope.rest_on(found.iter().flatten().flat_map(subjects).collect());
    Some(found?.map(Into::into))
}

/// Whether the query has only one field at its top.
pub fn is_alone(context: &Context<'_>) -> bool {
    matches!(
        context.query_env.operation.node.selection_set.node.items[..],
        [Positioned { node: Selection::Field(_), .. }]
    )
}

/// Does `work` once for all fields of this name that have these arguments, on whatever object they stand.
pub async fn shared<T, F>(context: &Context<'_>, work: impl FnOnce() -> F) -> T
where
    T: Clone + Send + Sync + 'static,
    F: Future<Output = T>,
{
    let cell = Scope::local(context).shared.as_ref().and_then(|shared| {
        let key = format!("{}{:?}", context.field().name(), context.field().arguments().ok()?);
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        shared.entry(key).or_insert_with(|| Arc::new(OnceCell::<T>::new())).clone().downcast::<OnceCell<T>>().ok()
    });
    match cell {
        // The future is boxed, so that the work's size is not in the field's future twice.
        Some(cell) => Box::pin(cell.get_or_init(work)).await.clone(),
        None => work().await,
    }
}
