//! The end of a statement that reads one page.

use super::{Sql, sql};
use crate::domain::Window;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

/// Further `AND` conditions, the order and the limit for `window`. `key` and `id` are the columns of its cursors,
/// and are the same where a list is sorted by id alone.
pub fn keyset(window: &Window, key: &'static str, id: &'static str, direction: Direction) -> Sql {
    let descending = direction == Direction::Descending;
    let mut clause = Sql::default();
    for (cursor, lower) in [(window.after, descending), (window.before, !descending)] {
        let Some(cursor) = cursor else { continue };
        let compared = sql!(if lower { "<" } else { ">" });
        clause.push(if key == id {
            sql!(" AND ? ? ?", sql!(id), compared, cursor.id)
        } else {
            sql!(" AND (?, ?) ? (?, ?)", sql!(key), sql!(id), compared, cursor.key, cursor.id)
        });
    }
    let order = sql!(if descending != window.backward { "DESC" } else { "ASC" });
    let columns = if key == id { &[id][..] } else { &[key, id] };
    let order = Sql::join(columns.iter().map(|column| sql!("? ?", sql!(column), order.clone())), ", ");
    sql!("? ORDER BY ? LIMIT ?", clause, order, Sql::number(window.size + 1))
}
