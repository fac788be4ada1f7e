//! The tables that a backup holds, described by their entities.

use sea_orm::{ColumnTrait, ColumnType, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn, PrimaryKeyTrait};
use serde_json::Value;

use crate::{
    domain::Result,
    store::{Columns, Db, Sql, sql},
};

/// Each comes after those that it refers to. `state`, `click_writers` and `search_index` are left out, and are made anew.
pub fn all() -> Vec<Table> {
    use entity::*;
    vec![
        Table::of(account::Entity),
        Table::of(article::Entity),
        Table::of(token::Entity),
        Table::of(slug::Entity),
        Table::of(slug_history::Entity),
        Table::of(revision::Entity),
        Table::of(translation::Entity),
        Table::of(pin::Entity),
        Table::of(link::Entity),
        Table::of(link_day::Entity),
        Table::of(quota_spend::Entity),
        Table::of(blocked_host::Entity),
        Table::of(abuse_report::Entity),
        Table::of(tag::Entity),
        Table::of(staged_translation::Entity),
        Table::of(webhook::Entity),
        Table::of(delivery::Entity),
        Table::of(import::Entity),
    ]
}

pub struct Table {
    pub name: &'static str,
    pub columns: Vec<Column>,
    pub key: Vec<&'static str>,
    counts_ids: bool,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Big,
    Small,
    Flag,
    Text,
}

impl Table {
    fn of<E: EntityTrait>(entity: E) -> Self {
        let columns = E::Column::iter().map(|column| {
            let kind = match column.def().get_column_type() {
                ColumnType::BigInteger => Kind::Big,
                ColumnType::Integer => Kind::Small,
                ColumnType::Boolean => Kind::Flag,
                _ => Kind::Text,
            };
            Column { name: column.as_str(), kind }
        });
        Self {
            name: entity.table_name(),
            columns: columns.collect(),
            key: E::PrimaryKey::iter().map(|part| part.into_column().as_str()).collect(),
            counts_ids: E::PrimaryKey::auto_increment(),
        }
    }

    pub async fn last_id(&self, db: &Db) -> Result<Option<i64>> {
        let select = match db.is_postgres() {
            _ if !self.counts_ids => return Ok(None),
            true => sql!("SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence(?, 'id') AS REGCLASS))", self.name),
            false => sql!("SELECT seq FROM sqlite_sequence WHERE name = ?", self.name),
        };
        Ok(db.value::<Option<i64>>(select).await?.flatten())
    }

    pub async fn set_last_id(&self, db: &Db, id: i64) -> Result<()> {
        if db.is_postgres() {
            db.run(sql!("SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", self.name, id)).await?;
        } else {
            db.run(sql!("DELETE FROM sqlite_sequence WHERE name = ?", self.name)).await?;
            db.run(sql!("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", self.name, id)).await?;
        }
        Ok(())
    }
}

impl Column {
    pub fn names(columns: &[Self]) -> Sql {
        Sql::join(columns.iter().map(|column| sql!(column.name)), ", ")
    }

    pub fn read(self, row: &mut Columns) -> Result<Value> {
        Ok(match self.kind {
            Kind::Big => row.next::<Option<i64>>()?.into(),
            Kind::Small => row.next::<Option<i32>>()?.into(),
            Kind::Flag => row.next::<Option<bool>>()?.into(),
            Kind::Text => row.next::<Option<String>>()?.into(),
        })
    }

    pub fn bind(self, value: &Value) -> Sql {
        match self.kind {
            Kind::Big | Kind::Small => value.as_i64().into(),
            Kind::Flag => value.as_bool().into(),
            Kind::Text => value.as_str().map(str::to_owned).into(),
        }
    }
}
