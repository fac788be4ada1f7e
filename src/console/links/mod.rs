//! The pages for short links.

pub mod detail;
pub mod list;
