//! Narrows a list to the articles that rows of another table name, using whichever form of query is faster.

use entity::article;
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QuerySelect, QueryTrait, Select,
    sea_query::{Asterisk, Expr, ExprTrait, Query, SelectStatement},
};

use crate::{domain::Result, store::Db};

/// Below this many ids, sorting them is quicker than testing each article while walking the list.
const FEW: u64 = 400;

pub struct IdFilter {
    ids: SelectStatement,
    article_id: Expr,
    has_statistics: bool,
}

impl IdFilter {
    pub fn new<E: EntityTrait>(rows: Select<E>, article_id: E::Column) -> Self {
        let ids = rows.select_only().column(article_id).into_query();
        Self { ids, article_id: article_id.into_expr(), has_statistics: true }
    }

    /// Marks a filter whose matches PostgreSQL cannot estimate, because its statistics mix the keys of all fields.
    pub fn without_statistics(self) -> Self {
        Self { has_statistics: false, ..self }
    }

    /// A condition that reads all the ids, and so suits a count.
    pub fn by_ids(&self) -> Expr {
        article::Column::Id.in_subquery(self.ids.clone())
    }

    /// A condition for one page. Where the planner cannot tell few ids from many, they are counted first.
    pub async fn for_page(&self, db: &Db) -> Result<Expr> {
        #[derive(FromQueryResult)]
        struct Found {
            count: i64,
        }

        if db.is_postgres() && self.has_statistics {
            return Ok(self.by_ids());
        }
        let first = self.ids.clone().limit(FEW).take();
        let count = Query::select().expr_as(Expr::col(Asterisk).count(), "count").from_subquery(first, "first").take();
        if db.all::<Found>(&count).await?.iter().all(|found| found.count < FEW as i64) {
            return Ok(self.by_ids());
        }
        let own = self.article_id.clone().eq(article::Column::Id.into_expr());
        // PostgreSQL would turn `EXISTS` back into a join, and read all the ids before the first row.
        Ok(Expr::from(self.ids.clone().and_where(own).limit(1).take()).is_not_null())
    }
}
