//! BCP 47 tags in their one canonical spelling.

use std::fmt;

use icu_locale::{LanguageIdentifier, LocaleCanonicalizer, LocaleDirectionality, LocaleExpander, subtags::Script};
use sea_orm::{DbErr, DeriveValueType, TryFromU64, Value};

const CANONICALIZER: LocaleCanonicalizer = LocaleCanonicalizer::new_extended();
const EXPANDER: LocaleExpander = LocaleExpander::new_extended();

/// A language with an optional script, region and variants, such as `pt-BR`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, DeriveValueType)]
pub struct Locale(String);

#[derive(Clone, Debug, PartialEq)]
pub enum LocaleError {
    Malformed,
    /// With its right spelling.
    Misspelt(Locale),
}

impl Locale {
    const MAX_BYTES: usize = 64;

    /// For what is stored: only the canonical spelling, so that no language is stored twice.
    pub fn parse(text: &str) -> Result<Self, LocaleError> {
        let locale = Self::parse_leniently(text)?;
        if locale.0 != text {
            return Err(LocaleError::Misspelt(locale));
        }
        Ok(locale)
    }

    /// For what is only asked for: any case, `_` for `-`, old codes, and extensions, which are dropped.
    pub fn parse_leniently(text: &str) -> Result<Self, LocaleError> {
        Some(text.trim())
            .filter(|text| text.len() <= Self::MAX_BYTES)
            .and_then(|text| icu_locale::Locale::try_from_str(&text.replace('_', "-")).ok())
            .map(|mut locale| {
                CANONICALIZER.canonicalize(&mut locale);
                locale.id
            })
            .filter(|id| !id.language.is_unknown())
            .map(|id| Self(id.to_string()))
            // Canonical spelling can be the longer one, as `sr-Latn` is for `sh`.
            .filter(|locale| locale.0.len() <= Self::MAX_BYTES)
            .ok_or(LocaleError::Malformed)
    }

    /// The language that a folder's name or a file's suffix stands for. Nearly any short word is some language's
    /// code (`api`, `src`, `my-blog`), so only widely written ones count.
    pub fn named_by(name: &str) -> Option<Self> {
        let locale = Self::parse_leniently(name).ok()?;
        let (id, written) = (locale.id(), name.split(['-', '_']).next()?);
        let is_own_code = written.len() == 2 || written.eq_ignore_ascii_case(locale.language());
        let mut language = LanguageIdentifier::from(id.language);
        LocaleExpander::new_common().maximize(&mut language);
        let has_usual_script = id.script.is_none_or(|script| {
            Some(script) == language.script || ["Latn", "Cyrl", "Arab", "Hant", "Deva"].contains(&script.as_str())
        });
        (is_own_code && language.script.is_some() && has_usual_script && id.variants.is_empty()).then_some(locale)
    }

    /// For text that was parsed before it was stored.
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn language(&self) -> &str {
        self.0.split_once('-').map_or(&self.0, |(language, _)| language)
    }

    /// The script that is named, or else the likely one.
    pub fn script(&self) -> Option<Script> {
        self.maximized().script
    }

    /// For HTML's `dir`.
    pub fn direction(&self) -> &'static str {
        if LocaleDirectionality::new_extended().is_right_to_left(&self.id()) { "rtl" } else { "ltr" }
    }

    /// The language and its script: equal for locales whose readers can read each other's text.
    pub fn writing(&self) -> (&str, Option<Script>) {
        (self.written_language(), self.script())
    }

    /// The language, with both standards of Norwegian as one.
    pub fn written_language(&self) -> &str {
        match self.language() {
            "nb" | "nn" => "no",
            other => other,
        }
    }

    pub fn id(&self) -> LanguageIdentifier {
        self.0.parse().unwrap_or(LanguageIdentifier::UNKNOWN)
    }

    pub fn maximized(&self) -> LanguageIdentifier {
        let mut id = self.id();
        EXPANDER.maximize(&mut id);
        id
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<&Locale> for Value {
    fn from(locale: &Locale) -> Self {
        locale.as_str().into()
    }
}

/// sea-orm asks this of every part of a primary key.
impl TryFromU64 for Locale {
    fn try_from_u64(_: u64) -> Result<Self, DbErr> {
        Err(DbErr::ConvertFromU64("Locale"))
    }
}
