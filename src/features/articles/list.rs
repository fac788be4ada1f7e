//! Lists of articles.

use sea_orm::FromQueryResult;

use super::{Article, Head, read, tags, visibility};
use crate::{
    domain::{
        Actor, Cursor, Field, Locale, Page, PageRequest, Preference, Problem, Result, Status, Time, Window, parse_all,
        parse_id,
    },
    features::App,
    store::{Direction, Sql, keyset, sql},
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty means published.
    pub status: Vec<Status>,
    pub author_id: Option<String>,
    pub published_after: Option<String>,
    pub published_before: Option<String>,
    pub missing_locale: Option<String>,
    pub outdated_locale: Option<String>,
    pub tag: Option<String>,
    /// Part of the title in any language.
    pub title: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Newest,
    Oldest,
    RecentlyUpdated,
}

/// A parsed request for a list, from which a page and the count are read separately.
pub struct Listing {
    actor: Actor,
    wanted: Preference,
    order: Order,
    window: Window,
    /// From `FROM` to the end of `WHERE`.
    source: Sql,
    sorted_by: (&'static str, &'static str),
}

#[derive(Clone, Debug, FromQueryResult)]
pub struct LocaleCount {
    pub locale: Locale,
    pub count: i64,
}

impl Listing {
    pub fn new(
        actor: Actor,
        wanted: Result<Preference>,
        filter: Filter,
        order: Order,
        page: PageRequest,
    ) -> Result<Self> {
        let by_update = order == Order::RecentlyUpdated;
        let only_published = filter.status.iter().all(|&status| status == Status::Published);
        parse_all! {
            wanted = wanted,
            conditions = filter.conditions(actor),
            window = page.parse(if by_update { "updated" } else { "dated" }),
        }
        let by_article = (if by_update { "a.updated_at" } else { "a.sort_at" }, "a.id");
        let (source, sorted_by) = match wanted.wanted() {
            _ if !wanted.is_strict() => (sql!("FROM articles a WHERE ?", conditions), by_article),
            // Walks the locale's own index, so that a rare language does not scan every article.
            [locale] if only_published => {
                let source = sql!(
                    "FROM translations live JOIN articles a ON a.id = live.article_id
                     WHERE live.locale = ? AND live.live_at IS NOT NULL AND ?",
                    locale,
                    conditions,
                );
                (source, if by_update { by_article } else { ("live.live_at", "live.article_id") })
            }
            locales => (sql!("FROM articles a WHERE ? AND ?", conditions, has_translation(locales)), by_article),
        };
        Ok(Self { actor, wanted, order, window, source, sorted_by })
    }

    pub async fn page(&self, app: &App) -> Result<Page<Article>> {
        let db = app.store.read();
        let direction = if self.order == Order::Oldest { Direction::Ascending } else { Direction::Descending };
        let (key, id) = self.sorted_by;
        // The page is cut before anything is joined to it.
        let chosen = sql!("(SELECT a.* ? ?)", self.source.clone(), keyset(&self.window, key, id, direction));
        let mut guesses = read::guesses(db, chosen, &self.wanted, Sql::default()).await?;
        guesses.sort_by_key(|(head, _)| self.cursor(head));
        if (direction == Direction::Descending) != self.window.backward {
            guesses.reverse();
        }
        let places = self.window.page(guesses.iter().map(|(head, _)| self.cursor(head)).collect(), |&cursor| cursor);
        guesses.truncate(self.window.size);
        let mut served = read::serve(db, self.actor, guesses, &self.wanted).await?;
        Ok(places.filter_map(|cursor| served.remove(&cursor.id)))
    }

    pub async fn count(&self, app: &App) -> Result<i64> {
        app.store.read().count(self.source.clone()).await
    }

    fn cursor(&self, head: &Head) -> Cursor {
        let time = if self.order == Order::RecentlyUpdated { head.updated_at } else { head.sort_time() };
        Cursor { key: time.0, id: head.id }
    }
}

impl Filter {
    fn conditions(mut self, actor: Actor) -> Result<Sql> {
        parse_all! {
            author_id = self.author_id.as_deref().map(parse_id).field("authorId"),
            after = self.published_after.as_deref().map(Time::parse).field("publishedAfter"),
            before = self.published_before.as_deref().map(Time::parse).field("publishedBefore"),
            missing = exact_locales(self.missing_locale.as_deref()).field("missingLocale"),
            outdated = exact_locales(self.outdated_locale.as_deref()).field("outdatedLocale"),
        }
        self.status.sort_by_key(|status| status.as_str());
        self.status.dedup();
        let status = match self.status[..] {
            [] | [Status::Published] => visibility::public(),
            _ => sql!(
                "a.status IN ? AND ?",
                Sql::list(self.status.iter().map(|status| Sql::word(status.as_str()))),
                visibility::visible_or_deleted(actor),
            ),
        };
        let conditions = [
            Some(status),
            author_id.map(|id| sql!("a.author_id = ?", id)),
            after.or(before).map(|_| sql!("a.published_at IS NOT NULL")),
            after.map(|time| sql!("a.sort_at > ?", time)),
            before.map(|time| sql!("a.sort_at < ?", time)),
            outdated.map(|locales| {
                sql!(
                    "a.id IN (SELECT article_id FROM translations WHERE locale IN ? AND outdated)",
                    Sql::list(&locales)
                )
            }),
            self.title.map(|part| {
                let texts = sql!("translations t JOIN revisions r ON r.id = t.revision_id");
                sql!(
                    "EXISTS (SELECT 1 FROM ? WHERE t.article_id = a.id AND ?)",
                    texts,
                    Sql::contains(&["r.title"], &part)
                )
            }),
            self.tag.as_deref().map(tags::has_tag),
            missing.map(|locales| sql!("NOT ?", has_translation(&locales))),
        ];
        Ok(Sql::join(conditions.into_iter().flatten(), " AND "))
    }
}

/// How many published articles each locale has, most first.
pub async fn locales(app: &App) -> Result<Vec<LocaleCount>> {
    let select = sql!(
        "SELECT locale, COUNT(*) AS count FROM translations WHERE live_at IS NOT NULL
         GROUP BY locale ORDER BY count DESC, locale"
    );
    app.store.read().all(select).await
}

/// The locales that a filter names, forgiven like any that are only asked for. `None` is no filter.
pub(super) fn exact_locales(text: Option<&str>) -> Result<Option<Vec<Locale>>, Problem> {
    Ok(Some(Preference::parse(text)?.wanted().to_vec()).filter(|locales| !locales.is_empty()))
}

/// Whether the article `a` has one of exactly these locales.
pub(super) fn has_translation(locales: &[Locale]) -> Sql {
    sql!("EXISTS (SELECT 1 FROM translations WHERE article_id = a.id AND locale IN ?)", Sql::list(locales))
}
