//! Tests against a real server and a real database: SQLite, or PostgreSQL where `TEST_DATABASE_URL` is set.

mod accounts;
mod articles;
mod command_line;
mod http;
mod links;
mod lists;
mod locales;
mod pins;
mod properties;
mod schema;
mod slugs;
mod support;
