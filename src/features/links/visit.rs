//! Following a link, which only ever reads.

use std::sync::Arc;

use sea_orm::FromQueryResult;

use super::read;
use crate::{
    domain::{Result, ShortCode, Time},
    features::App,
    store::{Change, Fresh, Weigh, sql},
};

#[derive(Clone, FromQueryResult)]
pub struct Route {
    pub id: i64,
    pub destination: String,
    expires_at: Option<Time>,
}

pub(super) type Cached = Result<Option<Arc<Route>>>;

impl Weigh for Cached {
    fn bytes(&self) -> usize {
        self.iter().flatten().map(|route| route.destination.len()).sum()
    }
}

/// `None` for an unknown, inactive or expired code.
pub async fn follow(app: &App, code: &ShortCode) -> Result<Option<Arc<Route>>> {
    let read = || async {
        let select =
            sql!("SELECT l.id, l.destination, l.expires_at FROM links l WHERE ? AND l.active", read::matching(code));
        match app.store.read().one(select).await {
            Ok(Some(route)) => Fresh::Keep(Ok(Some(Arc::new(route)))),
            other => Fresh::Once(other.map(|_| None)),
        }
    };
    let generation = app.store.changes().generation(Change::Links);
    let route = app.links.routes.get(generation, &[code.as_str().as_bytes()], read).await?;
    Ok(route.filter(|route| route.expires_at.is_none_or(|expiry| expiry > app.clock.now())))
}
