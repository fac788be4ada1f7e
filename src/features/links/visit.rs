//! Following a link, which only ever reads, and mostly from memory.

use std::sync::Arc;

use entity::link;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::read;
use crate::{
    domain::{Cached, Host, Preference, Result, ShortCode, Subject, Time, with_query},
    features::{
        App,
        addresses::slugs::{self, Present},
        destinations::hosts,
    },
    store::{Fresh, Weigh},
};

/// Where a visitor is sent.
pub struct ResolvedLink {
    pub link_id: i64,
    pub destination: String,
    pub forwards_utm: bool,
}

/// A link that is switched on, and whose host is not barred.
pub(super) struct Route {
    link_id: i64,
    forwards_utm: bool,
    expires_at: Option<Time>,
    target: Target,
}

enum Target {
    Address(String),
    Article { id: i64, query: Option<String> },
}

pub(super) type CachedRoute = Result<Option<Arc<Route>>>;
/// An article's slugs, the default translation's first. Empty while the article is not published.
pub(super) type CachedSlugs = Result<Arc<[Present]>>;

/// `None` for a code that is unknown, or whose link is not active. `wanted` is asked only for a link to an article.
pub async fn follow(
    app: &App,
    domain: &str,
    code: &ShortCode,
    wanted: impl FnOnce() -> Preference,
) -> Result<Option<ResolvedLink>> {
    let stamp = app.store.freshness().stamp(Cached::Links);
    let read = || async {
        let route = read_route(app, domain, code).await;
        // Unknown codes are not cached, since there is no end to them.
        if matches!(route, Ok(Some(_))) { Fresh::Keep(route) } else { Fresh::Once(route) }
    };
    let route = app.links.routes.get(stamp, &[domain.as_bytes(), b" ", code.as_str().as_bytes()], read).await?;
    let Some(route) = route.filter(|route| !read::has_expired(route.expires_at, app.clock.now())) else {
        return Ok(None);
    };
    let destination = match &route.target {
        Target::Address(address) => Some(address.clone()),
        Target::Article { id, query } => {
            let slugs = article_slugs(app, *id).await?;
            let served = slugs.first().and_then(|default| wanted().choose(&slugs, |own| &own.locale, &default.locale));
            served.map(|own| with_query(own.url(app), query.as_deref()))
        }
    };
    Ok(destination.map(|destination| ResolvedLink {
        link_id: route.link_id,
        forwards_utm: route.forwards_utm,
        destination,
    }))
}

async fn read_route(app: &App, domain: &str, code: &ShortCode) -> CachedRoute {
    let select = link::Entity::find().filter(read::matching(domain, code)).filter(link::Column::Active.into_expr());
    let Some(link) = select.one(app.store.read()).await? else { return Ok(None) };
    let target = match (link.destination.as_deref().and_then(Host::of_stored), link.destination, link.article_id) {
        (Some(host), Some(address), _) if !hosts::is_barred(app, &host).await? => Target::Address(address),
        (_, _, Some(id)) => Target::Article { id, query: link.query },
        _ => return Ok(None),
    };
    Ok(Some(Arc::new(Route { link_id: link.id, forwards_utm: link.forward_utm, expires_at: link.expires_at, target })))
}

async fn article_slugs(app: &App, id: i64) -> CachedSlugs {
    let read = || async {
        let slugs: CachedSlugs = slugs::public_slugs(app, id).await.map(Arc::from);
        match slugs.as_ref().map(|slugs| slugs.first().map(|own| own.article_id)) {
            Ok(Some(target)) => Fresh::KeepFor(slugs, vec![Subject::Article(id), Subject::Article(target)]),
            Ok(None) => Fresh::Keep(slugs),
            Err(_) => Fresh::Once(slugs),
        }
    };
    app.links.article_slugs.get(app.content_stamp(), &[&id.to_le_bytes()], read).await
}

impl Weigh for CachedRoute {
    fn bytes(&self) -> usize {
        self.iter()
            .flatten()
            .map(|route| match &route.target {
                Target::Address(text) | Target::Article { query: Some(text), .. } => size_of::<Route>() + text.len(),
                Target::Article { .. } => size_of::<Route>(),
            })
            .sum()
    }
}

impl Weigh for CachedSlugs {
    fn bytes(&self) -> usize {
        self.iter().flat_map(|slugs| slugs.iter()).map(|own| 80 + own.slug.as_str().len()).sum()
    }
}
