//! Tests against a real server and a real database: SQLite, or PostgreSQL where `TEST_DATABASE_URL` is set.

mod accounts;
mod articles;
mod backup;
mod cache;
mod cluster;
mod command_line;
mod editorial;
mod faults;
mod feeds;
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
mod search;
mod slugs;
mod support;
mod visibility;
mod webhooks;
