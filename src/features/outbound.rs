//! The HTTP client for the few calls that this server makes itself.

use std::{error::Error, io};

use reqwest::{ClientBuilder, RequestBuilder, redirect::Policy};

pub fn client() -> ClientBuilder {
    choose_tls();
    ClientBuilder::new().redirect(Policy::none()).user_agent(concat!("Perene/", env!("CARGO_PKG_VERSION")))
}

/// Installs ring as the TLS provider. Call it before any client is made, including one that a dependency makes.
#[expect(deprecated, reason = "sqlx brings ring already, and the other provider doubles the C code to build")]
pub fn choose_tls() {
    // Fails only where a provider is installed already.
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// Sends a request, and returns the reply's status and its JSON. That is null if it is none, or past `max_bytes`.
pub async fn json(request: RequestBuilder, max_bytes: usize) -> Result<(u16, serde_json::Value), String> {
    let (mut reply, mut bytes) =
        (request.header(http::header::ACCEPT, "application/json").send().await.map_err(cause)?, Vec::new());
    while let Some(part) = reply.chunk().await.map_err(cause)?.filter(|_| bytes.len() < max_bytes) {
        bytes.extend(part);
    }
    Ok((reply.status().as_u16(), serde_json::from_slice(&bytes).unwrap_or_default()))
}

/// The root cause of a failed call, without its address, which may hold a key.
pub fn cause(error: reqwest::Error) -> String {
    causes(&error.without_url()).last().map(ToString::to_string).unwrap_or_default()
}

/// The error and its chain of causes. An I/O error is unwrapped by hand, as `source` skips the error that it wraps.
pub fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |&error| match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}
