//! Trees of Markdown files, as Jekyll, Hugo and Astro keep them.

mod export;
mod export_files;
mod front_matter;
mod import;
mod page;
mod paths;

pub use export::export;
pub use import::import;
use serde::{Deserialize, Serialize};

/// What common front matter cannot say, under the key `perene`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Own {
    is_default: bool,
    custom_slug: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_page: bool,
    /// For an article that is not published: whether readers know this slug from before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    was_public: bool,
    /// Of all locales, oldest first. Only the default translation's file has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    old_slugs: Vec<OwnSlug>,
    /// Where its keys would be taken for ours at the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
struct OwnSlug {
    slug: String,
    locale: String,
    public: bool,
    tombstoned: bool,
}
