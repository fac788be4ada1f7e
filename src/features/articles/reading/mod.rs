//! Look-ups, lists and the sitemap.

pub mod list;
pub mod lookup;
pub mod owners;
pub mod serve;
pub mod sitemap;
