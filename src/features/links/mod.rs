//! Short links.

pub mod clicks;
mod read;
mod target;
mod visit;
mod write;

pub use read::{Filter, Link, LinkStatus, Listing, by_code};
pub use visit::follow;
pub use write::{LinkChanges, NewLink, create, set_active, update};

use crate::{config::Config, store::Cache};

pub(super) struct Shared {
    clicks: clicks::Tally,
    routes: Cache<visit::Cached>,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Self {
        Self { clicks: clicks::Tally::default(), routes: Cache::new(config.link_cache_bytes()) }
    }
}
