//! Turns lower-case text into the letters of a slug.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script, VariationSelector},
};

use super::Locale;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum SlugStyle {
    /// Languages outside Latin, Cyrillic and Greek keep their own letters.
    Auto,
    Ascii,
}

/// What became of the last letter, which decides the fate of its marks.
#[derive(Clone, Copy, PartialEq)]
enum Letter {
    Kept,
    /// A Latin, Cyrillic or Greek letter, whose marks are accents.
    Unaccented,
    /// A letter from a script whose marks are vowels.
    Romanised,
}

/// The words of `text`, joined by single hyphens.
pub fn hyphenated(text: &str, locale: &Locale, style: SlugStyle) -> String {
    let keeps_own_letters = style == SlugStyle::Auto
        && locale.script().is_some_and(|script| !matches!(script.as_str(), "Latn" | "Cyrl" | "Grek"));
    let mut slug = String::with_capacity(text.len());
    let mut last = None;
    for c in text.chars().filter(|&c| !CodePointSetData::new::<VariationSelector>().contains(c)) {
        if !is_word_char(c) {
            last = None;
            if !slug.is_empty() && !slug.ends_with('-') {
                slug.push('-');
            }
            continue;
        }
        let is_mark = is_mark(c);
        if !is_mark {
            last = Some(match CodePointMapData::<Script>::new().get(c) {
                Script::Latin | Script::Cyrillic | Script::Greek => Letter::Unaccented,
                _ if c.is_ascii() => Letter::Unaccented,
                _ if keeps_own_letters => Letter::Kept,
                _ => Letter::Romanised,
            });
        }
        match last {
            None => {}
            Some(Letter::Unaccented) if is_mark => {}
            Some(Letter::Kept) => slug.push(c),
            Some(_) => {
                let ascii = habit(locale.language(), c).or_else(|| deunicode::deunicode_char(c)).unwrap_or_default();
                slug.extend(ascii.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()));
            }
        }
    }
    slug
}

/// A visible letter, mark or digit.
pub fn is_word_char(c: char) -> bool {
    let words = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark).union(GeneralCategoryGroup::Number);
    words.contains(category(c)) && !CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

pub fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

/// A language's own ASCII spelling of a letter, if it has one.
fn habit(language: &str, letter: char) -> Option<&'static str> {
    Some(match (language, letter) {
        ("de" | "gsw", 'ä') => "ae",
        ("de" | "gsw", 'ö') | ("da" | "nb" | "nn" | "no", 'ø') => "oe",
        ("de" | "gsw", 'ü') => "ue",
        ("da" | "nb" | "nn" | "no", 'å') => "aa",
        ("sr" | "hr" | "bs", 'đ') => "dj",
        ("uk" | "be", 'г') => "h",
        ("uk", 'и') => "y",
        ("bg", 'щ') => "sht",
        ("bg", 'ъ') => "a",
        _ => return None,
    })
}
