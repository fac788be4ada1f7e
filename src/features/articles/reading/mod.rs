//! Lists, neighbours and the sitemap.

pub mod feed_ids;
mod id_filter;
pub mod list;
pub mod neighbours;
pub mod related;
pub mod sitemap;
pub mod tree;
pub mod type_filter;
