//! Redirects as CSV, as Netlify's `_redirects`, for nginx, and from WordPress's Redirection plug-in.

mod csv;
mod export;
mod import;
mod json;
mod netlify;
mod nginx;

pub use export::{Format, export, is_export};
pub use import::import;

/// A rule as a file has it.
#[derive(Default)]
struct Written {
    source: String,
    target: String,
    status: Option<u16>,
    is_regex: bool,
    is_off: bool,
}

/// With the number of its line, or why it cannot be kept.
type Line = (u64, Result<Written, String>);

const CONDITIONAL: &str = "It depends on more than the address, such as a language, a cookie or who is signed in.";
