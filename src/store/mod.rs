//! The database: its connections, the write transaction and the change counters.

mod cache;
mod changes;
mod columns;
mod connect;
mod db;
mod failure;
mod keyset;
mod migrate;
pub mod quota;
mod sql;
mod sqlite_tuning;
mod write;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use anyhow::Context;
use sea_orm::{DatabaseConnection, IsolationLevel, TransactionTrait};
use tokio::{sync::Mutex, time::Instant};

pub use cache::{Cache, Fresh, Weigh};
pub use changes::{Change, Changes};
pub use columns::Columns;
pub use db::Db;
pub use keyset::{Direction, keyset};
pub use migrate::migration_names;
pub use sql::Sql;
pub(crate) use sql::sql;
pub use write::{Lock, Write};

use crate::domain::{Clock, DAY, Result};

pub struct Store {
    readers: Db,
    /// For background polls, so that they neither wait behind requests nor count as their statements.
    watcher: Db,
    writers: DatabaseConnection,
    statements: Arc<AtomicU64>,
    changes: Arc<Changes>,
    clock: Clock,
    /// When [`Store::bulk_write`] last made room for other processes.
    last_pause: Mutex<Instant>,
}

impl Store {
    /// Connects, and brings the tables up to date.
    pub async fn open(url: &str, clock: Clock) -> anyhow::Result<Self> {
        let pools = connect::pools(url).await?;
        migrate::run(&pools.writers).await.context("The database at DATABASE_URL could not be prepared")?;
        let statements = Arc::<AtomicU64>::default();
        Ok(Self {
            readers: Db::on_pool(pools.readers, statements.clone()),
            watcher: Db::on_pool(pools.watcher, Arc::default()),
            writers: pools.writers,
            statements,
            changes: Arc::default(),
            clock,
            last_pause: Mutex::new(Instant::now()),
        })
    }

    pub fn read(&self) -> &Db {
        &self.readers
    }

    pub fn watch(&self) -> &Db {
        &self.watcher
    }

    /// A view of one moment, which holds up no other process's writes. For a command that reads a whole database.
    pub async fn snapshot(&self) -> Result<Db> {
        let isolation = self.readers.is_postgres().then_some(IsolationLevel::RepeatableRead);
        let mut db = Db::in_transaction(self.writers.begin_with_config(isolation, None).await?, Arc::default());
        db.patience = DAY;
        Ok(db)
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// How many statements were run, background polls aside.
    pub fn statements(&self) -> u64 {
        self.statements.load(Ordering::Relaxed)
    }

    pub async fn ping(&self) -> Result<()> {
        self.watcher.value::<i64>(sql!("SELECT id FROM state")).await.map(drop)
    }

    /// The writer closes last: it then folds SQLite's log into the database file.
    pub async fn close(&self) {
        let closing = async {
            self.readers.close().await;
            self.watcher.close().await;
            self.writers.close_by_ref().await
        };
        if let Err(cause) = db::in_time(db::PATIENCE, closing).await {
            tracing::warn!(%cause, "the database did not close cleanly");
        }
    }
}
