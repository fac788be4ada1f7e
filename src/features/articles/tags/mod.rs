//! Tags. Each article keeps its own spelling of one, and all share its slug and its labels.

mod assign;
pub(super) mod given;
pub(in crate::features) mod known;
mod manage;
mod read;

pub(super) use assign::{set, set_imported, set_of_new};
pub use manage::{label, rename};
pub use read::{ArticleTag, Label, TagCount, by_name, by_slug, labels_of, managed, tag_counts, tags_of};
