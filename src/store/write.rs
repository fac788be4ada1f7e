//! The write transaction, which takes a single lock before it does anything else.

use std::{sync::Arc, time::Duration};

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, IsolationLevel, SqliteTransactionMode,
    TransactionOptions, TransactionTrait, raw_sql,
};

use super::{
    Db, Freshness, Store,
    db::{PATIENCE, in_time},
    log::{self, Entry},
};
use crate::domain::{Actor, Error, Event, Result, Time};

/// What a transaction locks on PostgreSQL. SQLite has one writer anyway.
///
/// Finer locks deadlock on crossed slugs and on pins against edits, and let two admins demote each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    /// Locks all that staff change. Whatever emits an event holds it, so that ids of events commit in order.
    State,
    /// Locks what belongs to one account: its pins and tokens.
    Account(i64),
    /// Locks nothing, for writes that depend on nothing they have read.
    Nothing,
}

/// An open transaction. Dropping it rolls it back.
pub struct Write {
    db: Db,
    /// The write's time, read after the lock was taken, so that times follow the order of commits.
    pub now: Time,
    lock: Lock,
    actor: Actor,
    key_name: Option<String>,
    emitted: Vec<Entry>,
    freshness: Arc<Freshness>,
}

/// How long a series of writes pauses: longer than the 100 ms that SQLite sleeps between tries for a lock.
const PAUSE: Duration = Duration::from_millis(110);
const BETWEEN_PAUSES: Duration = Duration::from_millis(700);

impl Store {
    /// Opens one of an import's many writes in a row, with pauses that let other processes write.
    pub async fn bulk_write(&self) -> Result<Write> {
        self.pause_now_and_then().await;
        let write = self.write(Lock::State).await?;
        if !write.db.is_postgres() {
            // The cache is raised (in KiB), since a batch that outgrows it writes the same pages again and again.
            write.db.execute_unprepared("PRAGMA cache_size = -12000").await?;
        }
        Ok(write)
    }

    /// Commits, lets other writers have their turn, and goes on as the same actor. For work that grows with the site.
    pub async fn next_batch(&self, write: Write) -> Result<Write> {
        let (actor, key_name) = (write.actor, write.key_name.clone());
        write.commit().await?;
        self.pause_now_and_then().await;
        Ok(Write { actor, key_name, ..self.write(Lock::State).await? })
    }

    /// SQLite has no queue for its lock, so another process gets it only if this one lets go for a while.
    async fn pause_now_and_then(&self) {
        let mut last_pause = self.last_pause.lock().await;
        if !self.readers.is_postgres() && last_pause.elapsed() > BETWEEN_PAUSES {
            tokio::time::sleep(PAUSE).await;
            *last_pause = tokio::time::Instant::now();
        }
    }

    pub async fn write(&self, lock: Lock) -> Result<Write> {
        let db = Db::in_transaction(in_time(PATIENCE, begin(&self.writers)).await?, self.readers.vitals.clone());
        // The timeout frees the lock if this server vanishes while holding it.
        let locking = match lock {
            Lock::State if db.is_postgres() => Some(raw_sql!(
                Postgres,
                "SELECT set_config('idle_in_transaction_session_timeout', '30s', true) FROM state FOR NO KEY UPDATE"
            )),
            Lock::Account(id) if db.is_postgres() => Some(raw_sql!(
                Postgres,
                "SELECT set_config('idle_in_transaction_session_timeout', '30s', true)
                 FROM accounts WHERE id = {id} FOR NO KEY UPDATE"
            )),
            _ => None,
        };
        if let Some(locking) = locking {
            db.execute_raw(locking).await?;
        }
        let (now, freshness) = (self.clock.now(), self.freshness.clone());
        Ok(Write { db, now, lock, actor: Actor::Anyone, key_name: None, emitted: Vec::new(), freshness })
    }
}

impl Write {
    pub fn db(&self) -> &Db {
        &self.db
    }

    /// Whose write it is, with the rights that they have under its lock.
    pub fn actor(&self) -> Actor {
        self.actor
    }

    /// The name of the API key that the write is made with.
    pub fn key_name(&self) -> Option<&str> {
        self.key_name.as_deref()
    }

    pub fn act_as(&mut self, actor: Actor, key_name: Option<String>) {
        (self.actor, self.key_name) = (actor, key_name);
    }

    pub fn may_emit(&self) -> bool {
        self.lock == Lock::State
    }

    /// Records an event. The commit does all that follows from it, so a write need do nothing more.
    pub fn emit(&mut self, event: Event) {
        assert!(self.may_emit(), "{} is emitted without the state lock", event.kind);
        self.emitted.push(Entry { event, actor: self.actor, key_name: self.key_name.clone() });
    }

    pub async fn commit(self) -> Result<()> {
        let Self { db, now, emitted, freshness, .. } = self;
        let stale = log::store(&db, &emitted, now).await?;
        // A task of its own, so that caches learn of the commit even when the caller has gone.
        let commit = tokio::spawn(async move {
            let outcome = db.commit().await;
            freshness.note(&stale);
            outcome
        });
        in_time(PATIENCE, async { commit.await.map_err(|cause| DbErr::Custom(cause.to_string()))? })
            .await
            .map_err(Error::from)
    }
}

/// Begins at once as a writer: a deferred SQLite transaction fails, without waiting, when it writes after another has.
pub(super) async fn begin(writers: &DatabaseConnection) -> Result<DatabaseTransaction, DbErr> {
    let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
    // Each statement must see what committed while it waited for the lock, whatever the database's default is.
    let isolation_level =
        (writers.get_database_backend() == DbBackend::Postgres).then_some(IsolationLevel::ReadCommitted);
    writers
        .begin_with_options(TransactionOptions { sqlite_transaction_mode, isolation_level, ..Default::default() })
        .await
}
