//! Articles and their texts as they are read. Every feature that shows an article gets it from here.

mod lookup;
mod rows;
pub(super) mod serve;
pub(super) mod text;
mod translations;

pub use lookup::{InEveryLanguage, Referenced, by_id, by_ids, home, published_by_ids, referenced, single};
pub(super) use lookup::{by_ids_in, ensure_linkable, ensure_visible, heirs_of, matching};
pub use rows::{Article, Author, Head, Revision, Translation};
pub use text::Text;
pub use translations::{bodies, long_parts, metadata, translations_of, values, whole_text};
