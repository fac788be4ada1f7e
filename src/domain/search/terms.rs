//! What is stored of a text, for finding it and for ranking it. Terms hold only letters, marks and digits.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{languages::LanguageRules, phrases, words};
use crate::domain::{Locale, markdown};

/// PostgreSQL holds at most a megabyte of terms for one text, with 4 bytes on top of each.
const MAX_INDEXED_BYTES: usize = 900_000;
/// A word in the summary counts as this many occurrences in the body.
const SUMMARY_WEIGHT: u32 = 3;
/// A word is frequent if it occurs at least `.0` times, and at least once for every `.1` words of the text.
const OFTEN: (u32, u32) = (3, 250);

/// How often a body has each word. Finding them is the slow part of indexing, and needs no locale.
#[derive(Debug, Default)]
pub struct BodyWords {
    /// Each word's count and hash.
    counts: HashMap<String, (u32, u64)>,
    /// The number of words, not counting compounds.
    length: u32,
    phrases: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Title,
    /// The summary, the tags, and what the body has often.
    Often,
    /// Title, summary, body and tags.
    Anywhere,
}

pub struct Indexed {
    /// The terms, separated by spaces.
    pub terms: String,
    /// The word count, the language, a comma and the phrases, then `term=count` for all but the body's one-off words.
    pub weights: String,
}

impl BodyWords {
    pub fn of(body: &str) -> Self {
        let (mut counts, mut hashes) = (HashMap::<String, (u32, u64)>::new(), Vec::new());
        let text = markdown::to_text(body);
        for word in words::in_text(&text) {
            let stands_alone = !word.is_characters();
            let (count, hash) = match counts.get_mut(&*word.lower) {
                Some(known) => known,
                None => counts
                    .entry(word.lower.into_owned())
                    .or_insert_with_key(|word| (0, if stands_alone { phrases::word_hash(word) } else { 0 })),
            };
            *count += 1;
            hashes.extend(stands_alone.then_some(*hash));
        }
        let length = counts.values().map(|(count, _)| count).sum();
        for word in words::compounds(&text) {
            counts.entry(word.lower.into_owned()).or_default().0 += 1;
        }
        Self { counts, length, phrases: phrases::filter(&phrases::pairs(&hashes)) }
    }
}

impl Part {
    pub(super) fn term(self, rules: &LanguageRules, form: &str) -> String {
        let part = match self {
            Self::Title => 't',
            Self::Often => 'o',
            Self::Anywhere => 'a',
        };
        format!("{part}{}{form}", rules.language)
    }
}

pub(super) fn language_term(rules: &LanguageRules) -> String {
    format!("v{}", rules.language)
}

pub(super) fn tag_term(id: i64) -> String {
    format!("k{id}")
}

impl Indexed {
    pub fn of(locale: &Locale, title: &str, summary: Option<&str>, body: &BodyWords, tag_ids: &[i64]) -> Self {
        let (rules, length) = (LanguageRules::of(locale), body.length);
        let (mut counts, mut weights) = (HashMap::<String, u32>::new(), BTreeMap::new());
        let mut count = |word: &str, times| {
            rules.forms_in_text(word).into_iter().for_each(|form| *counts.entry(form).or_default() += times)
        };
        body.counts.iter().for_each(|(word, &(times, _))| count(word, times));
        words::with_compounds(summary.unwrap_or_default()).for_each(|word| count(&word.lower, SUMMARY_WEIGHT));
        for form in words::with_compounds(title).flat_map(|word| rules.forms_in_text(&word.lower)) {
            weights.insert(Part::Title.term(rules, &form), 1);
            counts.entry(form).or_default();
        }
        weights.extend(tag_ids.iter().map(|&id| (tag_term(id), 1)));
        let mut terms: BTreeSet<_> =
            weights.keys().cloned().chain(rules.marker(locale)).chain([language_term(rules)]).collect();
        for (form, count) in counts {
            terms.extend(
                (count >= OFTEN.0 && count.saturating_mul(OFTEN.1) >= length).then(|| Part::Often.term(rules, &form)),
            );
            weights.extend((count > 1).then(|| (Part::Anywhere.term(rules, &form), count)));
            terms.insert(Part::Anywhere.term(rules, &form));
        }
        // Terms are taken in reverse order, so that a text past the limit keeps its marker, its title and its tags.
        let mut bytes = 0;
        let fitting = terms.iter().rev().take_while(|term| {
            bytes += term.len() + 4;
            bytes <= MAX_INDEXED_BYTES
        });
        Self {
            terms: fitting.map(String::as_str).collect::<Vec<_>>().join(" "),
            weights: weights
                .iter()
                .fold(format!("{length} {} ,{}", rules.language, body.phrases), |all, (term, count)| {
                    all + &format!(" {term}={count}")
                }),
        }
    }
}

/// The forms of a tag's name and labels. A tag is shared by all languages, and so has those of each.
pub fn tag_terms<'a>(names: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let words = names.flat_map(words::with_compounds);
    words
        .flat_map(|word| LanguageRules::all().flat_map(|rules| rules.forms_in_text(&word.lower)).collect::<Vec<_>>())
        .collect()
}
