//! The ids of headings: given as `{#id}`, or made from their text as GitHub makes them, so that links to sections
//! survive a move from there.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Tag, TagEnd};

use super::pieces::Piece;
use crate::domain::transliteration::is_word_char;

/// The attribute that holds an id made from a heading's text, until all explicit ids are known.
const DERIVED: &str = "data-derived-id";

/// Gives each heading an id. The parser's own `{#id}` option drops any words in braces, as in `## Sets like {a, b}`.
pub fn give_ids(events: &mut [Event]) {
    for at in 0..events.len() {
        let Some((Event::Start(Tag::Heading { id, attrs, .. }), rest)) = events[at..].split_first_mut() else {
            continue;
        };
        let length = rest.iter().position(|event| matches!(event, Event::End(TagEnd::Heading(_)))).unwrap_or(0);
        if let Some(Event::Text(last)) = rest[..length].last_mut()
            && let Some((words, given)) = split_id(last)
        {
            *id = Some(given.trim().to_owned().into());
            *last = words.trim_end().to_owned().into();
        } else {
            attrs.push((DERIVED.into(), Some(derive(&text(&rest[..length])).into())));
        }
    }
}

/// The words, and the id that follows them as `{#id}`.
pub fn split_id(text: &str) -> Option<(&str, &str)> {
    let (words, id) = text.strip_suffix('}')?.rsplit_once("{#")?;
    (!id.trim().is_empty() && !id.trim().contains(char::is_whitespace)).then_some((words, id))
}

/// Numbers repeated ids. An explicit id has priority over a derived one, wherever it stands.
pub fn make_ids_unique(pieces: &mut [Piece]) {
    let (mut taken, mut repeats) = (HashSet::new(), HashMap::<String, usize>::new());
    for attribute in ["id", DERIVED] {
        for piece in pieces.iter_mut() {
            let Piece::Tag(tag) = piece else { continue };
            let Some(wanted) = tag.get(attribute).map(String::from) else { continue };
            if tag.is_heading() {
                let mut id = wanted.clone();
                while !taken.insert(id.clone()) {
                    let count = repeats.entry(wanted.clone()).or_default();
                    *count += 1;
                    id = format!("{wanted}-{count}");
                }
                tag.set("id", id);
            } else if tag.name == "a" || tag.name == "div" && wanted.starts_with("fn-") {
                taken.insert(wanted);
            }
        }
    }
}

/// The text of a heading. `events` must begin just inside it.
pub fn text(events: &[Event]) -> String {
    let inside = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    inside
        .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None })
        .collect()
}

pub fn derive(text: &str) -> String {
    let mut id = text.to_lowercase().replace(' ', "-");
    id.retain(|c| is_word_char(c) || c == '-' || c == '_');
    if id.is_empty() { "section".into() } else { id }
}
