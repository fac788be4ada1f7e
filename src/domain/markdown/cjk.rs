//! Emphasis beside Chinese, Japanese and Korean punctuation.
//!
//! CommonMark wants a space after the `**` in `**注意：**明天`, and these languages write none. A mark that is neither
//! space nor punctuation goes between the two for as long as the text is parsed.

use icu_properties::{
    CodePointMapData,
    props::{EastAsianWidth, GeneralCategory, GeneralCategoryGroup},
};

/// The temporary mark: a noncharacter, which Unicode reserves for a program's own use.
pub const MARK: char = '\u{fdd0}';
const MARK_IN_URL: &str = "%EF%B7%90";

pub fn mark(markdown: &str) -> String {
    let (mut marked, mut rest) = (String::with_capacity(markdown.len()), markdown);
    while let Some(start) = rest.find(['*', '~']) {
        let (before, from_run) = rest.split_at(start);
        let after = from_run.trim_start_matches(['*', '~']);
        let (left, right) = (before.chars().next_back().unwrap_or(' '), after.chars().next().unwrap_or(' '));
        let needs_mark = |inner, outer: char| {
            (is_wide(left) || is_wide(right)) && left != '\\' && is_punctuation(inner) && outer.is_alphanumeric()
        };
        marked += before;
        marked.extend(needs_mark(left, right).then_some(MARK));
        marked += &from_run[..from_run.len() - after.len()];
        marked.extend(needs_mark(right, left).then_some(MARK));
        rest = after;
    }
    marked + rest
}

pub fn unmark(html: String) -> String {
    if html.contains(MARK) || html.contains(MARK_IN_URL) {
        html.replace(MARK, "").replace(MARK_IN_URL, "")
    } else {
        html
    }
}

pub fn is_wide(c: char) -> bool {
    let width = CodePointMapData::<EastAsianWidth>::new().get(c);
    [EastAsianWidth::Wide, EastAsianWidth::Fullwidth, EastAsianWidth::Halfwidth].contains(&width)
}

pub fn is_punctuation(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    GeneralCategoryGroup::Punctuation.union(GeneralCategoryGroup::Symbol).contains(category)
}
