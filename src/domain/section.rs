//! The first segments of our own paths. The routes are listed by them, and no short code may be one.

use strum::{EnumIter, EnumString};

/// A new section could hide a short link that is in print, so further routes go under these or have a dot.
#[derive(Clone, Copy, Debug, PartialEq, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Admin,
    Api,
    Articles,
    Assets,
    Auth,
    Feeds,
    Graphiql,
    Graphql,
    Healthz,
    Media,
    Metrics,
    Readyz,
    #[strum(serialize = "sitemap.xml")]
    Sitemap,
}

impl Section {
    pub fn of_path(path: &str) -> Option<Self> {
        path.split('/').nth(1)?.parse().ok()
    }
}
