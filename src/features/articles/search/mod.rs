//! Searching published articles.

pub mod index;
mod matches;
pub mod tags;

use std::{collections::HashMap, sync::Arc};

use entity::{article, search_weight, translation};
use index::KEYS_PER_ARTICLE;
use matches::Match;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, sea_query::ExprTrait};
use tokio::sync::OnceCell;

use crate::{
    domain::{
        Actor, Cursor, Field, Page, PageRequest, Preference, Result, Window, parse_all,
        search::{self, Part, Query},
    },
    features::{
        App, conditions,
        content::{Article, Translation},
        group,
    },
    store::{Db, constant},
};

/// How many of the likeliest matches are scored. Scoring all would take time in proportion to the site.
const SCORED: usize = 200;
/// How many texts of each article are scored, so that an article in many languages does not multiply the work.
const TEXTS_SCORED: usize = 5;
/// The key of a scored match's cursor, whose id is its position. It is above every part's rank.
const SCORED_RANK: i64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchOrder {
    TitleFirst,
    Relevance,
}

/// A parsed search, from which a page and the count are read separately.
pub struct Search {
    typed: Query,
    with_tags: OnceCell<Arc<Query>>,
    order: SearchOrder,
    wanted: Preference,
    window: Window,
    viewer: Actor,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// The article, in the locale that matched.
    pub article: Article,
    query: Arc<Query>,
}

impl Search {
    pub fn new(query: &str, locale: Option<&str>, prefix: bool, order: SearchOrder, page: PageRequest) -> Result<Self> {
        let wanted = Preference::asked(locale, false);
        parse_all! {
            typed = Query::parse(query, wanted.as_ref().map_or(&[], Preference::wanted), prefix).field("query"),
            wanted = wanted,
            window = page.parse(if order == SearchOrder::Relevance { "relevance" } else { "search" }),
        }
        Ok(Self { typed, with_tags: OnceCell::new(), order, wanted, window, viewer: Actor::Anyone })
    }

    /// Also finds what only `viewer` may see.
    pub fn with_drafts_of(self, viewer: Actor) -> Self {
        Self { viewer, ..self }
    }

    pub async fn page(&self, app: &App) -> Result<Page<Hit>> {
        let (db, Window { after, size, .. }) = (app.store.read(), self.window.clone());
        let query = self.query(db).await?;
        let found = match self.order {
            SearchOrder::TitleFirst => {
                matches::after(db, self.viewer, query, &[Part::Title, Part::Anywhere], after, size).await?
            }
            SearchOrder::Relevance => by_relevance(db, self.viewer, query, after, size).await?,
        };
        let page = self.window.page(found, |found| found.place);
        let keys = || page.items().flat_map(|found| found.keys.iter().copied());
        let key =
            article::Column::Id.into_expr().mul(constant(KEYS_PER_ARTICLE)).add(translation::Column::Slot.into_expr());
        let select = Article::in_every_language()
            .filter(article::Column::Id.is_in(page.items().map(Match::article_id)))
            .filter(key.is_in(keys()))
            .filter(matches::found_by(self.viewer))
            .order_by_desc(conditions::is_default_translation())
            .order_by_asc(translation::Column::Locale);
        let matched = group(select.into_partial_model().all(db).await?, |article: &Article| article.head.id);
        Ok(page.filter_map(|found| {
            let languages = matched.get(&found.article_id())?;
            let Article { head, text, .. } =
                self.wanted.choose(languages, |article| &article.text.locale, &languages[0].text.locale)?;
            Some(Hit { article: Article::served(head.clone(), text.clone(), &self.wanted), query: query.clone() })
        }))
    }

    pub async fn count(&self, app: &App) -> Result<u64> {
        matches::count(app.store.read(), self.viewer, self.query(app.store.read()).await?).await
    }

    async fn query(&self, db: &Db) -> Result<&Arc<Query>> {
        self.with_tags.get_or_try_init(|| async { tags::add_to(db, &self.typed).await.map(Arc::new) }).await
    }
}

/// The likeliest matches by their scores, and then the others in the order in which they are found.
async fn by_relevance(db: &Db, viewer: Actor, query: &Query, after: Option<Cursor>, size: usize) -> Result<Vec<Match>> {
    const PARTS: &[Part] = &[Part::Title, Part::Often, Part::Anywhere];
    if after.is_some_and(|after| after.key != SCORED_RANK) {
        return matches::after(db, viewer, query, PARTS, after, size).await;
    }
    let mut likeliest = matches::after(db, viewer, query, PARTS, None, SCORED).await?;
    let last = likeliest.get(SCORED).map(|_| likeliest[SCORED - 1].place);
    likeliest.truncate(SCORED);
    let scored_keys = |found: &Match| found.keys.clone().into_iter().rev().take(TEXTS_SCORED);
    let rows =
        search_weight::Entity::find().filter(search_weight::Column::Key.is_in(likeliest.iter().flat_map(scored_keys)));
    let rows = rows.order_by_asc(search_weight::Column::Key).all(db).await?;
    let scores = search::scores(query, &rows.iter().map(|row| row.weights.as_str()).collect::<Vec<_>>());
    let scores: HashMap<_, _> = rows.iter().map(|row| row.key).zip(scores).collect();
    let mut scored: Vec<_> = likeliest
        .into_iter()
        .map(|found| (scored_keys(&found).filter_map(|key| scores.get(&key).copied()).fold(0.0, f64::max), found))
        .collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let placed = (1..).zip(scored).map(|(id, (_, found))| Match { place: Cursor { key: SCORED_RANK, id }, ..found });
    let mut found: Vec<_> = placed.filter(|found| after.is_none_or(|after| found.place.id > after.id)).collect();
    if last.is_some() && found.len() <= size {
        found.extend(matches::after(db, viewer, query, PARTS, last, size - found.len()).await?);
    }
    Ok(found)
}

impl Match {
    fn article_id(&self) -> i64 {
        self.keys[0] / KEYS_PER_ARTICLE
    }
}

impl Hit {
    /// Makes the hit's snippet. `body` must be that of the article's served text.
    pub fn snippet_html(&self, body: &str) -> String {
        let Translation { locale, revision, .. } = &self.article.text;
        search::snippet_html(&self.query, locale, &revision.title, revision.summary.as_deref(), body)
    }
}
