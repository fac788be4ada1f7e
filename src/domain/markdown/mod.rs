//! Markdown, as sanitised HTML and as plain text.
//!
//! The sanitiser runs last, and it alone makes HTML safe. The steps before it keep it from losing words, and from
//! work that is out of proportion to the text.

mod bare_links;
mod cjk;
mod cut;
mod effort;
mod headings;
mod html_words;
mod markup;
mod outline;
mod pieces;
mod sanitiser;
mod splice;

use std::collections::HashSet;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html::push_html};

pub use cjk::is_wide;
pub use cut::{Code, Context, Cut, Span};
pub use effort::is_within as parses_within;
pub use headings::derive as heading_id;
pub use outline::headings;
pub use pieces::{Tag as HtmlTag, change_tags};

use super::{Host, media};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_DEFINITION_LIST);

/// Deeper Markdown is flattened, because an HTML parser takes quadratic time on it.
const MAX_DEPTH: usize = 100;
/// How many times its own bytes a body's HTML may have.
pub const MAX_SWELLING: usize = 30;
/// Ends each block of raw HTML, so that a tag that is left open cannot run on past it. No body holds U+0000.
const BLOCK_END: &str = "\0\n";

pub struct Renderer {
    embed_hosts: Vec<Host>,
    sanitiser: ammonia::Builder<'static>,
}

impl Renderer {
    pub fn new(embed_hosts: Vec<Host>) -> Self {
        Self { sanitiser: sanitiser::new(embed_hosts.clone()), embed_hosts }
    }

    /// CommonMark with definition lists, and GitHub's tables, task lists, strike-through, footnotes, alerts and bare links.
    pub fn html(&self, markdown: &str) -> String {
        let (draft, has_raw_html) = draft(markdown);
        let mut pieces = markup::mend(draft.split(BLOCK_END).flat_map(pieces::scan).collect(), &self.embed_hosts);
        headings::make_ids_unique(&mut pieces);

        let (mended, allowance) = (pieces::write(&pieces), markdown.len() * MAX_SWELLING);
        let is_affordable = !has_raw_html || effort::is_within(&mended, allowance);
        let html = is_affordable.then(|| self.sanitiser.clean(&mended).to_string());
        html.filter(|html| html.len() <= allowance)
            .unwrap_or_else(|| self.sanitiser.clean(&markup::flatten(&pieces)).to_string())
    }
}

/// HTML that is not safe yet, and whether any of it was written by hand.
fn draft(markdown: &str) -> (String, bool) {
    let marked = cjk::mark(&markdown.replace('\0', "\u{fffd}"));
    let mut events = bare_links::link(bounded_events(&marked));
    headings::give_ids(&mut events);

    let mut has_raw_html = false;
    for event in &mut events {
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) | Event::FootnoteReference(label) => {
                *label = format!("fn-{}", label.to_lowercase()).into();
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                let title = format!("{kind:?}");
                let class = title.to_lowercase();
                *event = Event::Html(format!("<blockquote class=\"markdown-alert markdown-alert-{class}\">\n<p class=\"markdown-alert-title\">{title}</p>\n").into());
            }
            Event::End(TagEnd::HtmlBlock) => *event = Event::Html(BLOCK_END.into()),
            Event::Html(_) | Event::InlineHtml(_) => has_raw_html = true,
            _ => {}
        }
    }
    let mut html = String::with_capacity(markdown.len() * 2);
    push_html(&mut html, events.into_iter());
    (cjk::unmark(html), has_raw_html)
}

fn bounded_events(markdown: &str) -> Vec<Event<'_>> {
    let (mut events, mut depth, mut cells) = (Vec::new(), 0, 0);
    for event in TextMergeStream::new(Parser::new_ext(markdown, OPTIONS)) {
        let is_kept = match event {
            Event::Start(_) => {
                depth += 1;
                depth <= MAX_DEPTH
            }
            Event::End(_) => {
                depth -= 1;
                depth < MAX_DEPTH
            }
            _ => true,
        };
        // Short rows are filled up, so a wide table can have far more cells than its text has bytes.
        cells += usize::from(event == Event::End(TagEnd::TableCell));
        if cells > markdown.len() * 2
            && event == Event::End(TagEnd::TableCell)
            && events.pop_if(|last| *last == Event::Start(Tag::TableCell)).is_some()
        {
            continue;
        }
        events.extend(is_kept.then_some(event));
    }
    events
}

/// The words that a reader sees, without markup or the addresses of links.
pub fn to_text(markdown: &str) -> String {
    let (mut text, mut in_tag) = (String::with_capacity(markdown.len()), false);
    let (mut heading_start, mut in_code) = (0, false);
    for event in Parser::new_ext(markdown, OPTIONS) {
        if let Event::Html(html) | Event::InlineHtml(html) = &event {
            let (lower, was_in_code) = (html.trim_start().to_ascii_lowercase(), in_code);
            let opens = lower.starts_with("<script") || lower.starts_with("<style");
            in_code = (in_code || opens) && !lower.contains("</script") && !lower.contains("</style");
            if was_in_code || opens {
                continue;
            }
        }
        match event {
            Event::Text(_) if in_code => {}
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Start(Tag::Heading { .. }) => {
                text.push(' ');
                heading_start = text.len();
            }
            Event::End(TagEnd::Heading(_)) => {
                if let Some((words, _)) = headings::split_id(&text[heading_start..]) {
                    let end = heading_start + words.len();
                    text.truncate(end);
                }
                text.push(' ');
            }
            Event::Html(html) => text.extend(html.replace("&shy;", "").chars().filter_map(|c| {
                let was_in_tag = in_tag;
                in_tag = if in_tag { c != '>' } else { c == '<' };
                (!was_in_tag).then_some(if in_tag { ' ' } else { c })
            })),
            Event::InlineHtml(tag) if !tag.starts_with("<br") => {}
            Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => text.push('\n'),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            _ => {
                (in_tag, in_code) = (false, false);
                text.push(' ');
            }
        }
    }
    text
}

/// The distinct addresses that a text links to, except links within the page, and those of the library's files that it shows.
pub fn links(markdown: &str) -> Vec<String> {
    let (mut found, is_file) = (Vec::new(), |address: &str| media::mentions(address).next().is_some());
    for event in bare_links::link(bounded_events(markdown)) {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) if link_type != LinkType::Email => {
                found.push(dest_url.to_string())
            }
            Event::Start(Tag::Image { dest_url, .. }) if is_file(&dest_url) => found.push(dest_url.to_string()),
            Event::Html(html) | Event::InlineHtml(html) => {
                found.extend(pieces::scan(&html).iter().filter_map(|piece| match piece {
                    pieces::Piece::Tag(tag) if tag.name == "a" => {
                        tag.get("href").map(|href| href.replace("&amp;", "&"))
                    }
                    pieces::Piece::Tag(tag) => tag.get("src").filter(|src| is_file(src)).map(String::from),
                    _ => None,
                }))
            }
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    found.retain(|href| {
        !href.trim().is_empty() && !href.starts_with('#') && !href.contains('\0') && seen.insert(href.clone())
    });
    found
}

pub fn first_heading(markdown: &str) -> Option<String> {
    let mut events: Vec<_> = TextMergeStream::new(Parser::new_ext(markdown, OPTIONS)).collect();
    headings::give_ids(&mut events);
    let start = events.iter().position(|event| matches!(event, Event::Start(Tag::Heading { .. })))?;
    Some(headings::text(&events[start + 1..]))
}
