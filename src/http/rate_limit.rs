//! The limit on requests a minute for each client address.

use std::{
    num::NonZeroU32,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use axum::{
    Extension,
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::{Web, bearer, reply::Reply};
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

pub async fn enforce(
    State(web): State<Arc<Web>>,
    Extension(visit): Extension<Visit>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut is_exempt = false;
    if bearer::is_key(request.headers())
        && let Ok(actor) = Box::pin(bearer::authenticate(&web.app, request.headers())).await
    {
        is_exempt = actor.is_staff_key();
        // Spares the handler a second look-up.
        request.extensions_mut().insert(actor);
    }
    match if is_exempt { Ok(()) } else { web.limiter.spend(visit.client) } {
        Ok(()) => next.run(request).await,
        Err(error) => Reply::failure(error, visit.id).into_response(),
    }
}
