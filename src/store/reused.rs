//! Caches built statements for the few hot reads, where building one from entities takes as long as running it.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{LazyLock, PoisonError, RwLock},
};

use sea_orm::{ConnectionTrait, FromQueryResult, Statement, Value, sea_query::SelectStatement};

use super::Db;
use crate::domain::Result;

/// Stand-ins for the arguments while a statement is built. No constant of ours is like them.
const TEXT_MARK: char = '\0';
const FIRST_NUMBER_MARK: i64 = 1 << 62;

/// One statement for each `Shape`, which must hold all that decides its text.
pub struct Reused<Shape>(LazyLock<RwLock<HashMap<(bool, Shape), Statement>>>);

impl<Shape: Eq + Hash> Reused<Shape> {
    pub const fn new() -> Self {
        Self(LazyLock::new(RwLock::default))
    }

    /// `build` runs once for each shape, on stand-ins for `texts` and `numbers`, which it must bind unchanged.
    pub async fn all<Row: FromQueryResult, const T: usize, const N: usize>(
        &self,
        db: &Db,
        shape: Shape,
        (texts, numbers): ([&str; T], [i64; N]),
        build: impl FnOnce([&str; T], [i64; N]) -> SelectStatement,
    ) -> Result<Vec<Row>> {
        let key = (db.is_postgres(), shape);
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let mut statement = known.unwrap_or_else(|| {
            let marks: [String; T] = std::array::from_fn(|at| format!("{TEXT_MARK}{at}"));
            let select =
                build(marks.each_ref().map(String::as_str), std::array::from_fn(|at| FIRST_NUMBER_MARK + at as i64));
            let built = db.get_database_backend().build(&select);
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, built.clone());
            built
        });
        let number = |mark: i64| {
            mark.checked_sub(FIRST_NUMBER_MARK).and_then(|at| numbers.get(usize::try_from(at).ok()?)).copied()
        };
        for value in statement.values.iter_mut().flat_map(|values| &mut values.0) {
            let argument = match value {
                Value::String(Some(text)) => {
                    text.strip_prefix(TEXT_MARK).and_then(|at| at.parse::<usize>().ok()).map(|at| texts[at].into())
                }
                Value::BigInt(Some(mark)) => number(*mark).map(Value::from),
                _ => None,
            };
            if let Some(argument) = argument {
                *value = argument;
            }
        }
        Ok(Row::find_by_statement(statement).all(db).await?)
    }
}

/// Pads `values` to `N` by repeating the last, so that one statement serves any count of them.
pub fn padded<const N: usize, T: Copy>(values: &[T]) -> Option<[T; N]> {
    let last = values.last().filter(|_| values.len() <= N)?;
    Some(std::array::from_fn(|at| *values.get(at).unwrap_or(last)))
}
