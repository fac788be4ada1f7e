//! The limit on requests a minute for each client address.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use axum::{
    Extension,
    extract::Request,
    http::{HeaderMap, header::AUTHORIZATION},
    response::Response,
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

use super::{Web, bearer, links::pages};
use crate::domain::{Client, Error, Result, Visit, message};

/// Clients whose allowance is full again are forgotten after this many requests, so memory follows the traffic.
const SWEEP_EVERY: u32 = 1 << 16;
const UNKNOWN_KEYS_A_SECOND: NonZeroU32 = NonZeroU32::new(3).unwrap();
/// A client counts as over its limit for this long after a refusal.
const OVER_THE_LIMIT: Duration = Duration::from_secs(5);
const REMEMBERED: usize = 4096;

pub struct Limiter {
    per_minute: u32,
    clients: Option<DefaultKeyedRateLimiter<Client>>,
    requests: AtomicU32,
    last_refused: Cache<Client, Instant>,
    /// Limits key look-ups. Only a look-up tells whether a key is exempt, so a client over its limit still gets a few.
    look_ups: DefaultKeyedRateLimiter<Client>,
    /// Hashes of the keys that were exempt when they were last looked up.
    staff_keys: Cache<[u8; 32], ()>,
}

impl Limiter {
    pub fn new(per_minute: u32) -> Self {
        Self {
            per_minute,
            clients: NonZeroU32::new(per_minute).map(|rate| RateLimiter::keyed(Quota::per_minute(rate))),
            requests: AtomicU32::new(0),
            last_refused: Cache::new(REMEMBERED),
            look_ups: RateLimiter::keyed(Quota::per_second(UNKNOWN_KEYS_A_SECOND)),
            staff_keys: Cache::new(REMEMBERED),
        }
    }

    fn spend(&self, client: Client) -> Result<()> {
        let Some(clients) = &self.clients else { return Ok(()) };
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            for limiter in [clients, &self.look_ups] {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
        }
        clients.check_key(&client).map_err(|refusal| {
            self.last_refused.insert(client, Instant::now());
            Error::RateLimited {
                limit: message!("api-limit-of-requests", max = self.per_minute),
                retry_after: refusal.wait_time_from(clients.clock().now()).as_secs() + 1,
            }
        })
    }

    fn may_look_up(&self, client: Client, key: &[u8; 32]) -> bool {
        self.last_refused.get(&client).is_none_or(|refused| refused.elapsed() > OVER_THE_LIMIT)
            || self.staff_keys.get(key).is_some()
            || self.look_ups.check_key(&client).is_ok()
    }
}

/// Whether a request may go on. One that may not carries its error to [`refuse`].
pub async fn admit(web: &Web, client: Client, request: &mut Request) -> bool {
    matches!(request.uri().path(), "/healthz" | "/readyz")
        || bearer::is_key(request.headers()) && Box::pin(has_staff_key(web, client, request)).await
        || web.limiter.spend(client).map_err(|error| request.extensions_mut().insert(error)).is_ok()
}

async fn has_staff_key(Web { app, limiter, .. }: &Web, client: Client, request: &mut Request) -> bool {
    let headers = request.headers().clone();
    let key = Sha256::digest(&headers[AUTHORIZATION]).into();
    if !limiter.may_look_up(client, &key) {
        return false;
    }
    let actor = bearer::authenticate(app, &headers).await.ok();
    if let Some(actor) = actor {
        // The actor is attached to spare the handler a second look-up.
        request.extensions_mut().insert(actor);
    }
    let is_staff = actor.is_some_and(|actor| actor.is_staff_key());
    match (is_staff, limiter.staff_keys.get(&key)) {
        (true, None) => limiter.staff_keys.insert(key, ()),
        (false, Some(())) => _ = limiter.staff_keys.remove(&key),
        _ => {}
    }
    is_staff
}

pub async fn refuse(
    Extension(visit): Extension<Visit>,
    Extension(error): Extension<Error>,
    headers: HeaderMap,
) -> Response {
    pages::failure(&headers, error, visit.id)
}
