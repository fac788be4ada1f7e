//! Redirects as CSV, as Netlify's `_redirects`, for nginx, and from WordPress's Redirection plug-in.

mod export;
mod exported;
mod formats;
mod import;
mod netlify;
mod nginx;

pub use export::{Format, export, is_export};
use formats::csv;
pub use import::import;
