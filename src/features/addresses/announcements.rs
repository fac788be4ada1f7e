//! What the public is told when an article changes: the addresses to rebuild.

use std::collections::{HashMap, HashSet};

use entity::{article, slug, slug_history, translation};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, FromQueryResult, JoinType, QueryFilter, QuerySelect, QueryTrait, Related,
    RelationTrait,
    sea_query::{IntoCondition, SelectStatement, UnionType},
};

use crate::{
    domain::{ChangeType, Event, Kind, Locale, PublicChange, Result, Slug},
    features::{App, conditions, group},
    store::{Db, Write, constant},
};

#[derive(FromQueryResult)]
pub struct Address {
    pub article_id: i64,
    kind: Kind,
    had_both_kinds: bool,
    is_old: bool,
    pub locale: Locale,
    pub slug: Slug,
}

/// Emits `event` for each of these published articles, as a change that the public can notice.
pub async fn emit_updated(app: &App, write: &mut Write, ids: &[i64], event: Event) -> Result<()> {
    let mut urls = public_urls(app, write.db(), ids).await?;
    for &id in ids {
        let public = Some(PublicChange { kind: ChangeType::Updated, urls: urls.remove(&id).unwrap_or_default() });
        write.emit(Event { article_id: Some(id), public, ..event.clone() });
    }
    Ok(())
}

/// Every address of each article that the public has seen, present ones first.
pub async fn public_urls(app: &App, db: &Db, article_ids: &[i64]) -> Result<HashMap<i64, Vec<String>>> {
    let mut all = addresses(db, article_ids, slug::Column::Public.into_expr().into_condition()).await?;
    all.sort_by(|a, b| (a.is_old, &a.locale, a.slug.as_str()).cmp(&(b.is_old, &b.locale, b.slug.as_str())));
    let urls = group(all, |address| address.article_id).into_iter().map(|(id, addresses)| {
        let earlier = addresses.iter().filter(|one| one.had_both_kinds).map(|one| (one.kind.other(), one));
        let (mut seen, all) = (HashSet::new(), addresses.iter().map(|one| (one.kind, one)).chain(earlier));
        let urls = all.map(|(kind, one)| app.addresses.article(kind, &one.locale, &one.slug));
        (id, urls.filter(|url| seen.insert(url.clone())).collect())
    });
    Ok(urls.collect())
}

/// Reads the articles' slugs that match `chosen`, once for each locale that has or had them.
pub async fn addresses(db: &Db, article_ids: &[i64], chosen: Condition) -> Result<Vec<Address>> {
    fn select<E: EntityTrait + Related<slug::Entity>>(
        columns: [E::Column; 2],
        is_old: bool,
        chosen: Condition,
    ) -> SelectStatement {
        let slugs =
            E::find().inner_join(slug::Entity).join(JoinType::InnerJoin, slug::Relation::Article.def()).filter(chosen);
        let own = slugs
            .select_only()
            .columns([slug::Column::ArticleId, slug::Column::HadBothKinds])
            .column(article::Column::Kind);
        own.columns(columns).expr_as(constant(is_old), "is_old").into_query()
    }
    let chosen = chosen.add(slug::Column::ArticleId.is_in(article_ids.iter().copied()));
    let own = chosen.clone().add(conditions::of_the_article());
    let mut present =
        select::<translation::Entity>([translation::Column::Locale, translation::Column::Slug], false, own);
    let old = select::<slug_history::Entity>([slug_history::Column::Locale, slug_history::Column::Slug], true, chosen);
    db.all(present.union(UnionType::All, old)).await
}
