//! The `SlugHistoryEntry` type.

use async_graphql::SimpleObject;

use crate::{features::addresses::OldSlug, graphql::scalars::DateTime};

/// A slug that a locale had and no longer has.
#[derive(SimpleObject)]
pub struct SlugHistoryEntry {
    /// The slug, not percent-encoded.
    old_slug: String,
    /// The locale that had it.
    locale: String,
    /// Whether it answers `GONE` in place of redirecting.
    tombstoned: bool,
    /// When it became an old slug.
    created_at: DateTime,
}

impl From<OldSlug> for SlugHistoryEntry {
    fn from(old: OldSlug) -> Self {
        Self {
            old_slug: old.slug.to_string(),
            locale: old.locale.to_string(),
            tombstoned: old.tombstoned,
            created_at: old.created_at.into(),
        }
    }
}
