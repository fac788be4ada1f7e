//! Makes links of the web and e-mail addresses in running text.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{
    cjk,
    pieces::{self, Piece},
};

pub fn link(events: Vec<Event<'_>>) -> Vec<Event<'_>> {
    // How many links, images and pieces of code are open.
    let (mut linked, mut verbatim) = (Vec::with_capacity(events.len()), 0_usize);
    for event in events {
        match &event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => verbatim += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => verbatim = verbatim.saturating_sub(1),
            Event::InlineHtml(html) | Event::Html(html) => {
                for piece in pieces::scan(html) {
                    let Piece::Tag(tag) = piece else { continue };
                    let is_anchor = tag.name == "a" && !tag.closes && tag.get("href").is_none();
                    if ["a", "code", "pre"].contains(&tag.name.as_str()) && !is_anchor {
                        verbatim = if tag.closes { verbatim.saturating_sub(1) } else { verbatim + 1 };
                    }
                }
            }
            Event::Text(text) if verbatim == 0 && ["://", "www.", "@"].iter().any(|sign| text.contains(sign)) => {
                push_linked(&mut linked, text);
                continue;
            }
            _ => {}
        }
        linked.push(event);
    }
    linked
}

fn push_linked(events: &mut Vec<Event>, text: &str) {
    let ends_address = |c: char| c.is_whitespace() || c == cjk::MARK || !c.is_ascii() && cjk::is_punctuation(c);
    let (mut written, mut offset) = (0, 0);
    for stretch in text.split_inclusive(ends_address) {
        let word = stretch.trim_end_matches(ends_address);
        if let Some((range, link_type, scheme)) = web_address(word).or_else(|| mail_address(word)) {
            let (address, none) = (word[range.clone()].to_owned(), || "".into());
            events.extend([
                Event::Text(text[written..offset + range.start].to_owned().into()),
                Event::Start(Tag::Link {
                    link_type,
                    dest_url: format!("{scheme}{address}").into(),
                    title: none(),
                    id: none(),
                }),
                Event::Text(address.into()),
                Event::End(TagEnd::Link),
            ]);
            written = offset + range.end;
        }
        offset += stretch.len();
    }
    events.push(Event::Text(text[written..].to_owned().into()));
}

/// Where an address is in a word, what kind of link it makes, and the scheme that it lacks.
type Found = (Range<usize>, LinkType, &'static str);

fn web_address(word: &str) -> Option<Found> {
    let (start, scheme) = address_start(word)?;
    let found = LinkFinder::new().kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(&word[start..]).next()?;
    (found.start() == 0).then(|| (start..start + found.end(), LinkType::Autolink, scheme))
}

/// Only ASCII counts, since some scripts put no space around an address. `git@example.com:site` is none.
fn mail_address(word: &str) -> Option<Found> {
    let at = word.find('@')?;
    let start = word[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._+-".contains(c)).len();
    let rest = word[at + 1..].trim_start_matches(|c: char| c.is_ascii());
    let found = LinkFinder::new().kinds(&[LinkKind::Email]).links(&word[start..word.len() - rest.len()]).next()?;
    let (before, after) = (&word[..start + found.start()], &word[start + found.end()..]);
    let is_within_another = before.ends_with(|c: char| "/@".contains(c) || c.is_alphabetic() && c < '\u{2e80}')
        || after.len() > 1 && after.starts_with([':', '/']);
    let has_domain = found.as_str().rsplit('.').next()?.chars().all(char::is_alphabetic);
    (has_domain && !is_within_another).then(|| (before.len()..word.len() - after.len(), LinkType::Email, ""))
}

/// Where the first address in `word` begins, and the scheme that it lacks.
fn address_start(word: &str) -> Option<(usize, &'static str)> {
    let starts = [("https://", ""), ("http://", ""), ("www.", "http://")].into_iter();
    let (start, scheme) = starts.filter_map(|(prefix, scheme)| Some((word.find(prefix)?, scheme))).min()?;
    let is_inside_another = word[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "@/.-".contains(c));
    (!is_inside_another).then_some((start, scheme))
}
