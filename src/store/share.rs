//! One request's share of what all requests queue for: the pool's connections, and the threads that compute.

use std::sync::Arc;

use tokio::sync::Semaphore;

/// How many things one request may do at once. However many fields it has, others queue behind only this many.
const AT_ONCE: usize = 2;

tokio::task_local! {
    static SHARE: Arc<Semaphore>;
}

/// Gives a request its share. It is for requests that may ask for many things at the same time.
pub fn of_request<F: Future>(request: F) -> impl Future<Output = F::Output> {
    SHARE.scope(Arc::new(Semaphore::new(AT_ONCE)), request)
}

pub async fn within<F: Future>(work: F) -> F::Output {
    let _permit = match SHARE.try_with(Arc::clone) {
        Ok(share) => share.acquire_owned().await.ok(),
        Err(_) => None,
    };
    work.await
}
