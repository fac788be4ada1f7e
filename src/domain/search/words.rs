//! Finds the words of a text in any script, and folds what people type in more than one way.

use std::{borrow::Cow, iter, ops::Range};

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, Script},
};
use icu_segmenter::WordSegmenter;

use super::korean::without_particles;
use crate::domain::transliteration::{is_mark, is_word_char};

/// Stands for an apostrophe or a Persian half-space within a word.
pub const JOINT: char = '\'';
/// A longer chain of dots and hyphens is an address or a slug, which nobody types without them.
const MAX_COMPOUND_PARTS: usize = 4;
const WORDS_A_MINUTE: usize = 230;
const CHARACTERS_A_MINUTE: usize = 500;

pub struct Word<'a> {
    pub range: Range<usize>,
    /// The word in lower case, with its accents and its joints.
    pub lower: Cow<'a, str>,
}

impl Word<'_> {
    /// Whether this is one or two characters of Chinese, Japanese or Korean, and so not a word of its own.
    pub fn is_characters(&self) -> bool {
        self.lower.chars().next().and_then(writing) == Some(Writing::Pairs)
    }
}

/// How a script marks its words.
#[derive(Clone, Copy, PartialEq)]
enum Writing {
    Spaced,
    /// Chinese, Japanese and Korean. A dictionary splits a query and a text differently, so pairs of characters
    /// stand for words.
    Pairs,
    /// Thai and its neighbours are split by a dictionary, because their pairs of letters say too little.
    Dictionary,
}

/// The words of a text, with single characters beside the pairs, so that a query of one character finds them.
pub fn in_text(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text, true)
}

/// Names such as `Node.js` and `e-mail` without their punctuation: each two neighbours, and a short chain whole.
pub fn compounds(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut chain = Vec::<Range<usize>>::new();
    let spaced = runs(text).filter(|(writing, _)| *writing == Writing::Spaced);
    let ranges = spaced.flat_map(move |(_, run)| {
        if !chain.last().is_some_and(|last| is_joined(text, last, &run)) {
            chain.clear();
        }
        let whole = chain.first().filter(|_| (2..MAX_COMPOUND_PARTS).contains(&chain.len()));
        let found = [whole, chain.last()].map(|first| Some(first?.start..run.end));
        chain.push(run);
        found.into_iter().flatten()
    });
    ranges.map(|range| Word { lower: lower(&text[range.clone()]).replace(['.', '-'], "").into(), range })
}

/// Whether a dot or hyphen joins two runs. Between digits it makes a number or a range instead: `1.5` is not 15.
fn is_joined(text: &str, left: &Range<usize>, right: &Range<usize>) -> bool {
    matches!(&text[left.end..right.start], "." | "-" | "\u{2010}" | "\u{2011}")
        && !(text[left.clone()].ends_with(char::is_numeric) && text[right.clone()].starts_with(char::is_numeric))
}

/// Every word by which a text is found.
pub fn with_compounds(text: &str) -> impl Iterator<Item = Word<'_>> {
    in_text(text).chain(compounds(text))
}

pub fn in_query(text: &str) -> impl Iterator<Item = Word<'_>> {
    words(text, false)
}

/// A dictionary cuts an unfinished word to pieces, so the word may begin at any of the last few. Removes those pieces
/// from `words`, and returns each possible beginning.
pub fn take_unfinished(text: &str, words: &mut Vec<Word>) -> Vec<String> {
    const MOST_PIECES: usize = 4;
    let (mut beginnings, end) = (Vec::new(), words.last().map_or(0, |last| last.range.end));
    let mut start = end;
    while let Some(piece) = words.pop_if(|last| {
        beginnings.len() < MOST_PIECES
            && last.range.end == start
            && last.lower.chars().next().and_then(writing) == Some(Writing::Dictionary)
    }) {
        start = piece.range.start;
        beginnings.push(fold(&text[start..end]).into_owned());
    }
    // The last piece alone is likely a stray letter or two.
    if beginnings.len() > 1 && beginnings[0].chars().count() < 3 {
        beginnings.remove(0);
    }
    beginnings
}

/// Folds each word of a text, and keeps its punctuation and spaces.
pub fn fold_text(text: &str) -> String {
    let (mut folded, mut at) = (String::with_capacity(text.len()), 0);
    for (_, run) in runs(text) {
        let parts: Vec<_> = text[run.clone()].split(is_apostrophe).map(fold).collect();
        folded.extend([&text[at..run.start], &parts.join("'")]);
        at = run.end;
    }
    (folded + &text[at..]).replace('’', "'")
}

/// The minutes that a text takes to read, rounded up, and at least 1.
pub fn reading_minutes(text: &str) -> usize {
    let is_character = |c| writing(c) == Some(Writing::Pairs) && script(c) != Script::Hangul;
    let count = |chunk: &str| match chunk.chars().filter_map(writing).find(|&kind| kind == Writing::Dictionary) {
        Some(_) => in_query(chunk).count(),
        None => usize::from(chunk.contains(is_word_char)),
    };
    let words: usize = text.split(|c: char| c.is_whitespace() || is_character(c)).map(count).sum();
    let characters = text.chars().filter(|&c| is_character(c)).count();
    (words * CHARACTERS_A_MINUTE + characters * WORDS_A_MINUTE).div_ceil(WORDS_A_MINUTE * CHARACTERS_A_MINUTE).max(1)
}

fn words(text: &str, is_text: bool) -> impl Iterator<Item = Word<'_>> {
    let ranges = runs(text).flat_map(move |(writing, run)| {
        let own = &text[run.clone()];
        let pieces = split(
            if is_text { own } else { without_particles(own, text[..run.start].ends_with(is_word_char)) },
            writing,
            is_text,
        )
        .into_iter();
        let whole = (writing == Writing::Spaced).then(|| run.clone());
        pieces.map(move |piece| run.start + piece.start..run.start + piece.end).chain(whole)
    });
    ranges.map(|range| Word { lower: lower(&text[range.clone()]), range }).filter(|word| !word.lower.is_empty())
}

/// The longest stretches of letters, marks and digits in one kind of writing, with what stands within a word.
fn runs(text: &str) -> impl Iterator<Item = (Writing, Range<usize>)> {
    let mut chars = text.char_indices().peekable();
    iter::from_fn(move || {
        let (start, kind) = chars.find_map(|(at, c)| Some((at, writing(c)?)))?;
        let goes_on = |&(at, c): &(usize, char)| {
            let next = || text[at + c.len_utf8()..].chars().next().filter(|&next| writing(next) == Some(kind));
            match c {
                ' ' => false,
                // Korean has spaces, so a line break in it counts as a space.
                '\n' => kind == Writing::Pairs && next().is_some_and(|next| script(next) != Script::Hangul),
                _ if is_apostrophe(c) => kind == Writing::Spaced && next().is_some(),
                _ => writing(c) == Some(kind) || !c.is_ascii() && (is_mark(c) || is_unseen(c)),
            }
        };
        while chars.next_if(goes_on).is_some() {}
        Some((kind, start..chars.peek().map_or(text.len(), |&(at, _)| at)))
    })
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ' | 'ʻ' | '´' | '`' | '׳' | '״' | 'ʹ')
}

/// Whether `c` is a soft hyphen, a joiner, a mark of direction or the like. A zero-width space is still a space.
fn is_unseen(c: char) -> bool {
    c != '\u{200b}' && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

fn lower(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return if word.bytes().any(|b| b.is_ascii_uppercase()) {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
    }
    let kept = word
        .chars()
        .filter_map(|c| if is_apostrophe(c) || c == '\u{200c}' { Some(JOINT) } else { is_word_char(c).then_some(c) });
    // The dot of İ would stay as a mark of its own.
    let lower = kept.collect::<String>().to_lowercase().replace("i\u{307}", "i");
    ComposingNormalizerBorrowed::new_nfc().normalize(lower.trim_matches(JOINT)).into_owned().into()
}

fn writing(c: char) -> Option<Writing> {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric().then_some(Writing::Spaced);
    }
    (is_word_char(c) && !is_apostrophe(c)).then(|| match script(c) {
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
            let mut bounds: Vec<_> = icu_segmenter::GraphemeClusterSegmenter::new().segment_str(run).collect();
            bounds.retain(|&at| run[at..].chars().next().is_none_or(is_word_char));
            let mut pieces = between(&bounds, 2);
            if with_singles || pieces.is_empty() {
                pieces.extend(between(&bounds, 1));
                pieces.sort_by_key(|piece| piece.start);
            }
            pieces
        }
    }
}

/// Removes a word's case, accents and joints, and gives each letter and digit one form.
pub fn fold(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return word.into();
    }
    if word.is_ascii() {
        return word.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "").into();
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
            // Cyrillic loses only stress marks and the dots of ё. Its other marks make letters of their own.
            Script::Cyrillic if matches!(c, '\u{300}' | '\u{301}') || c == '\u{308}' && folded.ends_with('е') => {}

            Script::Latin => {
                let ascii =
                    deunicode::deunicode_char(c).unwrap_or_default().chars().filter(char::is_ascii_alphanumeric);
                folded.extend(ascii.map(|c| c.to_ascii_lowercase()));
            }
            _ if CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::DecimalNumber => {
                folded.extend(digit(c))
            }
            _ => folded.extend(usual_form(c)),
        }
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(&folded).into_owned().into()
}

/// Converts a digit of any script to ASCII. Unicode keeps each script's digits in a row of ten.
fn digit(c: char) -> Option<char> {
    let is_digit =
        |&code: &u32| CodePointMapData::<GeneralCategory>::new().get32(code) == GeneralCategory::DecimalNumber;
    char::from_digit((0..u32::from(c)).rev().take_while(is_digit).count() as u32 % 10, 10)
}

/// Unifies letters in which Arabic and Persian keyboards, or writers, differ. The tatweel only stretches a word.
fn usual_form(c: char) -> Option<char> {
    Some(match c {
        'ـ' => return None,
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        'ة' | 'ە' | 'ہ' => 'ه',
        'ٱ' => 'ا',
        'ς' => 'σ',
        _ => c,
    })
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}
