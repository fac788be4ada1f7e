//! Makes links of the web addresses in running text.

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
            Event::Text(text) if verbatim == 0 && (text.contains("://") || text.contains("www.")) => {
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
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false);
    let ends_address = |c: char| c.is_whitespace() || c == cjk::MARK || !c.is_ascii() && cjk::is_punctuation(c);
    let (mut written, mut offset) = (0, 0);
    for stretch in text.split_inclusive(ends_address) {
        let word = stretch.trim_end_matches(ends_address);
        if let Some((start, scheme)) = address_start(word)
            && let Some(found) = finder.links(&word[start..]).next().filter(|found| found.start() == 0)
        {
            let (address, none) = (found.as_str().to_owned(), || "".into());
            let dest_url = format!("{scheme}{address}").into();
            events.extend([
                Event::Text(text[written..offset + start].to_owned().into()),
                Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, title: none(), id: none() }),
                Event::Text(address.into()),
                Event::End(TagEnd::Link),
            ]);
            written = offset + start + found.end();
        }
        offset += stretch.len();
    }
    events.push(Event::Text(text[written..].to_owned().into()));
}

/// Where the first address in `word` begins, and the scheme that it lacks.
fn address_start(word: &str) -> Option<(usize, &'static str)> {
    let starts = [("https://", ""), ("http://", ""), ("www.", "http://")].into_iter();
    let (start, scheme) = starts.filter_map(|(prefix, scheme)| Some((word.find(prefix)?, scheme))).min()?;
    let is_inside_another = word[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "@/.-".contains(c));
    (!is_inside_another).then_some((start, scheme))
}
