//! The ids that imported posts keep in feeds.

use std::collections::HashMap;

use entity::feed_id;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::{
    domain::{Locale, Result},
    features::App,
};

pub async fn feed_ids(app: &App, article_ids: &[i64]) -> Result<HashMap<(i64, Locale), String>> {
    let own = feed_id::Entity::find().filter(feed_id::Column::ArticleId.is_in(article_ids.iter().copied()));
    Ok(own.all(app.store.read()).await?.into_iter().map(|row| ((row.article_id, row.locale), row.feed_id)).collect())
}
