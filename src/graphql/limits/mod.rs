//! Bounds on a query, checked in three steps so that each protects the next:
//! its text before parsing, its shape before validation, and its cost before execution.

mod estimate;
mod prices;
mod shape;
mod text;
mod weight;

pub use estimate::check_cost;
pub use prices::{Prices, cost, list_size};
pub use shape::check_shape;
pub use text::check_text;
pub use weight::{Estimate, Weight};

use crate::domain::{Error, Result, message};

/// The limit on nesting, both of brackets in the text and of selections with their fragments expanded.
pub const MAX_NESTING: usize = 48;

/// `what` completes "The query has more than {max} …".
fn at_most(count: usize, max: usize, what: &str) -> Result<()> {
    if count > max { Err(Error::Refused(message!("api-query-too-large", max = max, what = what))) } else { Ok(()) }
}
