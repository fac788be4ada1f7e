//! The limit on requests a minute for each client address.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
};

use axum::{Extension, extract::Request, http::HeaderMap, response::Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::{Web, bearer, links::pages};
use crate::domain::{Client, Error, Result, Visit};

/// Clients whose allowance is full again are forgotten after this many requests, so memory follows the traffic.
const SWEEP_EVERY: u32 = 1 << 16;

pub struct Limiter {
    per_minute: u32,
    clients: Option<DefaultKeyedRateLimiter<Client>>,
    requests: AtomicU32,
}

impl Limiter {
    pub fn new(per_minute: u32) -> Self {
        let clients = NonZeroU32::new(per_minute).map(|rate| RateLimiter::keyed(Quota::per_minute(rate)));
        Self { per_minute, clients, requests: AtomicU32::new(0) }
    }

    fn spend(&self, client: Client) -> Result<()> {
        let Some(clients) = &self.clients else { return Ok(()) };
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            clients.retain_recent();
            clients.shrink_to_fit();
        }
        clients.check_key(&client).map_err(|refusal| Error::RateLimited {
            what: format!("This address has reached its limit of {} requests a minute.", self.per_minute),
            retry_after: refusal.wait_time_from(clients.clock().now()).as_secs() + 1,
        })
    }
}

/// Whether a request may go on. One that may not carries its error to [`refuse`].
pub async fn admit(web: &Web, client: Client, request: &mut Request) -> bool {
    if matches!(request.uri().path(), "/healthz" | "/readyz") {
        return true;
    }
    if bearer::is_key(request.headers()) {
        let headers = request.headers().clone();
        if let Ok(actor) = Box::pin(bearer::authenticate(&web.app, &headers)).await {
            // Spares the handler a second look-up.
            request.extensions_mut().insert(actor);
            if actor.is_staff_key() {
                return true;
            }
        }
    }
    web.limiter.spend(client).map_err(|error| request.extensions_mut().insert(error)).is_ok()
}

pub async fn refuse(
    Extension(visit): Extension<Visit>,
    Extension(error): Extension<Error>,
    headers: HeaderMap,
) -> Response {
    pages::failure(&headers, error, visit.id)
}
