//! SQL for joins and conditions that both engines read. Text is always a literal, and values are always bound.

use std::fmt::Write;

use sea_orm::{DbBackend, Statement, Value};

/// A statement or a part of one, with a `?` for each value.
#[derive(Clone, Debug, Default)]
pub struct Sql {
    text: String,
    values: Vec<Value>,
}

/// Fills each `?` with a bound value or another piece of SQL.
macro_rules! sql {
    ($text:expr $(, $part:expr)* $(,)?) => {
        $crate::store::Sql::fill($text, [$($crate::store::Sql::from($part)),*])
    };
}
pub(crate) use sql;

impl Sql {
    pub fn fill<const N: usize>(text: &'static str, parts: [Self; N]) -> Self {
        debug_assert_eq!(text.matches('?').count(), N, "{text}");
        let room = text.len() + parts.iter().map(|part| part.text.len()).sum::<usize>();
        let mut sql = Self { text: String::with_capacity(room), values: Vec::new() };
        let mut pieces = text.split('?');
        for part in parts {
            sql.text.extend(pieces.next());
            sql.push(part);
        }
        sql.text.extend(pieces);
        sql
    }

    pub fn push(&mut self, part: Self) {
        self.text.push_str(&part.text);
        self.values.extend(part.values);
    }

    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &'static str) -> Self {
        let mut sql = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                sql.text.push_str(separator);
            }
            sql.push(part.into());
        }
        sql
    }

    /// `(a, b, c)`, for `IN`. An empty list matches nothing.
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let items = Self::join(items, ", ");
        if items.text.is_empty() { sql!("(NULL)") } else { sql!("(?)", items) }
    }

    /// Whether any of `columns` contains `text`. Both engines ignore the case of ASCII letters alone.
    pub fn contains(columns: &[&'static str], text: &str) -> Self {
        // No column holds such text, and the engines refuse to look for it.
        if text.contains('\0') || text.len() > 4096 {
            return sql!("FALSE");
        }
        let escaped = text.trim().to_ascii_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let matches =
            columns.iter().map(|column| sql!("lower(?) LIKE ? ESCAPE '!'", sql!(column), format!("%{escaped}%")));
        sql!("(?)", Self::join(matches, " OR "))
    }

    /// A number in the text itself. PostgreSQL plans a statement anew each time if its `LIMIT` is bound.
    pub fn number(number: usize) -> Self {
        Self { text: number.to_string(), values: Vec::new() }
    }

    /// A value that the planner cannot weigh. Where it could, PostgreSQL may plan the statement anew each time.
    pub fn unweighed(value: impl Into<Value>) -> Self {
        sql!("(SELECT ?)", value.into())
    }

    /// One of our own words as a string literal, which lets the planner use its statistics.
    pub fn word(word: &'static str) -> Self {
        Self { text: format!("'{word}'"), values: Vec::new() }
    }

    pub(super) fn statement(self, backend: DbBackend) -> Statement {
        if backend != DbBackend::Postgres {
            return Statement::from_sql_and_values(backend, self.text, self.values);
        }
        let mut text = String::with_capacity(self.text.len() + 2 * self.values.len());
        for (index, piece) in self.text.split('?').enumerate() {
            if index > 0 {
                write!(text, "${index}").ok();
            }
            text.push_str(piece);
        }
        Statement::from_sql_and_values(backend, text, self.values)
    }
}

impl<T: Into<Value>> From<T> for Sql {
    fn from(value: T) -> Self {
        Self { text: "?".into(), values: vec![value.into()] }
    }
}
