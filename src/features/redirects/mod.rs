//! Whole addresses: where any path leads, the redirects that are stored, and the links between articles.

mod ahead;
mod broken;
mod known;
mod linked;
mod list;
mod resolve;
mod rule;
mod write;

pub use broken::{BrokenLink, broken_links};
pub use linked::linked_from;
pub use list::{Listed, find, list, list_for_export, stored};
pub use resolve::{Answer, Reason, explain, resolve, resolve_all};
pub use rule::{Rule, Target};
pub use write::{NewRedirect, import, remove, set};
