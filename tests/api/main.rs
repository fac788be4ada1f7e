//! Tests against a real server and a real database: SQLite, or PostgreSQL where `TEST_DATABASE_URL` is set.

mod accounts;
mod articles;
mod backup;
mod cache;
mod cluster;
mod command_line;
mod faults;
mod http;
mod limits;
mod link_trust;
mod links;
mod lists;
mod locales;
mod operations;
mod pins;
mod properties;
mod schema;
mod slugs;
mod support;
