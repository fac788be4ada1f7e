//! Perene's tables, without rules. Times are milliseconds since 1970, UTC.
//!
//! This crate is internal to Perene: its items follow the tables and are no stable interface.

pub mod abuse_report;
pub mod account;
pub mod article;
pub mod blocked_host;
pub mod delivery;
pub mod import;
pub mod link;
pub mod link_day;
pub mod pin;
pub mod quota_spend;
pub mod revision;
pub mod slug;
pub mod slug_history;
pub mod staged_translation;
pub mod state;
pub mod tag;
pub mod token;
pub mod translation;
pub mod webhook;
