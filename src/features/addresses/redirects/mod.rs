//! The redirects that editors store, and the list of every address that leads elsewhere.

mod list;
mod write;

pub use list::{Listed, SlugRedirect, find, list, list_for_export, of_old_slugs, stored};
pub use write::{NewRedirect, hand_on_home, import, remove, replace, set};

pub use super::rule::{Rule, Target};
