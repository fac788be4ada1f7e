//! A handle for running statements, each counted and bounded in time.

use std::{sync::Arc, time::Duration};

use sea_orm::{
    ActiveModelTrait, ColumnAsExpr, ConnAcquireErr, ConnectionTrait, DatabaseConnection, DatabaseTransaction,
    DbBackend, DbErr, EntityTrait, ExecResult, FromQueryResult, IntoActiveModel, PrimaryKeyTrait, QueryResult,
    QuerySelect, QueryTrait, Select, Statement, TryGetable,
    sea_query::{Asterisk, Query, SelectStatement, UnionType},
};

use super::{planning::with_plain_limits, readers::Readers, share, vitals::Vitals};
use crate::domain::Result;

/// A database that hangs must fail a request as quickly as one that is down.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);

/// This limit and the next keep a statement well under either engine's limit on bound values.
pub const VALUES_IN_STATEMENT: usize = 5000;
pub const ROWS_IN_STATEMENT: usize = 1000;
/// SQLite allows a union 500 parts.
pub const SELECTS_IN_UNION: usize = 400;

pub struct Db {
    target: Target,
    pub(super) vitals: Arc<Vitals>,
    pub(super) patience: Duration,
}

enum Target {
    Pool(Readers),
    Transaction(DatabaseTransaction),
}

impl Db {
    pub(super) fn on_pool(pool: DatabaseConnection, vitals: Arc<Vitals>) -> Self {
        Self { target: Target::Pool(Readers::new(pool)), vitals, patience: PATIENCE }
    }

    pub(super) fn in_transaction(transaction: DatabaseTransaction, vitals: Arc<Vitals>) -> Self {
        Self { target: Target::Transaction(transaction), vitals, patience: PATIENCE }
    }

    pub fn is_postgres(&self) -> bool {
        self.get_database_backend() == DbBackend::Postgres
    }

    /// One column of each row that `select` chooses.
    pub async fn column<T: TryGetable>(
        &self,
        select: Select<impl EntityTrait>,
        column: impl ColumnAsExpr,
    ) -> Result<Vec<T>> {
        let rows = self.query_all(select.select_only().column_as(column, "value").as_query()).await?;
        rows.iter().map(|row| Ok(row.try_get("", "value")?)).collect()
    }

    /// One column of the first row that `select` chooses.
    pub async fn value<T: TryGetable>(
        &self,
        select: Select<impl EntityTrait>,
        column: impl ColumnAsExpr,
    ) -> Result<Option<T>> {
        Ok(self.column(select.limit(1), column).await?.pop())
    }

    /// Runs a statement that no single entity's `Select` can express.
    pub async fn all<T: FromQueryResult>(&self, select: &SelectStatement) -> Result<Vec<T>> {
        Ok(T::find_by_statement(self.get_database_backend().build(select)).all(self).await?)
    }

    /// Runs many small selects with the same columns, in as few statements as the engines allow.
    pub async fn all_of_each<T: FromQueryResult>(&self, selects: Vec<SelectStatement>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for selects in selects.chunks(SELECTS_IN_UNION) {
            rows.extend(self.all(&union_of(selects.to_vec())).await?);
        }
        Ok(rows)
    }

    /// Inserts rows in as few statements as the engines allow.
    pub async fn insert_all<A: ActiveModelTrait + Send>(&self, rows: impl IntoIterator<Item = A>) -> Result<()>
    where
        <A::Entity as EntityTrait>::Model: IntoActiveModel<A>,
    {
        for rows in in_statements(rows) {
            A::Entity::insert_many(rows).exec_without_returning(self).await?;
        }
        Ok(())
    }

    /// Like [`Self::insert_all`], and returns the id that each row got.
    pub async fn insert_numbered<A: ActiveModelTrait + Send>(
        &self,
        rows: impl IntoIterator<Item = A>,
    ) -> Result<Vec<i64>>
    where
        <A::Entity as EntityTrait>::Model: IntoActiveModel<A>,
        <A::Entity as EntityTrait>::PrimaryKey: PrimaryKeyTrait<ValueType = i64>,
    {
        let mut ids = Vec::new();
        for rows in in_statements(rows) {
            ids.extend(A::Entity::insert_many(rows).exec_with_returning_keys(self).await?);
        }
        // Ids rise from row to row, but neither engine promises the order in which they come back.
        ids.sort_unstable();
        Ok(ids)
    }

    pub(super) fn transaction(&self) -> Option<&DatabaseTransaction> {
        match &self.target {
            Target::Transaction(transaction) => Some(transaction),
            Target::Pool(_) => None,
        }
    }

    pub(super) async fn commit(self) -> Result<(), DbErr> {
        match self.target {
            Target::Transaction(transaction) => transaction.commit().await.inspect_err(|error| self.vitals.note(error)),
            Target::Pool(_) => Ok(()),
        }
    }

    pub(super) async fn close(&self) {
        if let Target::Pool(pool) = &self.target {
            pool.close().await;
        }
    }
}

/// The rows of all `selects`. Each becomes a subquery, since SQLite takes a limit within a union only there.
pub fn union_of(selects: Vec<SelectStatement>) -> SelectStatement {
    let mut parts = selects.into_iter().map(|own| Query::select().column(Asterisk).from_subquery(own, "part").take());
    parts.next().unwrap_or_default().unions(parts.map(|part| (UnionType::All, part))).take()
}

fn in_statements<A>(rows: impl IntoIterator<Item = A>) -> Vec<Vec<A>> {
    let mut rows = rows.into_iter();
    let next = || Some(Vec::from_iter(rows.by_ref().take(ROWS_IN_STATEMENT))).filter(|rows| !rows.is_empty());
    std::iter::from_fn(next).collect()
}

pub(super) async fn in_time<T>(patience: Duration, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    tokio::time::timeout(patience, work).await.unwrap_or(Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)))
}

macro_rules! forward {
    ($db:ident.$method:ident($argument:expr), $pool:ident => $on_pool:expr) => {{
        $db.vitals.count_statement();
        let outcome = match &$db.target {
            Target::Pool($pool) => in_time($db.patience, share::within($on_pool)).await,
            Target::Transaction(transaction) => in_time($db.patience, transaction.$method($argument)).await,
        };
        outcome.inspect_err(|error| $db.vitals.note(error))
    }};
}

#[async_trait::async_trait]
impl ConnectionTrait for Db {
    fn get_database_backend(&self) -> DbBackend {
        match &self.target {
            Target::Pool(pool) => pool.backend(),
            Target::Transaction(transaction) => transaction.get_database_backend(),
        }
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        forward!(self.execute_raw(statement), readers => readers.pool().execute_raw(statement))
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        forward!(self.execute_unprepared(sql), readers => readers.pool().execute_unprepared(sql))
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        let statement = with_plain_limits(statement);
        forward!(self.query_one_raw(statement), readers => async { Ok(readers.query(statement).await?.into_iter().next()) })
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let statement = with_plain_limits(statement);
        forward!(self.query_all_raw(statement), readers => readers.query(statement))
    }
}
