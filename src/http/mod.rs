//! All that is particular to HTTP.

mod bearer;
mod body;
mod by_slug;
mod client_address;
mod compression;
mod feed;
mod graphiql;
mod graphql;
mod lanes;
mod links;
mod listener;
mod mcp;
mod media;
mod metrics;
mod operations;
mod preview;
mod rate_limit;
mod redirect;
mod replies;
mod reply;
mod routes;
mod sitemap;
mod watchdog;
mod xml;

use std::{
    convert::Infallible,
    net::IpAddr,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::Request,
    http::{HeaderValue, Method, header},
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;
pub use listener::serve;
use tokio_util::task::TaskTracker;
use tower::{Layer, Service as _, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use crate::{
    console,
    domain::{Error, RequestId, Section, Visit, message},
    features::App,
    graphql::Engine,
    store::Cache,
};

const REQUEST_TIME: Duration = Duration::from_secs(30);
/// The time limit for a whole upload. An upload also ends when its sender falls silent.
const UPLOAD_TIME: Duration = Duration::from_secs(60 * 60);

/// What handlers share.
struct Web {
    app: Arc<App>,
    engine: Engine,
    replies: Cache<reply::Reply>,
    persisted: graphql::Persisted,
    limiter: rate_limit::Limiter,
    lanes: lanes::Lanes,
    proxies: client_address::Proxies,
    metrics: metrics::Metrics,
    /// The connections, and the mutations that outlive their connection. Shutdown waits for them.
    tasks: TaskTracker,
}

struct Service {
    web: Arc<Web>,
    router: Router,
    /// Answers requests that are over the rate limit, with the CORS headers that let a page read why.
    refusals: Router,
    cors: CorsLayer,
}

impl Service {
    fn new(app: Arc<App>) -> Self {
        let web = Arc::new(Web {
            engine: Engine::new(app.clone()),
            replies: Cache::new(app.config.reply_cache_bytes()),
            persisted: graphql::Persisted::new(),
            limiter: rate_limit::Limiter::new(app.config.rate_limit),
            proxies: client_address::Proxies::new(app.config.trusted_proxies.clone()),
            metrics: metrics::Metrics::new(),
            lanes: lanes::Lanes::new(),
            tasks: TaskTracker::new(),
            app,
        });
        let cors = routes::cors(&web.app.config.cors_origins);
        let refusals = Router::new().fallback(rate_limit::refuse).layer(cors.clone()).with_state(());
        Self { router: routes::all(&web), refusals, cors, web }
    }

    /// What every request goes through: it gets a client and an id, meets the limits of rate and time, and is counted.
    /// It is no stack of layers, since each of those costs a redirect several allocations.
    async fn answer(&self, peer: IpAddr, mut request: Request) -> Response {
        let Self { web, router, refusals, cors } = self;
        let (started, route) = (Instant::now(), metrics::Route::of(request.uri().path()));
        let visit = Visit { id: RequestId::random(), client: web.proxies.client(peer, request.headers()) };
        if let Some(name) = web.app.config.country_header.as_ref().filter(|_| !web.proxies.trusts(peer)) {
            request.headers_mut().remove(name);
        }
        let is_admitted = rate_limit::admit(web, visit.client, &mut request).await;
        let (path, accepts_gzip) = (request.uri().path(), compression::is_accepted(request.headers()));
        let time = if matches!(path, "/media" | console::UPLOAD_PATH | console::XLIFF_PATH) {
            UPLOAD_TIME
        } else {
            REQUEST_TIME
        };
        // Short links and queries skip the router, which adds about 30% to the time of a redirect or a cached reply.
        let is_visit =
            is_admitted && request.method() == Method::GET && path.len() > 1 && Section::of_path(path).is_none();
        let is_query = is_admitted && request.method() == Method::POST && path == "/graphql";
        // The future is pinned here and its slow paths are boxed, so that the fast paths do not copy their large state.
        let work = pin!(async {
            if is_visit {
                return links::answer(web, visit, &request.into_parts().0).await;
            }
            let response = if is_query {
                let answer = |request| {
                    Box::pin(graphql::answer_post(web, visit, request))
                        .map(|reply| Ok::<_, Infallible>(reply.into_response()))
                };
                let Ok(response) = cors.layer(service_fn(answer)).call(request).await;
                response
            } else {
                request.extensions_mut().insert(visit);
                let Ok(response) = Box::pin(if is_admitted { router } else { refusals }.clone().oneshot(request)).await;
                response
            };
            compression::apply(&web.app, accepts_gzip, response).await
        });
        let mut response = tokio::time::timeout_at((started + time).into(), work)
            .await
            .unwrap_or_else(|_| reply::Reply::failure(out_of_time(time), visit.id).into_response());
        response.headers_mut().entry(header::CACHE_CONTROL).or_insert(reply::PRIVATE);
        response.headers_mut().extend(HeaderValue::try_from(visit.id.to_string()).map(|id| (routes::REQUEST_ID, id)));
        let (status, elapsed) = (response.status(), started.elapsed());
        web.metrics.record(route, status, elapsed);
        tracing::debug!(request_id = %visit.id, ?route, status = status.as_u16(), ?elapsed, "answered");
        response
    }
}

fn out_of_time(limit: Duration) -> Error {
    Error::Refused(message!("api-request-too-slow", seconds = limit.as_secs()))
}
