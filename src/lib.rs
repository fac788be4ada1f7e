//! Perene, a GraphQL content server whose addresses never break.
//!
//! The product is the `perene` binary. This library runs it, or starts a server inside a test.

mod cli;
mod config;
mod console;
mod domain;
mod features;
mod graphql;
mod http;
mod jobs;
mod mcp;
mod server;
mod store;
mod transfer;

pub use cli::{run, start};
pub use domain::Clock;
pub use server::Server;
