//! A handle for running statements, each counted and bounded in time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use sea_orm::{
    ConnAcquireErr, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult,
    FromQueryResult, QueryResult, Statement, TryGetableMany,
};

use super::Sql;
use crate::domain::Result;

/// A database that hangs must fail a request as quickly as one that is down.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);

pub struct Db {
    target: Target,
    statements: Arc<AtomicU64>,
    pub(super) patience: Duration,
}

enum Target {
    Pool(DatabaseConnection),
    Transaction(DatabaseTransaction),
}

impl Db {
    pub(super) fn on_pool(pool: DatabaseConnection, statements: Arc<AtomicU64>) -> Self {
        Self { target: Target::Pool(pool), statements, patience: PATIENCE }
    }

    pub(super) fn in_transaction(transaction: DatabaseTransaction, statements: Arc<AtomicU64>) -> Self {
        Self { target: Target::Transaction(transaction), statements, patience: PATIENCE }
    }

    pub fn is_postgres(&self) -> bool {
        self.get_database_backend() == DbBackend::Postgres
    }

    /// Rows as structs, by column name.
    pub async fn all<T: FromQueryResult>(&self, sql: Sql) -> Result<Vec<T>> {
        self.rows(sql).await?.iter().map(|row| Ok(T::from_query_result(row, "")?)).collect()
    }

    pub async fn one<T: FromQueryResult>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    /// Rows as single values or tuples, by position.
    pub async fn values<T: TryGetableMany>(&self, sql: Sql) -> Result<Vec<T>> {
        self.rows(sql).await?.iter().map(|row| Ok(row.try_get_many_by_index()?)).collect()
    }

    pub async fn value<T: TryGetableMany>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.values(sql).await?.into_iter().next())
    }

    /// `from` is a statement from its `FROM` on.
    pub async fn count(&self, from: Sql) -> Result<i64> {
        Ok(self.value(super::sql!("SELECT COUNT(*) ?", from)).await?.unwrap_or(0))
    }

    pub async fn exists(&self, from: Sql) -> Result<bool> {
        Ok(!self.rows(super::sql!("SELECT 1 ? LIMIT 1", from)).await?.is_empty())
    }

    /// Returns how many rows were changed.
    pub async fn run(&self, sql: Sql) -> Result<u64> {
        Ok(self.execute_raw(sql.statement(self.get_database_backend())).await?.rows_affected())
    }

    pub async fn rows(&self, sql: Sql) -> Result<Vec<QueryResult>> {
        Ok(self.query_all_raw(sql.statement(self.get_database_backend())).await?)
    }

    pub(super) async fn commit(self) -> Result<(), DbErr> {
        match self.target {
            Target::Transaction(transaction) => transaction.commit().await,
            Target::Pool(_) => Ok(()),
        }
    }

    pub(super) async fn close(&self) {
        if let Target::Pool(pool) = &self.target {
            pool.close_by_ref().await.ok();
        }
    }
}

pub(super) async fn in_time<T>(patience: Duration, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    tokio::time::timeout(patience, work).await.unwrap_or(Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)))
}

macro_rules! forward {
    ($db:ident.$method:ident($argument:ident)) => {{
        $db.statements.fetch_add(1, Ordering::Relaxed);
        in_time(
            $db.patience,
            match &$db.target {
                Target::Pool(pool) => pool.$method($argument),
                Target::Transaction(transaction) => transaction.$method($argument),
            },
        )
        .await
    }};
}

#[async_trait::async_trait]
impl ConnectionTrait for Db {
    fn get_database_backend(&self) -> DbBackend {
        match &self.target {
            Target::Pool(pool) => pool.get_database_backend(),
            Target::Transaction(transaction) => transaction.get_database_backend(),
        }
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        forward!(self.execute_raw(statement))
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        forward!(self.execute_unprepared(sql))
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        forward!(self.query_one_raw(statement))
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        forward!(self.query_all_raw(statement))
    }
}
