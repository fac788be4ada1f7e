//! What a text must have to match a query.

use std::collections::BTreeSet;

use super::{
    languages::LanguageRules,
    phrases,
    terms::{Part, language_term, tag_term},
    words,
};
use crate::domain::{Locale, Problem, text};

const MAX_QUERY_CHARS: usize = 200;

#[derive(Debug)]
pub struct Query {
    /// One reading of the query for each language that is searched.
    pub(super) readings: Vec<QueryInLanguage>,
    /// For each word, the ids of the tags that have it.
    tags: Vec<Vec<i64>>,
    /// The hashes of the pairs of words that were typed side by side.
    pub(super) pairs: Vec<u64>,
}

/// The query as read by one language's rules.
#[derive(Clone, Debug)]
pub(super) struct QueryInLanguage {
    pub rules: &'static LanguageRules,
    marker: Option<String>,
    /// The forms of each word.
    pub words: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub text: String,
    pub is_prefix: bool,
}

/// Alternative terms, of which a text needs any one.
pub type Choice = Vec<Term>;

impl Term {
    pub fn matches(&self, own: &str) -> bool {
        if self.is_prefix { own.starts_with(&self.text) } else { own == self.text }
    }

    fn whole(text: String) -> Self {
        Self { text, is_prefix: false }
    }
}

impl Query {
    /// Operators and quotes only separate words. With `locales`, only texts in their languages match.
    pub fn parse(typed: &str, locales: &[Locale], last_is_prefix: bool) -> Result<Self, Problem> {
        let typed = text::required(&typed.replace('\0', "?"), MAX_QUERY_CHARS)?;
        let hashes: Vec<_> = words::in_query(&typed)
            .filter(|word| !word.is_characters())
            .map(|word| phrases::word_hash(&word.lower))
            .collect();
        let mut words: Vec<_> = words::in_query(&typed).collect();
        let unfinished = if last_is_prefix { words::take_unfinished(&typed, &mut words) } else { Vec::new() };
        let unfinished: Choice = unfinished.into_iter().map(|text| Term { text, is_prefix: true }).collect();
        let mut words: Vec<_> = words.into_iter().map(|word| (word.lower, false)).collect();
        if let Some((_, is_prefix)) = words.last_mut() {
            *is_prefix = last_is_prefix && unfinished.is_empty();
        }
        let words: BTreeSet<_> = words.into_iter().filter(|(word, _)| !words::fold(word).is_empty()).collect();
        let reading = |rules: &'static LanguageRules, marker| {
            let forms = words.iter().map(|(word, is_prefix)| {
                let starts = if *is_prefix { rules.beginnings(word) } else { Vec::new() };
                let whole =
                    rules.forms_in_query(word).into_iter().filter(|form| !starts.contains(form)).map(Term::whole);
                whole.chain(starts.iter().map(|text| Term { text: text.clone(), is_prefix: true })).collect()
            });
            QueryInLanguage {
                rules,
                marker,
                words: forms.chain((!unfinished.is_empty()).then(|| unfinished.clone())).collect(),
            }
        };
        let readings = match locales {
            _ if words.is_empty() && unfinished.is_empty() => Vec::new(),
            [] => LanguageRules::all().map(|rules| reading(rules, None)).collect(),
            _ => locales
                .iter()
                .map(|locale| reading(LanguageRules::of(locale), LanguageRules::of(locale).marker(locale)))
                .collect(),
        };
        Ok(Self {
            pairs: phrases::pairs(&hashes),
            readings,
            tags: vec![Vec::new(); words.len() + usize::from(!unfinished.is_empty())],
        })
    }

    /// Every form that a tag could have.
    pub fn forms(&self) -> BTreeSet<&Term> {
        self.readings.iter().flat_map(|reading| reading.words.iter().flatten()).collect()
    }

    /// Adds the tags that match each word. `found` are the forms that tags have, each with a tag's id.
    pub fn with_tags(&self, found: &[(String, i64)]) -> Self {
        let of_word = |at: usize| {
            let forms: BTreeSet<_> = self.readings.iter().flat_map(|reading| &reading.words[at]).collect();
            let ids = found.iter().filter(|(own, _)| forms.iter().any(|form| form.matches(own))).map(|&(_, id)| id);
            Vec::from_iter(ids.collect::<BTreeSet<_>>())
        };
        Self {
            readings: self.readings.clone(),
            pairs: self.pairs.clone(),
            tags: (0..self.tags.len()).map(of_word).collect(),
        }
    }

    /// The query as groups of choices. A text matches if, for any one group, it has a term of every choice.
    pub fn groups(&self, part: Part) -> Vec<Vec<Choice>> {
        let group = |reading: &QueryInLanguage| {
            let mut group: Vec<Choice> = (0..self.tags.len())
                .map(|at| reading.terms(at, part).chain(self.tag_terms(at, part)).collect())
                .collect();
            // A tag's term names no language, so a match by tags alone needs a term for the text's language.
            let language = reading.marker.clone().or_else(|| {
                (part != Part::Title && self.tags.iter().all(|ids| !ids.is_empty()))
                    .then(|| language_term(reading.rules))
            });
            group.extend(language.map(|term| vec![Term::whole(term)]));
            group
        };
        self.readings.iter().map(group).collect()
    }

    pub(super) fn reading(&self, locale: &Locale) -> Option<&QueryInLanguage> {
        let language = LanguageRules::of(locale).language;
        self.readings.iter().find(|reading| reading.rules.language == language)
    }

    pub(super) fn tag_terms(&self, word: usize, part: Part) -> impl Iterator<Item = Term> {
        self.tags[word].iter().filter(move |_| part != Part::Title).map(|&id| Term::whole(tag_term(id)))
    }
}

impl QueryInLanguage {
    pub fn terms(&self, word: usize, part: Part) -> impl Iterator<Item = Term> {
        self.words[word]
            .iter()
            .map(move |form| Term { text: part.term(self.rules, &form.text), is_prefix: form.is_prefix })
    }
}
