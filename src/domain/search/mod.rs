//! How text and queries become the terms that both engines index, so that both find the same.

mod snippet;
mod stemming;
mod words;

use std::collections::{BTreeSet, HashSet};

pub use snippet::snippet_html;
use stemming::Family;
pub use words::fold_text;

use super::{Locale, Problem, markdown};

/// Raise it with any change to the terms that a text gets. The index is then rebuilt on the next start.
pub const TERMS_VERSION: i32 = 2;
const MAX_QUERY_CHARS: usize = 200;
/// PostgreSQL holds at most a megabyte of terms for one text, with 4 bytes on top of each.
const MAX_INDEXED_BYTES: usize = 900_000;

/// The distinct folded words of a body. Finding them is the slow part of indexing, and needs no locale.
#[derive(Debug, Default)]
pub struct BodyWords(HashSet<String>);

/// The folded words of a query.
#[derive(Debug)]
pub struct Query(BTreeSet<String>);

#[derive(Clone, Copy)]
pub enum Part {
    Title,
    /// Title, summary and body.
    Anywhere,
}

impl BodyWords {
    pub fn of(body: &str) -> Self {
        Self(words::in_text(&markdown::to_text(body)).map(|word| word.folded.into_owned()).collect())
    }
}

/// What is stored beside a text for filters to look in. The engines can fold ASCII by themselves.
pub fn folded_copy(text: &str) -> Option<String> {
    (!text.is_ascii()).then(|| fold_text(text))
}

/// The terms of one translation, separated by spaces.
pub fn terms(locale: &Locale, title: &str, summary: Option<&str>, body: &BodyWords) -> String {
    let family = Family::of(locale);
    let mut terms: BTreeSet<_> = family.marker(locale).into_iter().collect();
    for word in words::in_text(title) {
        terms.extend([Part::Title, Part::Anywhere].map(|part| family.term(part, &word.folded)));
    }
    terms.extend(words::in_text(summary.unwrap_or_default()).map(|word| family.term(Part::Anywhere, &word.folded)));
    terms.extend(body.0.iter().map(|word| family.term(Part::Anywhere, word)));
    // In reverse, so that a text past the limit keeps its marker and its title.
    let mut bytes = 0;
    let fitting = terms.iter().rev().take_while(|term| {
        bytes += term.len() + 4;
        bytes <= MAX_INDEXED_BYTES
    });
    fitting.map(String::as_str).collect::<Vec<_>>().join(" ")
}

impl Query {
    /// Operators and quotes only separate words.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = super::text::required(&text.replace('\0', "?"), MAX_QUERY_CHARS)?;
        Ok(Self(words::in_query(&text).map(|word| word.folded.into_owned()).collect()))
    }

    /// A text matches if it has all the terms of any one group. With `locales`, only texts in their languages do.
    /// Terms hold only letters, marks and digits.
    pub fn groups(&self, locales: &[Locale], part: Part) -> Vec<Vec<String>> {
        let group = |family: Family, marker| self.0.iter().map(|word| family.term(part, word)).chain(marker).collect();
        match locales {
            _ if self.0.is_empty() => Vec::new(),
            [] => Family::all().map(|family| group(family, None)).collect(),
            _ => locales.iter().map(|locale| group(Family::of(locale), Family::of(locale).marker(locale))).collect(),
        }
    }
}
