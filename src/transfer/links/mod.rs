//! Short links as CSV.

mod columns;
mod export;
mod import;
mod read;

use columns::FORMULA_STARTS;
pub use export::{export, is_export, table};
pub use import::import;
