//! The HTTP client for the few calls that this server makes itself.

use std::error::Error;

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
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
