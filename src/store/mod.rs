//! The database: its connections, the write transaction and its events.

mod cache;
mod connect;
mod db;
mod failure;
mod freshness;
mod gathering;
mod keyset;
mod log;
mod maintenance;
pub mod objects;
pub mod outbox;
mod planning;
pub mod quota;
mod readers;
mod readiness;
mod reused;
pub mod share;
mod sqlite_tuning;
mod text_columns;
mod vitals;
mod write;

use std::sync::Arc;

use sea_orm::{ConnectionTrait, DatabaseConnection, IsolationLevel, TransactionTrait};
use tokio::{sync::Mutex, time::Instant};

pub use cache::{Cache, Fresh, Weigh};
pub use connect::sqlite_file;
pub use db::{Db, ROWS_IN_STATEMENT, SELECTS_IN_UNION, VALUES_IN_STATEMENT, union_of};
pub use freshness::{Freshness, Stamp};
pub use gathering::Gathering;
pub use keyset::{Direction, keyset, newest_first};
pub use log::head as last_event;
pub use maintenance::{Maintenance, last_migration, migration_names};
pub use planning::{constant, unweighed};
pub use reused::{Reused, padded};
pub use write::{Lock, Write};

use crate::domain::{Clock, DAY, Result};

pub struct Store {
    readers: Db,
    /// A connection for background polls, so that they neither wait behind requests nor count as their statements.
    watcher: Db,
    writers: DatabaseConnection,
    maintainer: DatabaseConnection,

    freshness: Arc<Freshness>,
    clock: Clock,
    /// When a series of writes last made room for other processes.
    last_pause: Mutex<Instant>,
}

impl Store {
    /// Connects without migrating the tables.
    pub async fn connect(url: &str, clock: Clock) -> anyhow::Result<Self> {
        let pools = connect::pools(url).await?;
        Ok(Self {
            readers: Db::on_pool(pools.readers, Arc::default()),
            watcher: Db::on_pool(pools.watcher, Arc::default()),
            writers: pools.writers,
            maintainer: pools.maintainer,
            freshness: Arc::default(),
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

    /// Updates PostgreSQL's statistics after many new rows, or it would plan on the old ones until its own next round.
    pub async fn analyse(&self) -> Result<()> {
        if self.readers.is_postgres() {
            self.maintainer.execute_unprepared("ANALYZE").await?;
        }
        Ok(())
    }

    pub fn freshness(&self) -> &Freshness {
        &self.freshness
    }

    /// The writer closes last: it then folds SQLite's log into the database file.
    pub async fn close(&self) {
        let closing = async {
            self.readers.close().await;
            self.watcher.close().await;
            self.maintainer.close_by_ref().await?;
            self.writers.close_by_ref().await
        };
        if let Err(cause) = db::in_time(db::PATIENCE, closing).await {
            tracing::warn!(%cause, "the database did not close cleanly");
        }
    }
}
