//! Lists, neighbours and the sitemap.

mod id_filter;
pub mod list;
pub mod neighbours;
pub mod related;
pub mod sitemap;
pub mod tree;
