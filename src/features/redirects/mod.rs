//! Whole addresses: where any path leads, the redirects that are stored, and the links between articles.

mod ahead;
mod broken;
mod known;
mod linked;
mod list;
mod resolve;
mod rule;
mod stems;
mod text_link;
mod write;

pub use broken::{BrokenLink, broken_links};
pub use linked::linked_from;
pub use list::{Listed, SlugRedirect, find, list, list_for_export, of_old_slugs, stored};
pub use resolve::{Answer, Reason, explain, resolve, resolve_all};
pub use rule::{Rule, Target};
pub(super) use stems::rebuild as rebuild_stems;
pub use write::{NewRedirect, import, remove, set};
