//! The tables that a backup holds, described by their entities.
//! Hand-written SQL: each engine keeps a table's last id in a place of its own.

use std::collections::HashSet;

use sea_orm::{
    ColumnTrait, ColumnType, ConnectionTrait, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn, PrimaryKeyTrait,
    QueryResult, raw_sql,
    sea_query::{Expr, Keyword},
};
use serde_json::Value;

use crate::{domain::Result, store::Db};

/// They are made anew, like the search index, or matter only to a server that is running.
const LEFT_OUT: &[&str] = &[
    "state",
    "derived_versions",
    "click_writers",
    "submissions",
    "mails",
    "media_strays",
    "redirect_stems",
    "text_links",
    "unread_texts",
    "search_weights",
    "tag_terms",
];

/// Each comes after those that it refers to.
pub fn all() -> impl Iterator<Item = Table> {
    entity::each!(Table::of).into_iter().filter(|table| !LEFT_OUT.contains(&table.name))
}

/// The tables and columns of [`all`] that this database has, which may be an earlier release's.
pub async fn as_stored(db: &Db) -> Result<Vec<Table>> {
    let select = match db.is_postgres() {
        true => raw_sql!(
            Postgres,
            "SELECT table_name || '.' || column_name AS name FROM information_schema.columns
             WHERE table_schema = current_schema()"
        ),
        false => raw_sql!(
            Sqlite,
            "SELECT t.name || '.' || c.name AS name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        ),
    };
    let rows = db.query_all_raw(select).await?;
    let stored: HashSet<String> = rows.iter().map(|row| row.try_get("", "name")).collect::<Result<_, _>>()?;
    let trimmed = all().map(|mut table| {
        table.columns.retain(|column| stored.contains(&format!("{}.{}", table.name, column.name)));
        table
    });
    Ok(trimmed.filter(|table| !table.columns.is_empty()).collect())
}

pub struct Table {
    pub name: &'static str,
    pub columns: Vec<Column>,
    pub key: Vec<&'static str>,
    counts_ids: bool,
}

pub struct Column {
    pub name: &'static str,
    kind: ColumnType,
}

impl Table {
    fn of<E: EntityTrait>(entity: E) -> Self {
        let column = |column: E::Column| Column { name: column.as_str(), kind: column.def().get_column_type().clone() };
        Self {
            name: entity.table_name(),
            columns: E::Column::iter().map(column).collect(),
            key: E::PrimaryKey::iter().map(|part| part.into_column().as_str()).collect(),
            counts_ids: E::PrimaryKey::auto_increment(),
        }
    }

    pub async fn last_id(&self, db: &Db) -> Result<Option<i64>> {
        let table = self.name;
        let select = match db.is_postgres() {
            _ if !self.counts_ids => return Ok(None),
            true => raw_sql!(
                Postgres,
                "SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence({table}, 'id') AS REGCLASS)) AS seq"
            ),
            false => raw_sql!(Sqlite, "SELECT seq FROM sqlite_sequence WHERE name = {table}"),
        };
        Ok(db.query_one_raw(select).await?.map_or(Ok(None), |row| row.try_get("", "seq"))?)
    }
}

pub async fn set_last_id(db: &Db, table: &str, id: i64) -> Result<()> {
    if db.is_postgres() {
        db.execute_raw(raw_sql!(Postgres, "SELECT setval(pg_get_serial_sequence({table}, 'id'), {id})")).await?;
    } else {
        db.execute_raw(raw_sql!(Sqlite, "DELETE FROM sqlite_sequence WHERE name = {table}")).await?;
        db.execute_raw(raw_sql!(Sqlite, "INSERT INTO sqlite_sequence (name, seq) VALUES ({table}, {id})")).await?;
    }
    Ok(())
}

impl Column {
    pub fn read(&self, row: &QueryResult) -> Result<Value> {
        Ok(match self.kind {
            ColumnType::BigInteger => row.try_get::<Option<i64>>("", self.name)?.into(),
            ColumnType::Integer => row.try_get::<Option<i32>>("", self.name)?.into(),
            ColumnType::Boolean => row.try_get::<Option<bool>>("", self.name)?.into(),
            _ => row.try_get::<Option<String>>("", self.name)?.into(),
        })
    }
}

/// By its own type, since an earlier release's column may be one that no entity describes today.
pub fn bind(value: Value) -> Expr {
    match value {
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number.as_i64().into(),
        Value::String(text) => text.into(),
        _ => Keyword::Null.into(),
    }
}
