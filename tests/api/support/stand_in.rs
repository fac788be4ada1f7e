//! A loopback stand-in for an outside service.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
};
use tokio::{net::TcpListener, task::JoinHandle};

use super::RUNTIME;

pub struct StandIn {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    serving: JoinHandle<()>,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl StandIn {
    /// `answer` gives a status and a body, or `None` to keep the caller waiting.
    pub fn new(answer: impl Fn(&Received) -> Option<(u16, &'static str)> + Clone + Send + Sync + 'static) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, received) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
        let log = received.clone();
        let router = Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: String| async move {
            let request = Received { uri: uri.to_string(), headers, body };
            let answer = answer(&request);
            log.lock().unwrap().push(request);
            if answer.is_none() {
                tokio::time::sleep(Duration::from_secs(120)).await;
            }
            let (status, body) = answer.unwrap_or((504, ""));
            (
                StatusCode::from_u16(status).unwrap(),
                [("location", "/elsewhere"), ("retry-after", if status == 429 { "600" } else { "" })],
                body,
            )
        });
        Self { url, received, serving: RUNTIME.spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.serving.abort();
    }
}
