//! What the public is told when an article changes: the addresses to rebuild.

use std::collections::{HashMap, HashSet};

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::UnionType,
};

use super::{App, conditions, group};
use crate::{
    domain::{ChangeType, Details, Event, EventType, Locale, PublicChange, Result, Slug},
    store::{Db, Write, constant},
};

const ARTICLES_IN_STATEMENT: usize = 1000;

#[derive(FromQueryResult)]
struct Address {
    article_id: i64,
    is_old: bool,
    locale: Locale,
    slug: Slug,
}

/// For a change to something that articles show, such as their author's name: each that is published has changed.
pub async fn emit_updated(app: &App, write: &mut Write, chosen: Condition, details: Details) -> Result<()> {
    let shown =
        article::Entity::find().filter(conditions::published()).filter(chosen).order_by_asc(article::Column::Id);
    for ids in write.db().column::<i64>(shown, article::Column::Id).await?.chunks(ARTICLES_IN_STATEMENT) {
        let mut urls = public_urls(app, write.db(), ids).await?;
        for &id in ids {
            let public = Some(PublicChange { kind: ChangeType::Updated, urls: urls.remove(&id).unwrap_or_default() });
            write.emit(Event { public, ..Event::article(EventType::ArticleUpdated, id).with(details.clone()) });
        }
    }
    Ok(())
}

/// Every address of each article that the public has seen, present ones first.
pub async fn public_urls(app: &App, db: &Db, article_ids: &[i64]) -> Result<HashMap<i64, Vec<String>>> {
    let present = translation::Entity::find()
        .inner_join(slug::Entity)
        .filter(translation::Column::ArticleId.is_in(article_ids.iter().copied()))
        .filter(slug::Column::Public.into_expr())
        .select_only()
        .columns([translation::Column::ArticleId, translation::Column::Locale, translation::Column::Slug])
        .expr_as(constant(false), "is_old");
    let old = slug_history::Entity::find()
        .inner_join(slug::Entity)
        .filter(slug::Column::ArticleId.is_in(article_ids.iter().copied()))
        .filter(slug::Column::Public.into_expr())
        .select_only()
        .column(slug::Column::ArticleId)
        .columns([slug_history::Column::Locale, slug_history::Column::Slug])
        .expr(constant(true));
    let mut all: Vec<Address> = db.all(present.into_query().union(UnionType::All, old.into_query())).await?;
    all.sort_by(|a, b| (a.is_old, &a.locale, a.slug.as_str()).cmp(&(b.is_old, &b.locale, b.slug.as_str())));
    let urls = group(all, |address| address.article_id).into_iter().map(|(id, addresses)| {
        let mut seen = HashSet::new();
        let urls = addresses.iter().map(|address| app.addresses.article(&address.locale, &address.slug));
        (id, urls.filter(|url| seen.insert(url.clone())).collect())
    });
    Ok(urls.collect())
}
