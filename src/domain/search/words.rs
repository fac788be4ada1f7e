//! Finds the words of a text in any script, and folds their case and Latin accents.

use std::{borrow::Cow, iter, ops::Range};

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::{CodePointMapData, props::Script};
use icu_segmenter::WordSegmenter;

use crate::domain::transliteration::{is_mark, is_word_char};

pub struct Word<'a> {
    pub range: Range<usize>,
    pub folded: Cow<'a, str>,
}

/// How a script marks its words.
#[derive(Clone, Copy, PartialEq)]
enum Writing {
    Spaced,
    /// Chinese, Japanese and Korean. A dictionary splits a query and a text differently, so pairs of characters
    /// stand for words.
    Pairs,
    /// Thai and its neighbours, whose pairs of letters say too little.
    Dictionary,
}

/// With single characters beside the pairs, so that a query of one character finds them.
pub fn in_text(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text, true)
}

pub fn in_query(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text, false)
}

/// With its punctuation and spaces.
pub fn fold_text(text: &str) -> String {
    let (mut folded, mut at) = (String::with_capacity(text.len()), 0);
    for (_, run) in runs(text) {
        folded.extend([&text[at..run.start], &fold(&text[run.clone()])]);
        at = run.end;
    }
    (folded + &text[at..]).replace('’', "'").replace('ς', "σ")
}

fn words(text: &str, with_singles: bool) -> impl Iterator<Item = Word<'_>> {
    let ranges = runs(text).flat_map(move |(writing, run)| {
        let pieces = split(&text[run.clone()], writing, with_singles).into_iter();
        let whole = (writing == Writing::Spaced).then(|| run.clone());
        pieces.map(move |piece| run.start + piece.start..run.start + piece.end).chain(whole)
    });
    ranges.map(|range| Word { folded: fold(&text[range.clone()]), range }).filter(|word| !word.folded.is_empty())
}

/// The longest stretches of letters, marks and digits in one kind of writing.
fn runs(text: &str) -> impl Iterator<Item = (Writing, Range<usize>)> {
    let mut chars = text.char_indices().peekable();
    iter::from_fn(move || {
        let (start, kind) = chars.find_map(|(at, c)| Some((at, writing(c)?)))?;
        while chars.next_if(|&(_, c)| writing(c) == Some(kind) || !c.is_ascii() && is_mark(c)).is_some() {}
        Some((kind, start..chars.peek().map_or(text.len(), |&(at, _)| at)))
    })
}

fn writing(c: char) -> Option<Writing> {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric().then_some(Writing::Spaced);
    }
    is_word_char(c).then(|| match script(c) {
        Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul => Writing::Pairs,
        _ if matches!(c, 'ー' | 'ｰ' | 'ﾞ' | 'ﾟ') => Writing::Pairs,
        Script::Thai | Script::Lao | Script::Khmer | Script::Myanmar => Writing::Dictionary,
        _ => Writing::Spaced,
    })
}

/// The words of a run in a writing without spaces.
fn split(run: &str, writing: Writing, with_singles: bool) -> Vec<Range<usize>> {
    let between =
        |bounds: &[usize], length| bounds.windows(length + 1).map(|ends| ends[0]..ends[length]).collect::<Vec<_>>();
    match writing {
        Writing::Spaced => Vec::new(),
        Writing::Dictionary => {
            between(&WordSegmenter::new_dictionary(Default::default()).segment_str(run).collect::<Vec<_>>(), 1)
        }
        Writing::Pairs => {
            let bounds: Vec<_> = icu_segmenter::GraphemeClusterSegmenter::new().segment_str(run).collect();
            let mut pieces = between(&bounds, 2);
            if with_singles || pieces.is_empty() {
                pieces.extend(between(&bounds, 1));
                pieces.sort_by_key(|piece| piece.start);
            }
            pieces
        }
    }
}

fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return if word.bytes().any(|b| b.is_ascii_uppercase()) {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
    }
    let (mut folded, mut base) = (String::with_capacity(word.len()), Script::Common);
    for c in
        DecomposingNormalizerBorrowed::new_nfkd().normalize(word).to_lowercase().chars().filter(|&c| is_word_char(c))
    {
        if !is_mark(c) {
            base = script(c);
        }
        match base {
            // The vowel points of Arabic and Hebrew are as optional as accents.
            Script::Latin | Script::Greek | Script::Arabic | Script::Hebrew if is_mark(c) => {}
            // Marks of stress, and the dots of ё. Others make letters of their own.
            Script::Cyrillic if matches!(c, '\u{300}' | '\u{301}') || c == '\u{308}' && folded.ends_with('е') => {}

            Script::Latin => {
                let ascii =
                    deunicode::deunicode_char(c).unwrap_or_default().chars().filter(char::is_ascii_alphanumeric);
                folded.extend(ascii.map(|c| c.to_ascii_lowercase()));
            }
            _ => folded.push(c),
        }
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(&folded).into_owned().into()
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}
