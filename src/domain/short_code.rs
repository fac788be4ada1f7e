//! The codes of short links.

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rand::seq::IndexedRandom;

use super::{Problem, Section, message};

/// Letters and digits without the look-alikes `l I o O 0 1`.
const ALPHABET: &[u8; 56] = b"abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";
const RANDOM_CHARS: usize = 7;
const MIN_CUSTOM_CHARS: usize = 4;
const MAX_CUSTOM_CHARS: usize = 32;
const MAX_CHARS: usize = 100;
/// The characters that are percent-encoded in a code, in addition to all that are not ASCII.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>');

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShortCode(String);

impl ShortCode {
    /// A random code, drawn evenly by `rand`'s thread generator, which is cryptographic.
    pub fn random() -> Self {
        let mut rng = rand::rng();
        loop {
            let code =
                Self((0..RANDOM_CHARS).filter_map(|_| ALPHABET.choose(&mut rng)).map(|&b| char::from(b)).collect());
            if !code.is_reserved() {
                return code;
            }
        }
    }

    pub fn parse_custom(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text.chars().count() > MAX_CUSTOM_CHARS {
            return Err(Problem::too_long(MAX_CUSTOM_CHARS));
        }
        if !text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_') {
            return Err(Problem::invalid(message!("code-malformed")));
        }
        let code = Self::parse_imported(text)?;
        if !text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(Problem::invalid(message!("code-bad-start")));
        }
        if text.len() < MIN_CUSTOM_CHARS {
            return Err(Problem::too_short(MIN_CUSTOM_CHARS));
        }
        Ok(code)
    }

    /// Parses another shortener's code, which may be shorter or longer than ours, with dots, slashes and any letters.
    pub fn parse_imported(text: &str) -> Result<Self, Problem> {
        match Self::asked(text) {
            Some(code) if code.is_reserved() => Err(Problem::not_allowed(message!("code-reserved", code = text))),
            Some(code) => Ok(code),
            None if text.is_empty() => Err(Problem::required()),
            None if text.chars().count() > MAX_CHARS => Err(Problem::too_long(MAX_CHARS)),
            None => Err(Problem::invalid(message!("imported-code-malformed"))),
        }
    }

    /// Parses a requested code. `None` for text that no link can have as its code.
    pub fn asked(text: &str) -> Option<Self> {
        let is_allowed = |c: char| {
            c.is_ascii_alphanumeric() || "-_.~/".contains(c) || !c.is_ascii() && !c.is_whitespace() && !c.is_control()
        };
        let fits = text.len() <= 8 * MAX_CHARS
            && text.chars().all(is_allowed)
            && !text.ends_with('.')
            && text.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let code = fits
            .then(|| if text.is_ascii() { text.into() } else { Normalizer::new_nfc().normalize(text).into_owned() })?;
        (code.chars().count() <= MAX_CHARS).then_some(Self(code))
    }

    /// Drops the punctuation that text messages leave after a link.
    pub fn trim_punctuation(path: &str) -> &str {
        path.trim_end_matches(['/', '.', ',', ')', '!', '*'])
    }

    /// Percent-encodes a code for use in an address.
    pub fn encode(code: &str) -> String {
        utf8_percent_encode(code, ENCODED).to_string()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }

    fn is_reserved(&self) -> bool {
        self.folded().split('/').next().is_some_and(|first| first.parse::<Section>().is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_code_hides_a_section_in_any_case() {
        for code in ["GraphQL", "api", "READYZ", "sitemap.xml", "Media/kit"] {
            assert!(ShortCode::parse_imported(code).is_err(), "{code}");
        }
        assert!(ShortCode::parse_imported("sitemap").is_ok());
    }
}
