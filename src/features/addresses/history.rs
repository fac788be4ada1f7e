//! Reading the slugs that an article's locales once had.

use std::collections::HashMap;

use entity::{article, slug, slug_history};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect,
    RelationTrait, Select,
};

use crate::{
    domain::{Actor, Cursor, Kind, Locale, Page, PageRequest, Result, Slug, Time},
    features::{App, conditions, group},
    store::newest_first,
};

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "slug_history::Entity")]
pub struct OldSlug {
    id: i64,
    #[sea_orm(from_expr = "slug::Column::ArticleId")]
    pub article_id: i64,
    #[sea_orm(from_expr = "article::Column::Kind")]
    pub kind: Kind,
    pub slug: Slug,
    pub locale: Locale,
    #[sea_orm(from_expr = "slug::Column::Public")]
    pub public: bool,
    #[sea_orm(from_expr = "slug::Column::Tombstoned")]
    pub tombstoned: bool,
    pub created_at: Time,
}

/// Each article's old slugs, newest first. Only those who may edit it see working titles and tombstones.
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
pub async fn public_history(app: &App, page: PageRequest) -> Result<Page<OldSlug>> {
    let window = page.parse("redirects")?;
    let select = newest_first(entries().filter(redirects_publicly()), &window, slug_history::Column::Id);
    Ok(window.page(select.into_partial_model().all(app.store.read()).await?, |old: &OldSlug| Cursor::by_id(old.id)))
}

fn entries() -> Select<slug_history::Entity> {
    slug_history::Entity::find().inner_join(slug::Entity).join(JoinType::InnerJoin, slug::Relation::Article.def())
}

/// Whether the slug leads anyone to its article.
fn redirects_publicly() -> Condition {
    conditions::published().add(slug::Column::Public.eq(true)).add(slug::Column::Tombstoned.eq(false))
}
