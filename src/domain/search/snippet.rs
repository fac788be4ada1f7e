//! A short passage around the first match, with each match marked.

use std::ops::Range;

use super::{
    Query,
    words::{self, JOINT, fold},
};
use crate::domain::{Locale, markdown, text::Escaped};

const CHARS_BEFORE: usize = 60;
const CHARS_IN_ALL: usize = 200;

/// The snippet as HTML. It comes from the body, or else the summary, or else the title: whichever matches first.
pub fn snippet_html(query: &Query, locale: &Locale, title: &str, summary: Option<&str>, body: &str) -> String {
    let reading = query.reading(locale);
    let is_match = |word: &words::Word| {
        reading.is_some_and(|reading| {
            let forms = || reading.words.iter().flatten();
            // Finding a word's forms is slow, and seldom changes its first letter.
            let first = fold(&word.lower[..word.lower.ceil_char_boundary(1)]);
            let may_match = reading.rules.changes_beginnings()
                || word.lower.contains(JOINT)
                || forms().any(|form| form.text.starts_with(&*first));
            may_match
                && reading.rules.forms_in_text(&word.lower).iter().any(|own| forms().any(|form| form.matches(own)))
        })
    };
    let body = markdown::to_text(body);
    let found = [&body, summary.unwrap_or_default(), title].into_iter().find_map(|text| {
        let first = words::in_text(text).find(is_match).or_else(|| words::compounds(text).find(is_match))?.range;
        let passage = passage(text, first.start);
        let is_shown = |word: &words::Word| word.range.start < passage.end;
        let shown = words::in_text(text).take_while(is_shown).chain(words::compounds(text).take_while(is_shown));
        let in_passage = shown.filter(|word| word.range.start >= passage.start && is_match(word));
        let mut matches: Vec<_> = in_passage.map(|word| word.range).collect();
        matches.sort_by_key(|range| range.start);
        Some(mark(text, passage, matches.into_iter()))
    });
    found.unwrap_or_else(|| mark(&body, passage(&body, 0), [].into_iter()))
}

/// The range of text around the first match. It begins and ends at a space, where one is near.
fn passage(text: &str, first_match: usize) -> Range<usize> {
    let start = match text[..first_match].char_indices().nth_back(CHARS_BEFORE) {
        Some((at, _)) => text[at..first_match].find(' ').map_or(at, |space| at + space),
        None => 0,
    };
    let end = match text[start..].char_indices().nth(CHARS_IN_ALL) {
        Some((length, _)) => {
            text[..start + length].rfind(' ').filter(|&space| space > first_match).unwrap_or(start + length)
        }
        None => text.len(),
    };
    start..end
}

fn mark(text: &str, passage: Range<usize>, matches: impl Iterator<Item = Range<usize>>) -> String {
    let (mut html, mut at) = (String::new(), passage.start);
    for found in matches {
        // Pairs of characters overlap.
        let (start, end) = (found.start.max(at), found.end.min(passage.end));
        if start < end {
            html += &format!("{}<mark>{}</mark>", Escaped(&text[at..start]), Escaped(&text[start..end]));
            at = end;
        }
    }
    html += &Escaped(&text[at..passage.end]).to_string();
    let ellipsis = |rest: &str| if rest.trim().is_empty() { "" } else { "…" };
    let html = html.replace("</mark><mark>", "").split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}{html}{}", ellipsis(&text[..passage.start]), ellipsis(&text[passage.end..]))
}
