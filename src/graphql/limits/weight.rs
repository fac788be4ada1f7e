//! How heavy a request is, which decides where it runs.

use crate::domain::MAX_REPLY_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The request takes a few milliseconds at most.
    Light,
    /// The request is about as heavy as a page of 100 articles with their texts.
    Medium,
    Large,
}

/// What a request is expected to take.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub cost: usize,
    /// How many values are resolved, each of which takes time on the request's own thread.
    pub values: usize,
    pub selections: usize,
    pub long_texts: usize,
    pub has_aliases: bool,
}

impl Weight {
    /// The limit on the text in a reply. A query that exceeds it is run again at the next weight.
    pub fn max_bytes(self) -> usize {
        match self {
            Self::Light => 1 << 20,
            Self::Medium => 12 << 20,
            Self::Large => MAX_REPLY_BYTES,
        }
    }

    pub fn next(self) -> Self {
        if self == Self::Light { Self::Medium } else { Self::Large }
    }
}

impl Estimate {
    pub fn weight(self, is_mutation: bool) -> Weight {
        match self {
            // A mutation cannot be run again, so one that may return much text is assumed to.
            Self { long_texts: 21.., .. } if is_mutation => Weight::Large,
            Self { cost: ..=30_000, values: ..=3000, selections: ..=500, .. } => Weight::Light,
            Self { cost: ..=60_000, values: ..=15_000, .. } => Weight::Medium,
            _ => Weight::Large,
        }
    }
}
