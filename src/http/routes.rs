//! Every route, by its section. Whatever lies in none is a short link.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderName, Method, header},
    response::Redirect,
    routing::{get, post},
};
use strum::IntoEnumIterator;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{Web, by_slug, feed, graphiql, graphql, links, mcp, media, operations, preview, redirect, sitemap};
use crate::{console, domain::Section};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub fn all(web: &Arc<Web>) -> Router {
    let home = Redirect::temporary(&web.app.config.home_url);
    let outside = Router::new().route("/", get(|| async { home })).route("/{*code}", get(links::get).post(links::post));
    Section::iter().fold(outside, |all, section| all.merge(of(section, web))).with_state(web.clone())
}

fn of(section: Section, web: &Web) -> Router<Arc<Web>> {
    let (none, cors) = (Router::new(), cors(&web.app.config.cors_origins));
    match section {
        Section::Admin => console::router(&web.app),
        Section::Api => ["/api/redirect", "/api/redirect/", "/api/redirect/{*path}"]
            .into_iter()
            .fold(none.route("/api/mcp", post(mcp::post)), |all, path| all.route(path, get(redirect::get))),
        Section::Articles => none
            .route("/articles/by-slug/{*slug}", get(by_slug::get))
            .route_layer(cors)
            .route("/articles/preview/{token}", get(preview::get)),
        Section::Feeds => none.route("/feeds/{file}", get(feed::get)),
        Section::Graphiql => none.route("/graphiql/{*file}", get(graphiql::asset)),
        Section::Graphql => none.route("/graphql", get(graphql::get).post(graphql::post)).route_layer(cors),
        Section::Healthz => none.route("/healthz", get(operations::health)),
        Section::Media => {
            none.route("/media", post(media::post)).route_layer(cors).route("/media/{key}/{name}", get(media::get))
        }
        Section::Metrics => none.route("/metrics", get(operations::metrics)),
        Section::Readyz => none.route("/readyz", get(operations::ready)),
        Section::Sitemap => none.route("/sitemap.xml", get(sitemap::get)),
        // The console's router has the sign-in at the provider.
        Section::Assets | Section::Auth => none,
    }
}

pub fn cors(origins: &[String]) -> CorsLayer {
    let layer = CorsLayer::new()
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::ETAG, header::RETRY_AFTER, REQUEST_ID])
        .max_age(Duration::from_secs(2 * 60 * 60));
    if origins.iter().any(|origin| origin == "*") {
        layer.allow_origin(AllowOrigin::any()).vary([])
    } else {
        layer
            .allow_origin(AllowOrigin::list(origins.iter().filter_map(|origin| origin.parse().ok())))
            .vary([header::ORIGIN])
    }
}
