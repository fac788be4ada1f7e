//! Narrows a query to one page.

use sea_orm::{
    ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, Select,
    sea_query::{Expr, ExprTrait},
};

use crate::domain::Window;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

/// `key` and `id` are the columns of the window's cursors. A list that is sorted by id alone has no `key`.
pub fn keyset<E: EntityTrait, K: Clone + Into<Expr>>(
    mut select: Select<E>,
    window: &Window<K>,
    key: Option<Expr>,
    id: Expr,
    direction: Direction,
) -> Select<E> {
    let descending = direction == Direction::Descending;
    for (cursor, lower) in [(&window.after, descending), (&window.before, !descending)] {
        let Some(cursor) = cursor else { continue };
        let (columns, place) = match &key {
            Some(key) => {
                (Expr::tuple([key.clone(), id.clone()]), Expr::tuple([cursor.key.clone().into(), cursor.id.into()]))
            }
            None => (id.clone(), cursor.id.into()),
        };
        select = select.filter(if lower { columns.lt(place) } else { columns.gt(place) });
    }
    let order = if descending != window.backward { Order::Desc } else { Order::Asc };
    let ordered = key.into_iter().chain([id]).fold(select, |select, column| select.order_by(column, order.clone()));
    ordered.limit(window.size as u64 + 1).offset(Some(window.offset).filter(|&skipped| skipped > 0))
}

pub fn newest_first<E: EntityTrait>(select: Select<E>, window: &Window, id: impl ColumnTrait) -> Select<E> {
    keyset(select, window, None, id.into_expr(), Direction::Descending)
}
