//! The HTTP client for the few calls that this server makes itself.

use std::{error::Error, io};

use reqwest::{ClientBuilder, redirect::Policy};

pub fn client() -> ClientBuilder {
    choose_tls();
    ClientBuilder::new().redirect(Policy::none()).user_agent(concat!("Perene/", env!("CARGO_PKG_VERSION")))
}

/// Before any client is made, a crate's own too.
#[expect(deprecated, reason = "sqlx brings ring already, and the other provider doubles the C code to build")]
pub fn choose_tls() {
    // Fails only where a provider is installed already.
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// The root cause of a failed call, without its address, which may hold a key.
pub fn cause(error: reqwest::Error) -> String {
    causes(&error.without_url()).last().map(ToString::to_string).unwrap_or_default()
}

/// The error and all that lie under it. An I/O error does not give the one that it wraps as its source.
pub fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |&error| match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}
