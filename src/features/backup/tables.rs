//! The tables that a backup holds, described by their entities.
//! Hand-written SQL: each engine keeps a table's last id in a place of its own.

use sea_orm::{
    ConnectionTrait, EntityTrait, FromQueryResult, IdenStatic, Iterable, PrimaryKeyToColumn, PrimaryKeyTrait,
    QueryResult, raw_sql,
    sea_query::{Expr, Keyword},
};
use serde_json::Value;

use crate::{domain::Result, store::Db};

/// Tables that no backup holds: they are made anew, like the search index, or matter only to a running server.
const LEFT_OUT: &[&str] = &[
    "state",
    "derived_versions",
    "disk_probes",
    "click_writers",
    "submissions",
    "mails",
    "media_strays",
    "redirect_stems",
    "text_links",
    "unread_texts",
    "filter_keys",
    "unindexed_articles",
    "search_weights",
    "tag_terms",
];

/// The tables that a backup holds, each after those that it refers to.
pub fn all() -> impl Iterator<Item = Table> {
    entity::each!(Table::of).into_iter().filter(|table| !LEFT_OUT.contains(&table.name))
}

/// The tables of [`all`] that this database has, with the columns it has, since it may be an earlier release's.
pub async fn as_stored(db: &Db) -> Result<Vec<(Table, Vec<Column>)>> {
    let select = match db.is_postgres() {
        true => raw_sql!(
            Postgres,
            "SELECT table_name::text AS holder, column_name::text AS name, data_type::text AS kind
             FROM information_schema.columns WHERE table_schema = current_schema() ORDER BY column_name::text COLLATE \"C\""
        ),
        false => raw_sql!(
            Sqlite,
            "SELECT t.name AS holder, c.name AS name, replace(lower(c.type), 'integer', 'bigint') AS kind
             FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY c.name"
        ),
    };
    let mut columns = Column::find_by_statement(select).all(db).await?;
    let tables = all().map(|table| {
        let own = Vec::from_iter(columns.extract_if(.., |column| column.holder == table.name));
        (table, own)
    });
    Ok(tables.filter(|(_, columns)| !columns.is_empty()).collect())
}

pub struct Table {
    pub name: &'static str,
    pub key: Vec<&'static str>,
    counts_ids: bool,
}

#[derive(FromQueryResult)]
pub struct Column {
    holder: String,
    pub name: String,
    kind: String,
}

impl Table {
    fn of<E: EntityTrait>(entity: E) -> Self {
        Self {
            name: entity.table_name(),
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
        Ok(match self.kind.as_str() {
            "bigint" => row.try_get::<Option<i64>>("", &self.name)?.into(),
            "integer" => row.try_get::<Option<i32>>("", &self.name)?.into(),
            "boolean" => row.try_get::<Option<bool>>("", &self.name)?.into(),
            _ => row.try_get::<Option<String>>("", &self.name)?.into(),
        })
    }
}

/// Binds a value by its JSON type, since an earlier release may have a column that no entity describes.
pub fn bind(value: Value) -> Expr {
    match value {
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number.as_i64().into(),
        Value::String(text) => text.into(),
        _ => Keyword::Null.into(),
    }
}
