//! An article's place in the tree, as the ids of its ancestors.

/// The most ancestors that an article may have. Folders let a tree be deeper than a slug.
pub const MAX_ANCESTORS: usize = 50;

/// The ids from the top down, each with a slash after it: `3/17/`. All that begin alike are one branch, so an index
/// finds a branch as one range.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lineage(String);

impl Lineage {
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn ancestors(&self) -> impl DoubleEndedIterator<Item = i64> {
        self.0.split('/').filter_map(|id| id.parse().ok())
    }

    pub fn parent(&self) -> Option<i64> {
        self.ancestors().next_back()
    }

    /// The lineage of the children of the article `id`, which has this lineage.
    pub fn of_children(&self, id: i64) -> Self {
        Self(format!("{}{id}/", self.0))
    }
}
