//! Short links.

pub mod campaigns;
pub mod clicks;
mod create;
pub mod days;
mod import;
mod incoming;
mod list;
mod read;
pub mod reports;
pub mod sources;
mod switch;
mod tally;
mod visit;
mod words;
mod write;

pub use create::{NewLink, create, create_all};
pub use import::import;
pub use incoming::{IncomingLink, MAX_CAMPAIGN_CHARS, MAX_LABEL_CHARS};
pub use list::{Filter, Listing};
pub use read::{Link, LinkStatus, Named, by_code, qr_png, qr_svg};
pub(super) use switch::switch_off_all_of;
pub use switch::{deactivate_all_of, set_active};
pub use visit::{ResolvedLink, follow};
pub(super) use words::fold as fold_words;
pub use write::{LinkChanges, update};

use super::attempts::Attempts;
use crate::{
    config::Config,
    domain::{Client, HOUR, message},
    store::Cache,
};

pub(super) struct Shared {
    clicks: tally::Tally,
    routes: Cache<visit::CachedRoute>,
    /// Articles' slugs are cached apart from the routes, because they change with content and not with links.
    article_slugs: Cache<visit::CachedSlugs>,
    reporters: Attempts<Client>,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Self {
        let quarter = config.link_cache_bytes() / 4;
        Self {
            clicks: tally::Tally::new(),
            routes: Cache::new(quarter * 3),
            article_slugs: Cache::new(quarter),
            reporters: Attempts::new(10, HOUR, message!("api-limit-of-reports")),
        }
    }
}
