//! Reading the slugs that an article's locales once had.

use std::collections::{HashMap, HashSet};

use sea_orm::FromQueryResult;

use super::{texts, visibility};
use crate::{
    domain::{Actor, Cursor, Locale, Page, PageRequest, Preference, Result, Slug, Time},
    features::{App, group},
    store::{Db, Direction, Sql, keyset, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct OldSlug {
    id: i64,
    pub article_id: i64,
    pub slug: Slug,
    pub locale: Locale,
    pub public: bool,
    pub tombstoned: bool,
    pub created_at: Time,
}

/// An old address, and the present one that it leads to.
pub struct Redirect {
    pub old: OldSlug,
    pub old_url: String,
    pub slug: Slug,
    pub url: String,
}

/// Newest first. Working titles and tombstones are only for those who may edit the article.
pub async fn history_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<OldSlug>>> {
    let chosen = sql!(
        "a.id IN ? AND (? OR ?) ORDER BY h.id DESC",
        Sql::list(article_ids.iter().copied()),
        redirects_publicly(),
        visibility::editable(actor),
    );
    Ok(group(app.store.read().all(select(chosen)).await?, |old: &OldSlug| old.article_id))
}

/// The present and old slugs that readers have seen, of an article that `actor` may edit.
pub async fn once_public_slugs(app: &App, actor: Actor, article_id: i64) -> Result<Vec<Slug>> {
    let select = sql!(
        "SELECT s.slug FROM slugs s JOIN articles a ON a.id = s.article_id WHERE a.id = ? AND s.public AND ?",
        article_id,
        visibility::editable(actor),
    );
    app.store.read().values(select).await
}

/// The public history of published articles, newest first.
pub async fn redirects(app: &App, page: PageRequest) -> Result<Page<Redirect>> {
    let window = page.parse("redirects")?;
    let chosen = sql!("? ?", redirects_publicly(), keyset(&window, "h.id", "h.id", Direction::Descending));
    let page = window.page(app.store.read().all(select(chosen)).await?, |old: &OldSlug| Cursor::by_id(old.id));
    let article_ids: Vec<_> = page.items().map(|old| old.article_id).collect();
    let translations = texts::translations_of(app, Actor::Anyone, &article_ids).await?;
    Ok(page.filter_map(|old| {
        let all = translations.get(&old.article_id)?;
        let old_url = app.addresses.article(&old.locale, &old.slug);
        // Where addresses do not name the locale, another language's page may live there still.
        if all.iter().any(|text| text.slug == old.slug && app.addresses.article(&text.locale, &text.slug) == old_url) {
            return None;
        }
        let served = Preference::of(old.locale.clone()).choose(all, |text| &text.locale, &all[0].locale)?;
        Some(Redirect {
            old,
            old_url,
            slug: served.slug.clone(),
            url: app.addresses.article(&served.locale, &served.slug),
        })
    }))
}

/// Every address of an article that the public has seen, present ones first.
pub(super) async fn public_urls(app: &App, db: &Db, article_id: i64) -> Result<Vec<String>> {
    let select = sql!(
        "SELECT p.locale, p.slug FROM (
           SELECT locale, slug, 0 AS age FROM translations WHERE article_id = ?
           UNION ALL SELECT h.locale, h.slug, 1 FROM slugs s JOIN slug_history h ON h.slug = s.slug WHERE s.article_id = ?
         ) p JOIN slugs s ON s.slug = p.slug WHERE s.public ORDER BY p.age, p.locale, p.slug",
        article_id,
        article_id,
    );
    let mut seen = HashSet::new();
    let urls = db
        .values::<(Locale, Slug)>(select)
        .await?
        .into_iter()
        .map(|(locale, slug)| app.addresses.article(&locale, &slug));
    Ok(urls.filter(|url| seen.insert(url.clone())).collect())
}

fn select(rest: Sql) -> Sql {
    sql!(
        "SELECT h.id, s.article_id, s.slug, h.locale, s.public, s.tombstoned, h.created_at
         FROM slug_history h JOIN slugs s ON s.slug = h.slug JOIN articles a ON a.id = s.article_id WHERE ?",
        rest
    )
}

/// Whether the slug `s` of the article `a` leads anyone to it.
fn redirects_publicly() -> Sql {
    sql!("(? AND s.public AND NOT s.tombstoned)", visibility::public())
}
