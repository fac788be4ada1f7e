//! Look-ups, lists, neighbours and the sitemap.

mod among;
pub mod by_slug;
pub mod list;
pub mod neighbours;
pub mod owners;
pub mod related;
pub mod sitemap;
