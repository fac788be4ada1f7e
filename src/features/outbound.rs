//! The HTTP client for the few calls that this server makes itself.

use std::{error::Error, io};

use reqwest::{ClientBuilder, redirect::Policy};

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
