//! Short links as CSV.

mod columns;
mod export;
mod import;

pub use export::{export, is_export, table};
pub use import::import;

/// A spreadsheet runs a cell that starts with one of these. An apostrophe before it makes it text.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
