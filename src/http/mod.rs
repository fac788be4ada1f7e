//! The routes, and all that is particular to HTTP.

mod bearer;
mod body;
mod by_slug;
mod client_address;
mod feed;
mod graphiql;
mod graphql;
mod links;
mod listener;
mod metrics;
mod operations;
mod rate_limit;
mod reply;
mod sitemap;

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::Request,
    http::{HeaderName, HeaderValue, Method, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
pub use listener::serve;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use crate::{
    console,
    domain::{Error, RequestId, Visit},
    features::App,
    graphql::Engine,
    store::Cache,
};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const REQUEST_TIME: Duration = Duration::from_secs(30);

/// What handlers share.
struct Web {
    app: Arc<App>,
    engine: Engine,
    replies: Cache<reply::Reply>,
    persisted: graphql::Persisted,
    limiter: rate_limit::Limiter,
    proxies: client_address::Proxies,
    metrics: metrics::Metrics,
    /// Connections, and mutations that outlive theirs. Shutdown waits for them.
    tasks: TaskTracker,
}

#[derive(Clone)]
struct Site {
    web: Arc<Web>,
    router: Router,
    /// Answers requests that are over the rate limit, with the CORS headers that let a page read why.
    refusals: Router,
}

impl Site {
    fn new(app: Arc<App>) -> Self {
        let web = Arc::new(Web {
            engine: Engine::new(app.clone()),
            replies: Cache::new(app.config.reply_cache_bytes()),
            persisted: graphql::Persisted::new(),
            limiter: rate_limit::Limiter::new(app.config.rate_limit),
            proxies: client_address::Proxies::new(app.config.trusted_proxies.clone()),
            metrics: metrics::Metrics::new(),
            tasks: TaskTracker::new(),
            app,
        });
        let refusals =
            Router::new().fallback(rate_limit::refuse).layer(cors(&web.app.config.cors_origins)).with_state(());
        Self { router: router(&web), refusals, web }
    }

    /// What every request goes through: it gets a client and an id, meets the limits of rate and time, and is counted.
    /// It is no stack of layers, since each of those costs a redirect several allocations.
    async fn answer(self, peer: IpAddr, mut request: Request) -> Response {
        let Self { web, router, refusals } = self;
        let (started, route) = (Instant::now(), metrics::Route::of(request.uri().path()));
        let visit = Visit { id: RequestId::random(), client: web.proxies.client(peer, request.headers()) };
        request.extensions_mut().insert(visit);
        let router = if rate_limit::admit(&web, visit.client, &mut request).await { router } else { refusals };
        let mut response = match tokio::time::timeout(REQUEST_TIME, router.oneshot(request)).await {
            Ok(Ok(response)) => response,
            Err(_) => reply::Reply::failure(out_of_time(), visit.id).into_response(),
        };
        response.headers_mut().entry(header::CACHE_CONTROL).or_insert(reply::PRIVATE);
        response.headers_mut().extend(HeaderValue::try_from(visit.id.to_string()).map(|id| (REQUEST_ID, id)));
        let (status, elapsed) = (response.status(), started.elapsed());
        web.metrics.record(route, status, elapsed);
        tracing::debug!(request_id = %visit.id, ?route, status = status.as_u16(), ?elapsed, "answered");
        response
    }
}

fn router(web: &Arc<Web>) -> Router {
    let home = Redirect::temporary(&web.app.config.home_url);
    Router::new()
        .route("/graphql", get(graphql::get).post(graphql::post))
        .route("/articles/by-slug/{slug}", get(by_slug::get))
        .route_layer(cors(&web.app.config.cors_origins))
        .route("/", get(|| async { home }))
        .route("/sitemap.xml", get(sitemap::get))
        .route("/feeds/{file}", get(feed::get))
        .route("/metrics", get(operations::metrics))
        .route("/graphiql/{*file}", get(graphiql::asset))
        .route("/{*code}", get(links::get).post(links::post))
        .route("/healthz", get(operations::health))
        .route("/readyz", get(operations::ready))
        .merge(console::router(&web.app))
        .with_state(web.clone())
}

fn cors(origins: &[String]) -> CorsLayer {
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

fn out_of_time() -> Error {
    Error::Refused(format!("The request took longer than the limit of {} s.", REQUEST_TIME.as_secs()))
}
