//! Trees of Markdown files, as site generators keep them. Each generator has a module, which says what is built and where.

mod astro;
mod docusaurus;
mod eleventy;
mod export;
mod export_files;
mod front_matter;
mod hugo;
mod import;
mod jekyll;
mod paths;
mod plain;
mod sheet;
mod templates;
mod tree;

pub use export::export;
pub(super) use front_matter::switch;
pub use import::{Options, import};
pub(super) use paths::is_markdown_extension;
use serde::{Deserialize, Serialize};
pub(super) use sheet::is_used_key;

use super::site::Placing;
use crate::domain::{Slug, model::Object};

/// The file in which an export has the model.
const MODEL_FILE: &str = "perene-model.graphql";

/// Exported fields that common front matter cannot express. They go under the key `perene`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Own {
    is_default: bool,
    pub custom_slug: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_page: bool,
    /// For an article that is not published: whether readers know this slug from before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_public: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_home: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub noindex: bool,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_name: Option<String>,
    /// An article is named by its `translationKey`, and a file by its path.
    #[serde(skip_serializing_if = "Object::is_empty")]
    values: Object,
    /// The `translationKey` of the parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<String>,
    /// Orders the article among its siblings.
    order: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The last segment of the slug, which is taken as it is for as long as `slug` ends in it.
    segment: String,
    /// For an article that is hidden now: the slug from which its public children have their prefix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_public_slug: Option<String>,
    /// The old slugs of all locales, oldest first. Only the default translation's file has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub old_slugs: Vec<OwnSlug>,
    /// The metadata goes here if, at the top level, its keys would be mistaken for Perene's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<serde_json::Value>,
    /// `origin` and `base` let a later import tell what was edited where.
    pub origin: Option<crate::features::articles::incoming::ExportedFrom>,
    pub base: Option<String>,
}

impl Own {
    /// `slug` is the whole slug that the front matter gives.
    fn placing(&self, slug: &str) -> Placing {
        let slug = Slug::parse_old(slug).ok();
        Placing {
            prefix: slug.as_ref().map_or("", Slug::prefix).into(),
            segment: slug.map(|slug| slug.segment()).filter(|segment| segment.as_str() == self.segment),
            parent: self.parent.as_deref().map(Into::into),
            order: self.order,
            is_home: self.is_home,
        }
    }
}

/// Whether `href` is how an exported text names a file of the export.
pub(super) fn is_exported_file(href: &str) -> bool {
    href.starts_with("../") && href.trim_start_matches("../").starts_with("media/")
}

#[derive(Serialize, Deserialize)]
pub(super) struct OwnSlug {
    pub slug: String,
    pub locale: String,
    pub public: bool,
    pub tombstoned: bool,
}
