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
        let articles = sql!("SELECT DISTINCT ? AS id ?", article_id(), self.matching(db, Part::Anywhere));
        db.count(sql!("FROM (?) hit WHERE ?", articles, is_public())).await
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
            IN_TITLE => (Part::Title, sql!("TRUE")),
            _ => (Part::Anywhere, sql!("id NOT IN (SELECT ? ?)", article_id(), self.matching(db, Part::Title))),
        };
        let mut limit = (self.window.size + 1) * 2;
        loop {
            // The inner LIMIT keeps both planners from checking visibility for every match.
            let select = sql!(
                "SELECT key FROM (SELECT rowid AS key, ? AS id ? ? LIMIT 1000000000) hit WHERE ? AND ? LIMIT ?",
                article_id(),
                self.matching(db, part),
                search_index::descending_from(db, before_key),
                is_of_rank.clone(),
                is_public(),
                Sql::number(limit),
            );
            let keys = db.values::<i64>(select).await?;
            for &key in &keys {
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

/// Of a row of the index.
fn article_id() -> Sql {
    sql!("rowid / ?", KEYS_PER_ARTICLE)
}

fn is_public() -> Sql {
    sql!("(SELECT ? FROM articles a WHERE a.id = hit.id)", visibility::public())
}
