//! Searching published articles: title matches first, then the most recently created.

use std::sync::Arc;

use super::{Article, Head, Translation, read, search_index, search_index::KEYS_PER_ARTICLE, visibility};
use crate::{
    domain::{
        Cursor, Field, Page, PageRequest, Preference, Result, Window, parse_all,
        search::{self, Part, Query},
    },
    features::{App, group},
    store::{Columns, Db, Sql, sql},
};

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

impl Search {
    pub fn new(query: &str, locale: Option<&str>, page: PageRequest) -> Result<Self> {
        parse_all! {
            query = Query::parse(query).field("query"),
            wanted = read::wanted(locale, false),
            window = page.parse("search"),
        }
        Ok(Self { query: query.into(), wanted, window })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Hit>> {
        let db = app.store.read();
        let page = self.window.page(self.matches(db).await?, |found| found.place);
        let select = sql!(
            "SELECT ?, ? FROM articles a JOIN accounts u ON u.id = a.author_id
             JOIN translations t ON t.article_id = a.id JOIN revisions r ON r.id = t.revision_id
             WHERE a.id IN ? AND a.id * ? + t.slot IN ? AND ? ORDER BY t.locale <> a.default_locale, t.locale",
            Head::columns(),
            Translation::columns(),
            Sql::list(page.items().map(|found| found.place.id)),
            KEYS_PER_ARTICLE,
            Sql::list(page.items().flat_map(|found| found.keys.iter().copied())),
            visibility::public(),
        );
        let rows: Result<Vec<_>> =
            db.rows(select).await?.iter().map(|row| read::read_guess(&mut Columns::of(row))).collect();
        let articles = rows?.into_iter().filter_map(|(head, text)| Some(Article { head, text: text? }));
        let matched = group(articles.collect(), |article| article.head.id);
        Ok(page.filter_map(|found| {
            let languages = matched.get(&found.place.id)?;
            let article = self.wanted.choose(languages, |article| &article.text.locale, &languages[0].text.locale)?;
            Some(Hit { article: article.clone(), query: self.query.clone() })
        }))
    }

    pub async fn count(&self, app: &App) -> Result<i64> {
        let db = app.store.read();
        let articles = sql!("SELECT DISTINCT rowid / ? AS id ?", KEYS_PER_ARTICLE, self.matching(db, Part::Anywhere));
        db.count(sql!("FROM (?) hit WHERE ?", articles, is_public())).await
    }

    async fn matches(&self, db: &Db) -> Result<Vec<Match>> {
        let after = self.window.after.unwrap_or(Cursor { key: 2, id: 0 });
        // The inner LIMIT keeps both planners from checking visibility before the sort, for every match.
        let select = sql!(
            "SELECT id, titled, keys FROM (
               SELECT key / ? AS id, CAST(MAX(in_title) AS BIGINT) AS titled,
                 string_agg(CAST(key * 2 + in_title AS TEXT), ' ') AS keys
               FROM (SELECT rowid AS key, 1 AS in_title ? UNION ALL SELECT rowid, 0 ?) found
               GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT 1000000000
             ) hit WHERE (titled, id) < (?, ?) AND ? LIMIT ?",
            KEYS_PER_ARTICLE,
            self.matching(db, Part::Title),
            self.matching(db, Part::Anywhere),
            after.key,
            after.id,
            is_public(),
            Sql::number(self.window.size + 1),
        );
        let found = db.values::<(i64, i64, String)>(select).await?.into_iter().map(|(id, titled, keys)| {
            let keys = keys.split(' ').filter_map(|key| key.parse::<i64>().ok()).filter(|key| key % 2 == titled);
            Match { place: Cursor { key: titled, id }, keys: keys.map(|key| key / 2).collect() }
        });
        Ok(found.collect())
    }

    fn matching(&self, db: &Db, part: Part) -> Sql {
        search_index::matching(db, self.query.groups(self.wanted.wanted(), part))
    }
}

impl Hit {
    /// `body` is that of the article's served text.
    pub fn snippet_html(&self, body: &str) -> String {
        let Translation { locale, revision, .. } = &self.article.text;
        search::snippet_html(&self.query, locale, &revision.title, revision.summary.as_deref(), body)
    }
}

fn is_public() -> Sql {
    sql!("(SELECT ? FROM articles a WHERE a.id = hit.id)", visibility::public())
}
