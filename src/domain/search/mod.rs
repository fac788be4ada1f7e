//! How text and queries become the terms that both engines index, so that both find the same.

mod korean;
mod languages;
mod phrases;
mod query;
mod relevance;
mod snippet;
mod terms;
mod words;

pub use query::{Choice, Query, Term};
pub use relevance::scores;
pub use snippet::snippet_html;
pub use terms::{BodyWords, Indexed, Part, tag_terms};
pub use words::{fold_text, reading_minutes};

/// Raise this version with any change to the terms that a text gets. The index is then rebuilt on the next start.
pub const TERMS_VERSION: i32 = 4;

/// The folded copy that is stored beside a text for filters. `None` for ASCII, which the engines fold by themselves.
pub fn folded_copy(text: &str) -> Option<String> {
    (!text.is_ascii()).then(|| fold_text(text))
}
