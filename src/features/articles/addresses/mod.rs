//! Slugs: who owns which, what a change does to one, and their history.

pub mod history;
pub mod plan;
pub mod slugs;
