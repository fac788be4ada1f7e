//! The changes that webhooks announce, for a job that polls. Event ids commit in order, so a cursor misses nothing.

use entity::{event, state};
use sea_orm::{
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait, Func},
};

use crate::{
    domain::{ChangeType, Cursor, Field, Page, PageRequest, Result, Time, parse_all},
    features::App,
    store::{Db, Direction, keyset},
};

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "event::Entity")]
pub struct Change {
    id: i64,
    #[sea_orm(from_col = "change")]
    pub kind: ChangeType,
    pub article_id: i64,
    pub created_at: Time,
}

/// Lists changes, oldest first: from the page's cursor, else from `since`, else from the beginning.
pub async fn list(app: &App, since: Option<&str>, page: PageRequest) -> Result<Page<Change>> {
    parse_all! { since = since.map(Time::parse).field("since"), window = page.parse("changes") }
    let (db, mut window) = (app.store.read(), window);
    let start = match (window.after, since) {
        (Some(cursor), _) => cursor,
        (None, Some(since)) => Cursor::by_id(last_id_before(db, since).await?),
        (None, None) => Cursor::by_id(0),
    };
    let has_previous = window.after.replace(start).is_some();
    let select = keyset(all(), &window, None, event::Column::Id.into_expr(), Direction::Ascending);
    let mut page = window.page(select.into_partial_model().all(db).await?, |change: &Change| Cursor::by_id(change.id));
    page.has_previous = has_previous;
    Ok(page.ending_no_earlier_than(start))
}

fn all() -> Select<event::Entity> {
    event::Entity::find().filter(event::Column::Change.is_not_null())
}

/// The id before the first change from `since` on, else the last id. One statement, so no change commits in between.
async fn last_id_before(db: &Db, since: Time) -> Result<i64> {
    let later = all().filter(event::Column::CreatedAt.gte(since));
    let before_first = later.select_only().expr(event::Column::Id.min().sub(1_i64)).into_query();
    let last = all().select_only().expr(event::Column::Id.max()).into_query();
    let id: Expr = Func::coalesce([before_first.into(), last.into(), Expr::val(0_i64)]).into();
    Ok(db.value(state::Entity::find(), id).await?.unwrap_or(0))
}
