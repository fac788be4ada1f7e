//! Stemming. Each term names its stemmer, so that a word is only ever compared within its own language.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

use super::Part;
use crate::domain::Locale;

const MAX_WORD_BYTES: usize = 100;

/// Language, script and stemmer.
const STEMMERS: &[(&str, &str, Algorithm)] = &[
    ("ar", "Arab", Algorithm::Arabic),
    ("da", "Latn", Algorithm::Danish),
    ("de", "Latn", Algorithm::German),
    ("el", "Grek", Algorithm::Greek),
    ("en", "Latn", Algorithm::English),
    ("es", "Latn", Algorithm::Spanish),
    ("fi", "Latn", Algorithm::Finnish),
    ("fr", "Latn", Algorithm::French),
    ("hu", "Latn", Algorithm::Hungarian),
    ("it", "Latn", Algorithm::Italian),
    ("nl", "Latn", Algorithm::Dutch),
    ("no", "Latn", Algorithm::Norwegian),
    ("pt", "Latn", Algorithm::Portuguese),
    ("ro", "Latn", Algorithm::Romanian),
    ("ru", "Cyrl", Algorithm::Russian),
    ("sv", "Latn", Algorithm::Swedish),
    ("ta", "Taml", Algorithm::Tamil),
    ("tr", "Latn", Algorithm::Turkish),
];

/// Common endings that their stemmer knows only with accents, which are gone by then, and what stands for them.
const FOLDED_ENDINGS: &[(&str, &str, &str)] =
    &[("es", "ciones", "cion"), ("fr", "ees", "e"), ("fr", "ee", "e"), ("pt", "oes", "ao")];

/// The languages that share a stemmer, or all that have none.
#[derive(Clone, Copy)]
pub struct Family(Option<(&'static str, Algorithm)>);

impl Family {
    pub fn of(locale: &Locale) -> Self {
        let (language, script) = locale.writing();
        let own =
            STEMMERS.iter().find(|own| own.0 == language && script.is_some_and(|script| script.as_str() == own.1));
        Self(own.map(|&(language, _, algorithm)| (language, algorithm)))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        STEMMERS.iter().map(|&(language, _, algorithm)| Self(Some((language, algorithm)))).chain([Self(None)])
    }

    /// A term that tells apart the languages without a stemmer.
    pub fn marker(self, locale: &Locale) -> Option<String> {
        let (language, script) = locale.writing();
        let script = script.map(|script| script.as_str().to_ascii_lowercase()).unwrap_or_default();
        self.0.is_none().then(|| format!("w{language}{script}"))
    }

    pub fn term(self, part: Part, word: &str) -> String {
        let part = match part {
            Part::Title => 't',
            Part::Anywhere => 'a',
        };
        format!("{part}{}{}", self.0.map_or("xx", |(language, _)| language), self.stem(word))
    }

    pub fn stem(self, word: &str) -> Cow<'_, str> {
        let word = &word[..word.floor_char_boundary(MAX_WORD_BYTES)];
        let Some((language, algorithm)) = self.0 else { return word.into() };
        let mut endings = FOLDED_ENDINGS.iter().filter(|own| own.0 == language);
        let respelled = endings.find_map(|(_, ending, plain)| {
            word.strip_suffix(ending).filter(|start| !start.is_empty()).map(|start| format!("{start}{plain}"))
        });
        match respelled {
            Some(word) => Stemmer::create(algorithm).stem(&word).into_owned().into(),
            None => Stemmer::create(algorithm).stem(word),
        }
    }
}
