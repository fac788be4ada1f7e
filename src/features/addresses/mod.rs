//! Where an address leads: slugs and their history, the tree, stored redirects, and the links between articles.

mod ahead;
pub(super) mod announcements;
mod by_slug;
pub(super) mod claims;
mod facts;
mod history;
mod known;
mod loaded;
pub mod redirects;
mod resolve;
mod rule;
pub(super) mod settings;
pub(super) mod slugs;
pub(super) mod stems;
pub mod text_links;
pub(super) mod tree;
mod walk;

pub use by_slug::{Lookup, by_slug};
pub use facts::Asking;
pub use history::{OldSlug, history_of, once_public_slugs};
pub use loaded::LongParts;
pub(super) use loaded::SlugGathering;
pub use resolve::{explain, resolve, resolve_all};
pub use tree::siblings::Spot;
pub use walk::{Answer, Reason};
