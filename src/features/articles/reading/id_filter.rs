//! Narrows a list to the articles that rows of another table name, using whichever form of query is faster.

use entity::article;
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QuerySelect, QueryTrait, Select,
    sea_query::{Asterisk, Expr, ExprTrait, Query, SelectStatement},
};

use crate::{
    domain::Result,
    store::{Db, constant},
};

/// Below this many ids, sorting them is quicker than testing each article while walking the list.
const FEW: u64 = 400;

pub struct IdFilter {
    ids: SelectStatement,
    article_id: Expr,
}

impl IdFilter {
    pub fn new<E: EntityTrait>(rows: Select<E>, article_id: E::Column) -> Self {
        Self { ids: rows.select_only().column(article_id).into_query(), article_id: article_id.into_expr() }
    }

    /// A condition that reads all the ids, and so suits a count.
    pub fn by_ids(&self) -> Expr {
        article::Column::Id.in_subquery(self.ids.clone())
    }

    /// A condition for one page. SQLite would read a long list of ids whole before the first row, so it gets `EXISTS`.
    pub async fn for_page(&self, db: &Db) -> Result<Expr> {
        #[derive(FromQueryResult)]
        struct Found {
            count: i64,
        }

        if db.is_postgres() {
            return Ok(self.by_ids());
        }
        let first = self.ids.clone().limit(FEW).take();
        let count = Query::select().expr_as(Expr::col(Asterisk).count(), "count").from_subquery(first, "first").take();
        if db.all::<Found>(&count).await?.iter().all(|found| found.count < FEW as i64) {
            return Ok(self.by_ids());
        }
        let own = self.article_id.clone().eq(article::Column::Id.into_expr());
        Ok(Expr::exists(self.ids.clone().clear_selects().expr(constant(1)).and_where(own).take()))
    }
}
