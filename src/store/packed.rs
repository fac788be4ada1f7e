//! Wide rows, read by position. Finding each column by its name is a tenth of a list's time, and SQLite's driver
//! takes a fifth more to copy each cell, so on SQLite a row travels as one cell.

use sea_orm::{
    DbErr, FromQueryResult, QueryResult,
    sea_query::{Func, SelectStatement},
    sqlx::{Decode, Postgres, Row as _, ValueRef, postgres::PgValueRef},
};
use serde::{
    Deserialize, Deserializer,
    de::{
        DeserializeOwned, Error as _, IntoDeserializer, Visitor,
        value::{Error, SeqDeserializer},
    },
};

use super::Db;

/// A row of a statement that went through [`pack`]. Its fields are in the order of the columns.
pub struct Packed<Row>(pub Row);

pub fn pack(db: &Db, mut select: SelectStatement) -> SelectStatement {
    if !db.is_postgres() {
        let mut columns = Vec::new();
        select.exprs_mut_for_each(|column| columns.push(column.expr.clone()));
        select.clear_selects().expr(Func::cust("json_array").args(columns));
    }
    select
}

impl<Row: DeserializeOwned> FromQueryResult for Packed<Row> {
    fn from_query_result(row: &QueryResult, _: &str) -> Result<Self, DbErr> {
        let read = match row.try_as_pg_row() {
            Some(row) => {
                let cells = (0..row.len()).filter_map(|at| row.try_get_raw(at).ok()).map(Cell);
                Row::deserialize(SeqDeserializer::new(cells))
            }
            None => serde_json::from_str(&row.try_get_by_index::<String>(0)?).map_err(Error::custom),
        };
        read.map(Self).map_err(|cause| DbErr::Type(cause.to_string()))
    }
}

/// A cell of a PostgreSQL row, which is read as text unless its field asks for a number.
struct Cell<'a>(PgValueRef<'a>);

impl<'a> Cell<'a> {
    fn decode<T: Decode<'a, Postgres>>(self) -> Result<T, Error> {
        T::decode(self.0).map_err(Error::custom)
    }
}

impl<'a> Deserializer<'a> for Cell<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.decode()?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_u8<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u8(self.decode::<bool>()?.into())
    }

    fn deserialize_i32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i32(self.decode()?)
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i64(self.decode()?)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(self.decode::<&str>()?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>> bool i8 i16 i128 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a> for Cell<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Deserialises a packed boolean, which is a number in SQLite.
pub fn packed_flag<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<bool>, D::Error> {
    Ok(Option::<u8>::deserialize(cell)?.map(|number| number != 0))
}
