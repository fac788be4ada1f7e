//! Articles, with their translations and slugs.

mod deletion;
mod edit;
mod history;
mod input;
mod list;
mod lookup;
mod old_slugs;
mod publishing;
mod read;
mod rows;
mod save;
mod slugs;
mod texts;
pub(super) mod visibility;
mod writing;

pub use deletion::{delete, restore};
pub use history::{OldSlug, history_of};
pub use input::TextInput;
pub use list::{Filter, Listing, Order, locales};
pub use lookup::{Lookup, by_slug};
pub use old_slugs::{add_old_slug, tombstone_slug};
pub use publishing::{publish, publish_due, unpublish};
pub use read::{by_id, by_ids, wanted};
pub(super) use read::{ensure_visible, public_slugs, self_or_heir};
pub use rows::{Article, Head, Revision, Translation};
pub use texts::{bodies, long_parts, metadata, translations_of};
pub use writing::{ArticleChanges, NewArticle, create, delete_translation, update, upsert_translation};
