//! The write transaction, which takes one lock, first.

use std::{ops::Deref, sync::Arc, time::Duration};

use sea_orm::{
    DatabaseConnection, DatabaseTransaction, DbErr, SqliteTransactionMode, TransactionOptions, TransactionTrait,
};

use super::{
    Change, Changes, Db, Store,
    db::{PATIENCE, in_time},
    sql,
};
use crate::domain::{DAY, Error, Result, Time};

/// What a transaction locks on PostgreSQL. SQLite has one writer anyway.
///
/// Finer locks deadlock on crossed slugs and on pins against edits, and let two admins demote each other.
#[derive(Clone, Copy)]
pub enum Lock {
    /// Everything that staff change.
    State,
    /// What belongs to one account: its pins and tokens.
    Account(i64),
    /// For writes that rest on nothing they have read.
    Nothing,
}

/// An open transaction. Dropping it rolls it back.
pub struct Write {
    db: Db,
    /// Read after the lock was taken, so that times follow the order of commits.
    pub now: Time,
    recorded: Vec<Change>,
    changes: Arc<Changes>,
}

/// Longer than the 100 ms that SQLite sleeps between tries for a lock.
const PAUSE: Duration = Duration::from_millis(110);
const BETWEEN_PAUSES: Duration = Duration::from_secs(1);

impl Store {
    /// For one of many writes in a row. SQLite has no queue for its lock, so a server beside an import gets it
    /// only if the import lets go for a while.
    pub async fn bulk_write(&self, lock: Lock) -> Result<Write> {
        let mut last_pause = self.last_pause.lock().await;
        if !self.readers.is_postgres() && last_pause.elapsed() > BETWEEN_PAUSES {
            tokio::time::sleep(PAUSE).await;
            *last_pause = tokio::time::Instant::now();
        }
        self.write(lock).await
    }

    pub async fn write(&self, lock: Lock) -> Result<Write> {
        let db = Db::in_transaction(in_time(PATIENCE, begin(&self.writers)).await?, self.statements.clone());
        // The timeout frees the lock if this server vanishes while holding it.
        let locking = |row| {
            sql!("SELECT set_config('idle_in_transaction_session_timeout', '30s', true) ? FOR NO KEY UPDATE", row)
        };
        match lock {
            Lock::State if db.is_postgres() => db.run(locking(sql!("FROM state"))).await?,
            Lock::Account(id) if db.is_postgres() => db.run(locking(sql!("FROM accounts WHERE id = ?", id))).await?,
            _ => 0,
        };
        Ok(Write { db, now: self.clock.now(), recorded: Vec::new(), changes: self.changes.clone() })
    }
}

impl Write {
    /// Notes that the public can notice this write. It needs [`Lock::State`].
    pub fn record(&mut self, change: Change) {
        if !self.recorded.contains(&change) {
            self.recorded.push(change);
        }
    }

    /// For a command that writes a whole database, and that no client waits for.
    pub fn patient(mut self) -> Self {
        self.db.patience = DAY;
        self
    }

    pub async fn commit(self) -> Result<()> {
        let Self { db, recorded, changes, .. } = self;
        for change in &recorded {
            change.raise(&db).await?;
        }
        let patience = db.patience;
        // A task of its own, so that caches learn of the commit even when the caller has gone.
        let commit = tokio::spawn(async move {
            let outcome = db.commit().await;
            for change in recorded {
                changes.note_own(change);
            }
            outcome
        });
        in_time(patience, async { commit.await.map_err(|cause| DbErr::Custom(cause.to_string()))? })
            .await
            .map_err(Error::from)
    }
}

impl Deref for Write {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

/// A deferred SQLite transaction fails, without waiting, when it first writes after another has.
pub(super) async fn begin(writers: &DatabaseConnection) -> Result<DatabaseTransaction, DbErr> {
    let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
    writers.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..Default::default() }).await
}
