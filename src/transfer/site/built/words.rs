//! Texts as lists of words, so that a source and a built page can be compared whatever their markup.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::LazyLock,
};

use scraper::{ElementRef, Selector};

/// The hash of a word, of a mark, or of two words in a row.
pub type Word = u64;

/// What templates are written with. No typographer's filter changes these.
const MARKS: &str = "{}[]|:!?$%@#=*_~^`";
/// From here on, scripts put no spaces between words, so each character counts as one.
const UNSPACED: char = '\u{2e80}';
const WITHIN_WORDS: &[&str] =
    &["a", "abbr", "b", "code", "del", "em", "i", "ins", "kbd", "mark", "s", "small", "span", "strong", "u", "wbr"];

/// What is in a page without being read: code, icons, labels for screen readers, and numbers of lines.
pub static UNREAD: LazyLock<Selector> = LazyLock::new(|| {
    selector(
        "head, script, style, template, noscript, svg, .sr-only, .visually-hidden, .screen-reader-text, .headerlink, \
         .katex-html, .lineno, .linenos, .lnt, .ln, .rouge-gutter, .gutter",
    )
});

pub fn selector(css: &'static str) -> Selector {
    Selector::parse(css).expect("a valid selector")
}

/// The words and marks that a reader sees in `element`.
pub fn shown(element: ElementRef) -> Vec<Word> {
    split(&text_of(element), MARKS)
}

/// The words of a text, without its marks.
pub fn plain(text: &str) -> Vec<Word> {
    split(text, "")
}

pub fn text_of(element: ElementRef) -> String {
    fn write(text: &mut String, element: ElementRef) {
        let gap = if WITHIN_WORDS.contains(&element.value().name()) { "" } else { " " };
        *text += gap;
        for child in element.children() {
            match ElementRef::wrap(child) {
                Some(inner) if !UNREAD.matches(&inner) => write(text, inner),
                _ => text.extend(child.value().as_text().map(|own| &**own)),
            }
        }
        *text += gap;
    }
    let mut text = String::new();
    write(&mut text, element);
    text
}

/// Each two words in a row, which tell texts apart far better than single words.
pub fn pairs(text: &str) -> HashSet<Word> {
    plain(text).windows(2).map(hash).collect()
}

/// Whether `whole` has each word of `part`, as often.
pub fn includes(whole: &[Word], part: &[Word]) -> bool {
    let mut missing = HashMap::<_, isize>::new();
    part.iter().for_each(|word| *missing.entry(word).or_default() += 1);
    whole.iter().for_each(|word| _ = missing.get_mut(word).map(|count| *count -= 1));
    missing.values().all(|&count| count <= 0)
}

pub fn hash(value: impl std::hash::Hash) -> Word {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn split(text: &str, marks: &str) -> Vec<Word> {
    let (text, mut words) = (text.to_lowercase().replace('\u{ad}', ""), Vec::new());
    let is_in_word = |c: char| c.is_alphanumeric() && c < UNSPACED;
    for stretch in text.split_inclusive(|c| !is_in_word(c)) {
        let (word, end) = stretch.split_at(stretch.trim_end_matches(|c| !is_in_word(c)).len());
        let is_told = end.starts_with(|c: char| c.is_alphanumeric() || marks.contains(c));
        words.extend([(!word.is_empty()).then_some(word), is_told.then_some(end)].into_iter().flatten().map(hash));
    }
    words
}
