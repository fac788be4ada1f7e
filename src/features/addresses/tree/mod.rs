//! The tree of articles: what a parent gives its children's slugs, how a branch follows, and the order of siblings.

pub mod branch;
mod prefixes;
pub mod siblings;

pub use prefixes::{Prefixes, SlugSet};
