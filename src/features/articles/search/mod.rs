//! Searching published articles: title matches first, then the most recently created.

pub mod index;

use std::sync::Arc;

use entity::{article, translation};
use index::KEYS_PER_ARTICLE;
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{self, Expr, ExprTrait, SelectStatement},
};

use super::{
    input,
    rows::{Article, Translation},
};
use crate::{
    domain::{
        Cursor, Field, Page, PageRequest, Preference, Result, Window, parse_all,
        search::{self, Part, Query},
    },
    features::{App, conditions, group},
    store::{Db, constant},
};

/// The ranks of a match, as its cursor has them.
const IN_TITLE: i64 = 1;
const ELSEWHERE: i64 = 0;

/// A parsed search, from which a page and the count are read separately.
pub struct Search {
    query: Arc<Query>,
    wanted: Preference,
    window: Window,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// In the locale that matched.
    pub article: Article,
    query: Arc<Query>,
}

/// An article that matched, and the index rows that did so with its rank.
struct Match {
    place: Cursor,
    keys: Vec<i64>,
}

#[derive(FromQueryResult)]
struct Number {
    number: i64,
}

impl Search {
    pub fn new(query: &str, locale: Option<&str>, page: PageRequest) -> Result<Self> {
        parse_all! {
            query = Query::parse(query).field("query"),
            wanted = input::wanted(locale, false),
            window = page.parse("search"),
        }
        Ok(Self { query: query.into(), wanted, window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Hit>> {
        let db = app.store.read();
        let page = self.window.page(self.matches(db).await?, |found| found.place);
        let key =
            article::Column::Id.into_expr().mul(constant(KEYS_PER_ARTICLE)).add(translation::Column::Slot.into_expr());
        let select = Article::in_every_language()
            .filter(article::Column::Id.is_in(page.items().map(|found| found.place.id)))
            .filter(key.is_in(page.items().flat_map(|found| found.keys.iter().copied())))
            .filter(conditions::published())
            .order_by_desc(conditions::is_default_translation())
            .order_by_asc(translation::Column::Locale);
        let matched = group(select.into_partial_model().all(db).await?, |article: &Article| article.head.id);
        Ok(page.filter_map(|found| {
            let languages = matched.get(&found.place.id)?;
            let article = self.wanted.choose(languages, |article| &article.text.locale, &languages[0].text.locale)?;
            Some(Hit { article: article.clone(), query: self.query.clone() })
        }))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        let db = app.store.read();
        let articles = self.matching(db, Part::Anywhere).distinct().expr_as(article_id(), "id").take();
        let count = public_among(articles).expr_as(Expr::col("id").count(), "number").take();
        Ok(db.all::<Number>(&count).await?.pop().map_or(0, |row| row.number as u64))
    }

    /// The page's matches, and at least one more where the list goes on.
    async fn matches(&self, db: &Db) -> Result<Vec<Match>> {
        let after = self.window.after.unwrap_or(Cursor { key: IN_TITLE, id: i64::MAX });
        let mut found = Vec::new();
        for rank in [IN_TITLE, ELSEWHERE] {
            if rank <= after.key && found.len() <= self.window.size {
                let before_id = if rank == after.key { after.id } else { i64::MAX };
                self.gather(db, rank, before_id.saturating_mul(KEYS_PER_ARTICLE), &mut found).await?;
            }
        }
        Ok(found)
    }

    /// An article has a key for each translation that matches, so how many fill a page is found by trying.
    async fn gather(&self, db: &Db, rank: i64, mut before_key: i64, found: &mut Vec<Match>) -> Result<()> {
        let (part, is_of_rank) = match rank {
            IN_TITLE => (Part::Title, None),
            _ => (
                Part::Anywhere,
                Some(Expr::col("id").not_in_subquery(self.matching(db, Part::Title).expr(article_id()).take())),
            ),
        };
        let mut limit = (self.window.size + 1) * 2;
        loop {
            let mut hits = index::descending_from(db, self.matching(db, part), before_key);
            // The inner limit keeps both planners from checking visibility for every match.
            hits.expr_as(Expr::col(index::KEY), "number").expr_as(article_id(), "id").limit(1_000_000_000);
            let select =
                public_among(hits).column("number").and_where_option(is_of_rank.clone()).limit(limit as u64).take();
            let keys = db.all::<Number>(&select).await?;
            for &Number { number: key } in &keys {
                let place = Cursor { key: rank, id: key / KEYS_PER_ARTICLE };
                match found.last_mut().filter(|last| last.place == place) {
                    Some(last) => last.keys.push(key),
                    None => found.push(Match { place, keys: vec![key] }),
                }
                before_key = key;
            }
            if keys.len() < limit || found.len() > self.window.size {
                return Ok(());
            }
            limit *= 16;
        }
    }

    fn matching(&self, db: &Db, part: Part) -> SelectStatement {
        index::matching(db, self.query.groups(self.wanted.wanted(), part))
    }
}

impl Hit {
    /// `body` is that of the article's served text.
    pub fn snippet_html(&self, body: &str) -> String {
        let Translation { locale, revision, .. } = &self.article.text;
        search::snippet_html(&self.query, locale, &revision.title, revision.summary.as_deref(), body)
    }
}

/// Of a row of the index.
fn article_id() -> Expr {
    Expr::col(index::KEY).div(constant(KEYS_PER_ARTICLE))
}

/// `hits` have the article's id as `id`.
fn public_among(hits: SelectStatement) -> SelectStatement {
    let own = article::Entity::find().filter(article::Column::Id.into_expr().equals(("hit", "id")));
    let is_public = own.select_only().expr(conditions::published()).into_query();
    sea_query::Query::select().from_subquery(hits, "hit").and_where(is_public.into()).take()
}
