//! Every rule and every query. The API, the console, the importers and the command line all call these.

pub mod accounts;
pub mod addresses;
pub mod affected;
pub mod articles;
mod attempts;
pub mod backup;
mod callers;
mod conditions;
pub mod content;
pub mod demo;
pub mod destinations;
pub mod leaving;
pub mod links;
pub mod log;
pub mod media;
pub mod model;
mod outbound;
pub mod pins;
mod qr;
pub mod remodelling;
pub mod submissions;
mod upgrade;
pub mod upkeep;
pub mod webhooks;

use std::{
    collections::HashMap,
    sync::{
        Arc, RwLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::available_parallelism,
};

use anyhow::Context;
use tokio::sync::Semaphore;

use crate::{
    config::Config,
    domain::{Addresses, Cached, Clock, Error, Result, markdown::Renderer, model::Model},
    store::{Cache, Stamp, Store, last_migration, share},
};

const SHORT_TEXT_BYTES: usize = 4096;
const UNUSABLE: &str = "The database at DATABASE_URL could not be prepared";

/// What features work with. One is shared by all requests.
pub struct App {
    pub config: Config,
    pub addresses: Addresses,
    pub clock: Clock,
    store: Store,
    model: RwLock<Arc<Model>>,
    accounts: accounts::Shared,
    links: links::Shared,
    web_risk: Option<destinations::WebRisk>,
    translator: Option<articles::elsewhere::Translator>,
    media: media::Shared,
    webhooks: webhooks::Sender,
    slug_look_ups: addresses::SlugGathering,
    renderer: Arc<Renderer>,
    /// Sanitised HTML: of a body by its revision, and of a value by its hash.
    rendered: Cache<Arc<str>>,
    /// Bounds the threads of [`App::compute`].
    workers: Arc<Semaphore>,
    has_all_links: AtomicBool,
}

/// What an import did with one record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Imported {
    Created,
    Updated,
    Unchanged,
    /// The record was edited here after its import, and so is left as it is.
    EditedSince,
}

impl App {
    /// Connects as a server, which brings the database up to date and stores its settings.
    pub async fn open(config: Config, clock: Clock) -> anyhow::Result<Self> {
        let mut app = Self::connect(config, clock).await?;
        app.upgrade().await?;
        app.store_address_settings().await.map(|()| app)
    }

    /// Connects, and leaves the database as it is, which may be empty or an earlier release's.
    pub async fn connect(config: Config, clock: Clock) -> anyhow::Result<Self> {
        Ok(Self {
            store: Store::connect(config.database_url.expose(), clock.clone()).await?,
            addresses: config.addresses(config.address_settings()),
            model: RwLock::default(),
            accounts: accounts::Shared::new(&config)?,
            links: links::Shared::new(&config),
            web_risk: destinations::WebRisk::new(&config)?,
            translator: articles::elsewhere::Translator::new(&config)?,
            media: media::Shared::new(&config)?,
            webhooks: webhooks::Sender::default(),
            slug_look_ups: addresses::SlugGathering::new(),
            renderer: Renderer::new(config.embed_hosts.clone()).into(),
            rendered: Cache::new(config.html_cache_bytes()),
            workers: Semaphore::new(available_parallelism().map_or(1, usize::from)).into(),
            has_all_links: false.into(),
            config,
            clock,
        })
    }

    pub async fn upgrade(&self) -> anyhow::Result<()> {
        self.store.migrate().await.context(UNUSABLE)?;
        upgrade::bring_up_to_date(&self.store, &self.config).await?;
        Ok(model::follow(self).await?)
    }

    pub async fn is_up_to_date(&self) -> anyhow::Result<bool> {
        Ok(self.store.is_migrated().await? && upgrade::is_up_to_date(&self.store).await?)
    }

    /// Whether the database has tables and an account. It works on the tables of any release.
    pub async fn holds_data(&self) -> anyhow::Result<bool> {
        Ok(last_migration(self.store.watch()).await.context(UNUSABLE)?.is_some() && accounts::any(self).await?)
    }

    /// The stamp for cached public content; `None` while this server cannot tell what has changed.
    pub fn content_stamp(&self) -> Option<Stamp<'_>> {
        self.store.freshness().stamp(Cached::Content)
    }

    /// False while the links of existing texts are still being found, which no event tells a cache of.
    pub fn has_all_links(&self) -> bool {
        self.has_all_links.load(Ordering::Relaxed)
    }

    /// Runs what takes milliseconds off the async threads, as part of its request's share.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        share::within(async {
            let permit = self.workers.clone().acquire_owned().await.map_err(Error::internal)?;
            // The permit moves into the task, because the work goes on when a client hangs up.
            tokio::task::spawn_blocking(move || (work(), permit).0).await.map_err(Error::internal)
        })
        .await
    }

    /// Like [`Self::compute`], for work on `bytes` of text. Short texts run in place, as changing threads costs more.
    pub async fn compute_on<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if bytes <= SHORT_TEXT_BYTES { Ok(work()) } else { self.compute(work).await }
    }

    pub fn sql_statements(&self) -> u64 {
        self.store.statements()
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

/// Groups rows by the id that `id` gives. Each group keeps the rows' order.
fn group<T>(rows: Vec<T>, id: impl Fn(&T) -> i64) -> HashMap<i64, Vec<T>> {
    group_pairs(rows.into_iter().map(|row| (id(&row), row)))
}

/// Groups values by the id that is paired with them. Each group keeps the values' order.
fn group_pairs<T>(pairs: impl IntoIterator<Item = (i64, T)>) -> HashMap<i64, Vec<T>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (id, value) in pairs {
        groups.entry(id).or_default().push(value);
    }
    groups
}
