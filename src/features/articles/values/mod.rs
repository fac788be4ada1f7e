//! The values of typed articles: checking those that are given, and the indexes that are made from them.

pub(super) mod checking;
pub(in crate::features) mod filter_keys;
pub mod reindexing;
