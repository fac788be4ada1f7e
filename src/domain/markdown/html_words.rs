//! Finds the words in a block of raw HTML.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};

use super::{
    cjk,
    cut::{Code, Context, Span},
    pieces::{self, Piece},
};
use crate::domain::units::{push_words, tidy};

/// The elements that stand within a sentence.
const INLINE: &str = "a abbr b br cite del em i img ins mark q s small span strong sub sup u wbr";
/// The elements whose text is not to be translated.
const VERBATIM: [&str; 7] = ["code", "kbd", "math", "pre", "samp", "svg", "textarea"];

/// Each span runs from a sentence's first word to its last, so the tags that make the block one stay where they are.
pub fn spans(source: &str, block: Range<usize>, place: usize) -> Vec<Span> {
    // In a quote, each further line begins with a mark that is no part of the HTML.
    if source[..block.start].rsplit('\n').next().is_some_and(|before| before.contains('>')) {
        return Vec::new();
    }
    let range_of = |part: &str| {
        let start = part.as_ptr().addr() - source.as_ptr().addr();
        start..start + part.len()
    };
    let (mut spans, mut run, mut verbatim, mut end, mut count) = (Vec::new(), Vec::new(), None, block.start, 0);
    for piece in pieces::scan(&source[block]) {
        let (range, tag) = match &piece {
            Piece::Text(text) => (range_of(text), None),
            Piece::Tag(tag) => (range_of(tag.typed), Some(tag)),
        };
        let breaks = tag.is_some_and(|tag| !INLINE.split(' ').chain(["code", "kbd"]).any(|name| name == tag.name));
        // A gap is a comment or a script.
        if breaks || std::mem::replace(&mut end, range.end) != range.start {
            spans.extend(span(source, std::mem::take(&mut run), format!("{place} {count}")));
            (count, end) = (count + 1, range.end);
        }
        run.extend((!breaks).then_some((range, tag.is_none() && verbatim.is_none())));
        match tag {
            Some(tag) if tag.closes => _ = verbatim.take_if(|name| *name == tag.name),
            Some(tag) if VERBATIM.contains(&tag.name.as_str()) && !tag.typed.ends_with("/>") => {
                _ = verbatim.get_or_insert(tag.name.clone())
            }
            _ => {}
        }
    }
    spans.extend(span(source, run, format!("{place} {count}")));
    spans
}

/// `run` has the range of each piece, and whether it is words.
fn span(source: &str, run: Vec<(Range<usize>, bool)>, place: String) -> Option<Span> {
    let has_words =
        |(range, is_words): &(Range<usize>, bool)| *is_words && !source[range.clone()].trim_ascii().is_empty();
    let run = &run[run.iter().position(has_words)?..=run.iter().rposition(has_words)?];
    let (start, end) = (run[0].0.start, run[run.len() - 1].0.end);
    let range = end - source[start..end].trim_ascii_start().len()..start + source[start..end].trim_ascii_end().len();
    let mut span = Span::new(range, Context::Html, place);
    for (range, is_words) in run {
        match is_words {
            true => push_words(&mut span.pieces, &decode(&source[range.clone()])),
            false => span.push_single(Code::single("tag", range.clone(), &source[range.clone()])),
        }
    }
    span.pieces = tidy(&span.pieces);
    Some(span)
}

/// Markdown has HTML's entities, so its parser reads them.
fn decode(html: &str) -> String {
    let mut stretches = html.split('&');
    let mut text = String::from(stretches.next().unwrap_or_default());
    for stretch in stretches {
        let length =
            stretch.find(|c: char| !c.is_ascii_alphanumeric() && c != '#').filter(|&at| stretch[at..].starts_with(';'));
        let (name, rest) = stretch.split_at(length.map_or(0, |at| at + 1));
        let entity = format!("&{name}");
        text.extend(
            Parser::new(&entity)
                .filter_map(|event| if let Event::Text(own) = event { Some(own.to_string()) } else { None }),
        );
        text += rest;
    }
    text.replace(cjk::MARK, "")
}
