//! What the public is told when an article changes: the addresses to rebuild.

use std::collections::{HashMap, HashSet};

use entity::slug;
use sea_orm::{ColumnTrait, sea_query::ExprTrait};

use super::known;
use crate::{
    domain::{ChangeType, Event, PublicChange, Result},
    features::{App, group_pairs},
    store::{Db, Write},
};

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
    let chosen = slug::Column::ArticleId.is_in(article_ids.iter().copied()).and(slug::Column::Public.into_expr());
    let all = known::addresses(app, db, chosen).await?.into_iter().map(|one| (one.article_id, one.url));
    let mut seen = HashSet::new();
    Ok(group_pairs(all.filter(|pair| seen.insert(pair.clone()))))
}
