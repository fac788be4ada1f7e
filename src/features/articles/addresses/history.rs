//! Reading the slugs that an article's locales once had.

use std::collections::HashMap;

use entity::{article, slug, slug_history};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect,
    RelationTrait, Select,
};

use crate::{
    domain::{Actor, Cursor, Locale, Page, PageRequest, Preference, Result, Slug, Time},
    features::{App, articles::translations, conditions, group},
    store::newest_first,
};

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "slug_history::Entity")]
pub struct OldSlug {
    id: i64,
    #[sea_orm(from_expr = "slug::Column::ArticleId")]
    pub article_id: i64,
    pub slug: Slug,
    pub locale: Locale,
    #[sea_orm(from_expr = "slug::Column::Public")]
    pub public: bool,
    #[sea_orm(from_expr = "slug::Column::Tombstoned")]
    pub tombstoned: bool,
    pub created_at: Time,
}

/// An old address, and the present one that it leads to.
#[derive(Clone)]
pub struct Redirect {
    pub old: OldSlug,
    pub old_url: String,
    pub slug: Slug,
    pub url: String,
}

/// Newest first. Working titles and tombstones are only for those who may edit the article.
pub async fn history_of(app: &App, actor: Actor, article_ids: &[i64]) -> Result<HashMap<i64, Vec<OldSlug>>> {
    let select = entries()
        .filter(article::Column::Id.is_in(article_ids.iter().copied()))
        .filter(Condition::any().add(redirects_publicly()).add(conditions::editable(actor)))
        .order_by_desc(slug_history::Column::Id);
    Ok(group(select.into_partial_model().all(app.store.read()).await?, |old: &OldSlug| old.article_id))
}

/// The present and old slugs that readers have seen, of an article that `actor` may edit.
pub async fn once_public_slugs(app: &App, actor: Actor, article_id: i64) -> Result<Vec<Slug>> {
    let select = slug::Entity::find()
        .inner_join(article::Entity)
        .filter(article::Column::Id.eq(article_id))
        .filter(slug::Column::Public.eq(true))
        .filter(conditions::editable(actor));
    app.store.read().column(select, slug::Column::Slug).await
}

/// The public history of published articles, newest first.
pub async fn redirects(app: &App, page: PageRequest) -> Result<Page<Redirect>> {
    let window = page.parse("redirects")?;
    let select = newest_first(entries().filter(redirects_publicly()), &window, slug_history::Column::Id);
    let page =
        window.page(select.into_partial_model().all(app.store.read()).await?, |old: &OldSlug| Cursor::by_id(old.id));
    let article_ids: Vec<_> = page.items().map(|old| old.article_id).collect();
    let translations = translations::translations_of(app, Actor::Anyone, &article_ids).await?;
    Ok(page.filter_map(|old| {
        let all = translations.get(&old.article_id)?;
        let old_url = app.addresses.article(all[0].kind, &old.locale, &old.slug);
        // Where addresses do not name the locale, another language's page may live there still.
        if all.iter().any(|text| text.slug == old.slug && text.url(app) == old_url) {
            return None;
        }
        let served = Preference::of(old.locale.clone()).choose(all, |text| &text.locale, &all[0].locale)?;
        Some(Redirect { old, old_url, slug: served.slug.clone(), url: served.url(app) })
    }))
}

fn entries() -> Select<slug_history::Entity> {
    slug_history::Entity::find().inner_join(slug::Entity).join(JoinType::InnerJoin, slug::Relation::Article.def())
}

/// Whether the slug leads anyone to its article.
fn redirects_publicly() -> Condition {
    conditions::published().add(slug::Column::Public.eq(true)).add(slug::Column::Tombstoned.eq(false))
}
