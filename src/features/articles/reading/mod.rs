//! Lists, neighbours and the sitemap.

mod among;
pub mod list;
pub mod neighbours;
pub mod related;
pub mod sitemap;
