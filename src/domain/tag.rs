//! Tags, which are compared without case.

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use unicase::UniCase;

use super::{Problem, message, text};

const MAX_TAGS: usize = 20;
const MAX_CHARS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub name: String,
    pub folded: String,
}

impl Tag {
    pub fn parse(name: &str) -> Result<Self, Problem> {
        let name = text::required(name, MAX_CHARS)?;
        let folded = Normalizer::new_nfc().normalize(&UniCase::new(&name).to_folded_case()).into_owned();
        Ok(Self { name, folded })
    }

    /// Duplicates merge, and the first spelling stays.
    pub fn parse_list(names: &[String]) -> Result<Vec<Self>, Problem> {
        let mut tags: Vec<Self> = Vec::new();
        for name in names {
            let tag = Self::parse(name)?;
            if tags.iter().all(|earlier| earlier.folded != tag.folded) {
                tags.push(tag);
            }
            if tags.len() > MAX_TAGS {
                return Err(Problem::limit(MAX_TAGS, message!("too-many-tags", max = MAX_TAGS)));
            }
        }
        Ok(tags)
    }
}
