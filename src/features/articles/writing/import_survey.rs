//! What an importer must know of this database before it plans.

use std::collections::{HashMap, HashSet};

use entity::{article, import, revision, translation};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::de::IgnoredAny;

use super::{fingerprint, incoming::ExportedFrom};
use crate::{
    domain::{Locale, Result, Slug, Status, Time},
    features::{
        App,
        addresses::{claims, slugs::Present, tree::SlugSet},
        content::{Head, text::Saved},
        group,
    },
    store::Db,
};

const ROWS_IN_STATEMENT: usize = 2000;

/// The ids of the imported articles whose source begins with `prefix`, keyed by the rest of the source.
pub async fn earlier(app: &App, prefix: &str) -> Result<HashMap<Box<str>, i64>> {
    let (mut all, mut last) = (HashMap::new(), prefix.to_owned());
    loop {
        let next = import::Entity::find().filter(import::Column::Source.gt(&last)).order_by_asc(import::Column::Source);
        let rows = next.limit(ROWS_IN_STATEMENT as u64).all(app.store.read()).await?;
        all.extend(rows.iter().filter_map(|row| Some((row.source.strip_prefix(prefix)?.into(), row.article_id))));
        match rows.last().filter(|row| row.source.starts_with(prefix)) {
            Some(row) => last.clone_from(&row.source),
            None => return Ok(all),
        }
    }
}

/// The id of the article that has or had each of `slugs`, where one does.
pub async fn holders(app: &App, slugs: &[&Slug]) -> Result<HashMap<Slug, i64>> {
    Ok(claims::rows_of(app.store.read(), slugs).await?.into_iter().map(|(slug, row)| (slug, row.article_id)).collect())
}

/// The present slugs of each of these articles, with its kind.
pub async fn places(app: &App, ids: &[i64]) -> Result<HashMap<i64, Vec<Present>>> {
    let mut all = Vec::new();
    for ids in ids.chunks(ROWS_IN_STATEMENT) {
        let own = translation::Entity::find()
            .inner_join(article::Entity)
            .filter(article::Column::Id.is_in(ids.iter().copied()));
        all.extend(own.into_partial_model::<Present>().all(app.store.read()).await?);
    }
    Ok(group(all, |own| own.article_id))
}

/// The keys that the metadata of an article's translations has.
pub async fn metadata_keys(app: &App, id: i64) -> Result<HashSet<String>> {
    let own = Saved::all().filter(translation::Column::ArticleId.eq(id));
    let all: Vec<Option<String>> = app.store.read().column(own, revision::Column::Metadata).await?;
    let objects =
        all.iter().flatten().filter_map(|json| serde_json::from_str::<HashMap<String, IgnoredAny>>(json).ok());
    Ok(objects.flat_map(HashMap::into_keys).collect())
}

/// The slugs that readers last saw of an article that is hidden now.
pub async fn last_public_slugs(app: &App, head: &Head) -> Result<Vec<(Locale, Slug)>> {
    if head.status == Status::Published {
        return Ok(Vec::new());
    }
    let stored = app
        .store
        .read()
        .value::<Option<String>>(article::Entity::find_by_id(head.id), article::Column::LastPublicSlugs);
    Ok(stored.await?.flatten().map(|own| SlugSet::parse(&own).into()).unwrap_or_default())
}

/// The id of the article that an export was made from, if that is in this database.
pub(super) async fn exported(db: &Db, origin: &ExportedFrom) -> Result<Option<i64>> {
    let same = article::Entity::find_by_id(origin.id).filter(article::Column::CreatedAt.eq(Time(origin.created)));
    db.value(same, article::Column::Id).await
}

pub async fn is_here(app: &App, origin: &ExportedFrom) -> Result<bool> {
    Ok(exported(app.store.read(), origin).await?.is_some())
}

pub async fn origin(app: &App, head: &Head) -> Result<ExportedFrom> {
    Ok(ExportedFrom {
        id: head.id,
        created: head.created_at.0,
        fingerprint: fingerprint::of(app.store.read(), head.id).await?,
    })
}
