//! Keeps busy connections out of their pool between statements.
//!
//! The pool pings each connection that it gets back, in a task of its own, which costs a short read a second round trip.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use sea_orm::{
    ConnAcquireErr, DatabaseConnection, DbBackend, DbErr, QueryResult, RuntimeErr, Statement, Values,
    sqlx::{self, AssertSqlSafe, Postgres, Sqlite, pool::PoolConnection},
};
use sea_query_sqlx::SqlxValues;
use tokio::sync::Semaphore;

/// A connection that lay idle for longer is tested before it is used.
pub(super) const TRUSTED_IDLE: Duration = Duration::from_secs(1);

pub(super) struct Readers {
    pool: DatabaseConnection,
    /// One permit for each of the pool's connections, so that nobody waits in the pool for one that is held here.
    turns: Semaphore,
    held: Mutex<Vec<(Instant, Connection)>>,
}

enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

impl Readers {
    pub fn new(pool: DatabaseConnection) -> Self {
        let size = match pool.get_database_backend() {
            DbBackend::Postgres => pool.get_postgres_connection_pool().options().get_max_connections(),
            _ => pool.get_sqlite_connection_pool().options().get_max_connections(),
        };
        Self { pool, turns: Semaphore::new(size as usize), held: Mutex::default() }
    }

    pub fn backend(&self) -> DbBackend {
        self.pool.get_database_backend()
    }

    /// The pool, after every connection that is held here has been given back to it.
    pub fn pool(&self) -> &DatabaseConnection {
        self.held().clear();
        &self.pool
    }

    /// Runs a query. After a failure, or if the caller has gone, the connection goes back to the pool, which tests it.
    pub async fn query(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let _turn =
            self.turns.acquire().await.map_err(|_| DbErr::ConnectionAcquire(ConnAcquireErr::ConnectionClosed))?;
        let mut connection = self.connection().await.map_err(|error| match error {
            sqlx::Error::PoolTimedOut => DbErr::ConnectionAcquire(ConnAcquireErr::Timeout),
            other => DbErr::Conn(RuntimeErr::SqlxError(other.into())),
        })?;
        let (sql, values) = (AssertSqlSafe(statement.sql), SqlxValues(statement.values.unwrap_or(Values(Vec::new()))));
        let rows = match &mut connection {
            Connection::Sqlite(own) => sqlx::query_with(sql, values).fetch_all(&mut **own).await.map(results),
            Connection::Postgres(own) => sqlx::query_with(sql, values).fetch_all(&mut **own).await.map(results),
        };
        match rows {
            Ok(_) if !self.turns.is_closed() => self.held().push((Instant::now(), connection)),
            Ok(_) => {}
            // What broke this connection may have broken all that are held.
            Err(_) => self.held().clear(),
        }
        rows.map_err(|error| DbErr::Query(RuntimeErr::SqlxError(error.into())))
    }

    pub async fn close(&self) {
        self.turns.close();
        self.pool().close_by_ref().await.ok();
    }

    async fn connection(&self) -> sqlx::Result<Connection> {
        let last = {
            let mut held = self.held();
            held.retain(|(since, _)| since.elapsed() < TRUSTED_IDLE);
            held.pop()
        };
        // Acquiring is boxed, so that a statement on a held connection does not pay for the size of that future.
        match (last, self.backend()) {
            (Some((_, connection)), _) => Ok(connection),
            (None, DbBackend::Postgres) => {
                Box::pin(self.pool.get_postgres_connection_pool().acquire()).await.map(Connection::Postgres)
            }
            (None, _) => Box::pin(self.pool.get_sqlite_connection_pool().acquire()).await.map(Connection::Sqlite),
        }
    }

    fn held(&self) -> MutexGuard<'_, Vec<(Instant, Connection)>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn results(rows: Vec<impl Into<QueryResult>>) -> Vec<QueryResult> {
    rows.into_iter().map(Into::into).collect()
}
