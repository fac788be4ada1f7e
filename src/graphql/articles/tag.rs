//! The `Tag` type.

use async_graphql::SimpleObject;

/// A word that an article is filed under.
#[derive(SimpleObject)]
pub struct Tag {
    /// As stored and unescaped. Tags are compared without case.
    name: String,
}

impl From<String> for Tag {
    fn from(name: String) -> Self {
        Self { name }
    }
}
