//! Slugs: who owns which, what a change does to one, their history, and the links in texts.

pub mod claims;
pub mod history;
pub mod plan;
pub mod slugs;
pub mod text_links;
