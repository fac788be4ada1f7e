//! Slugs: deriving a segment from a title, putting it under a prefix, and reading a slug from an address.

use std::fmt;

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use icu_segmenter::GraphemeClusterSegmenter;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rand::distr::{Alphanumeric, SampleString};

use super::{
    Locale, Problem, message,
    site_url::fold,
    text,
    transliteration::{self, SlugStyle},
};

const MAX_DERIVED_CHARS: usize = 80;
const MAX_SEGMENT_CHARS: usize = 200;
const MAX_CHARS: usize = 400;
pub const MAX_SEGMENTS: usize = 12;
const MAX_GIVEN_CHARS: usize = 500;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A whole slug, or one segment of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slug(String);

/// A slug as it arrived in an address.
pub struct AskedSlug {
    /// The slug decoded, in the letter case that it came in.
    pub spelled: String,
    pub slug: Slug,
}

impl Slug {
    pub fn from_title(title: &str, locale: &Locale, style: SlugStyle) -> Self {
        Self::derive(title, locale, style).unwrap_or_else(|| Self("untitled".into()))
    }

    /// Makes the checks on a given slug that are possible before its locale is known.
    pub fn check_given(given: &str) -> Result<(), Problem> {
        text::at_most(given, MAX_GIVEN_CHARS)?;
        let has_letter = given.chars().any(|c| transliteration::is_word_char(c) && !transliteration::is_mark(c));
        if has_letter { Ok(()) } else { Err(nothing_left()) }
    }

    /// Parses a slug that a writer chose, with the same derivation as a title gets.
    pub fn parse_given(given: &str, locale: &Locale, style: SlugStyle) -> Result<Self, Problem> {
        Self::derive(given, locale, style).ok_or_else(nothing_left)
    }

    /// Parses a slug from an earlier site, which has to stay as it was.
    pub fn parse_old(old: &str) -> Result<Self, Problem> {
        let slug = text::required(fold(old).trim().trim_matches('/'), MAX_CHARS)?;
        for segment in slug.split('/') {
            text::at_most(segment, MAX_SEGMENT_CHARS)?;
            if segment.contains(|c: char| c.is_control() || "?#".contains(c)) || segment.chars().all(|c| c == '.') {
                return Err(Problem::invalid(message!("old-slug-malformed")));
            }
        }
        Self(slug).within_limits()
    }

    /// Parses a folder, whose segments may hold what an old slug's may. An empty one means no prefix.
    pub fn parse_folder(folder: &str) -> Result<String, Problem> {
        if folder.trim().trim_matches('/').is_empty() { Ok(String::new()) } else { Ok(Self::parse_old(folder)?.0) }
    }

    /// The whole slug of this segment after `prefix`.
    pub fn under(&self, prefix: &str) -> Result<Self, Problem> {
        if prefix.is_empty() { Ok(self.clone()) } else { Self(format!("{prefix}/{self}")).within_limits() }
    }

    pub fn segment(&self) -> Self {
        Self(self.0.rsplit('/').next().unwrap_or_default().into())
    }

    pub fn prefix(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(prefix, _)| prefix)
    }

    pub fn depth(&self) -> usize {
        self.0.split('/').count()
    }

    /// Wraps text without checks, because it was parsed before it was stored.
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    /// This slug with `-2` to `-99`.
    pub fn numbered(&self) -> impl Iterator<Item = Self> {
        (2..=99).map(|number| self.with_suffix(&number.to_string()))
    }

    pub fn with_random_suffix(&self) -> Self {
        self.with_suffix(&Alphanumeric.sample_string(&mut rand::rng(), 10).to_ascii_lowercase())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The slug percent-encoded but for its slashes, for a path or a query.
    pub fn encoded(&self) -> String {
        utf8_percent_encode(&self.0, ENCODED).to_string()
    }

    fn within_limits(self) -> Result<Self, Problem> {
        let limit =
            |max| Problem::limit(max, message!("slug-too-long", slug = self, segments = MAX_SEGMENTS, max = MAX_CHARS));
        match (self.depth() > MAX_SEGMENTS, self.0.chars().count() > MAX_CHARS) {
            (true, _) => Err(limit(MAX_SEGMENTS)),
            (_, true) => Err(limit(MAX_CHARS)),
            _ => Ok(self),
        }
    }

    fn derive(text: &str, locale: &Locale, style: SlugStyle) -> Option<Self> {
        let plain = fold(&Normalizer::new_nfkc().normalize(text));
        let words = transliteration::hyphenated(&plain, locale, style);
        let words = Normalizer::new_nfc().normalize(&words);
        Some(cut(&words, MAX_DERIVED_CHARS)).filter(|slug| !slug.is_empty()).map(|slug| Self(slug.into()))
    }

    fn with_suffix(&self, suffix: &str) -> Self {
        let (above, segment) = self.0.split_at(self.0.rfind('/').map_or(0, |slash| slash + 1));
        let room = MAX_DERIVED_CHARS.min(MAX_CHARS.saturating_sub(above.chars().count()));
        Self(format!("{above}{}-{suffix}", cut(segment, room.saturating_sub(1 + suffix.len()))))
    }
}

impl AskedSlug {
    /// `None` for text that no article can have as a slug.
    pub fn parse(argument: &str) -> Option<Self> {
        // A character takes at most 12 bytes percent-encoded, and decomposes into a few.
        if argument.len() > MAX_CHARS * 48 {
            return None;
        }
        let decoded = percent_decode_str(argument).decode_utf8().ok()?;
        text::storable(&decoded).ok()?;
        let spelled = Normalizer::new_nfc().normalize(&decoded).into_owned();
        Some(Self { slug: Slug(fold(&spelled)), spelled })
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn nothing_left() -> Problem {
    Problem::invalid(message!("slug-without-letters"))
}

/// Cuts text to at most `max` characters, ending between graphemes and not on a hyphen.
fn cut(text: &str, max: usize) -> &str {
    let end = match text.char_indices().nth(max) {
        None => text.len(),
        Some((limit, _)) => {
            GraphemeClusterSegmenter::new().segment_str(text).take_while(|&at| at <= limit).last().unwrap_or(0)
        }
    };
    text[..end].trim_matches('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_stays_within_the_length_and_never_follows_a_hyphen() {
        let title = format!("{} bcd", "a".repeat(77));
        let slug = Slug::from_title(&title, &Locale::from_stored("en".into()), SlugStyle::Auto);
        assert_eq!(slug.numbered().next().unwrap().as_str(), format!("{}-2", "a".repeat(77)));
        assert_eq!(slug.with_random_suffix().as_str().len(), MAX_DERIVED_CHARS);
    }

    #[test]
    fn an_asked_slug_is_decoded_once_and_composed() {
        let asked = AskedSlug::parse("CAFE%CC%81%2520").unwrap();
        assert_eq!([asked.spelled.as_str(), asked.slug.as_str()], ["CAFÉ%20", "café%20"]);
        assert!(AskedSlug::parse("a%00").is_none() && AskedSlug::parse("%FF").is_none());
    }
}
