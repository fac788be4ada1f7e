//! Finds the stretches of a text that are words, with the markup inside them as codes. The rest is never touched.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::{MAX_DEPTH, OPTIONS, bare_links, cjk, headings, html_words};
use crate::domain::units::{Piece, Pieces, push_words, words_of};

pub struct Cut {
    pub(super) original: String,
    /// The original with the marks that let CJK emphasis parse. Ranges are of this.
    pub(super) source: String,
    /// In the order in which they end, so a picture's description comes before its paragraph.
    pub spans: Vec<Span>,
    /// The kinds of blocks in order, which is the same for a text and a faithful translation.
    pub structure: Vec<Option<TagEnd>>,
}

pub struct Span {
    pub(super) range: Range<usize>,
    pub pieces: Pieces,
    /// Code number 1 comes first.
    pub codes: Vec<Code>,
    pub context: Context,
    /// Where it is in the structure. Its translation has the same place.
    pub place: String,
    /// What it needs after it once it is changed, where its words are also a picture's reference or a link's anchor.
    pub(super) label: String,
    /// A heading's own `{#id}`.
    id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Context {
    /// No Markdown, and one line.
    Line,
    Plain,
    Paragraph,
    Heading,
    Cell,
    Description,
    Html,
}

pub struct Code {
    pub kind: &'static str,
    /// How a single code is written, or how a pair begins.
    pub(super) open: Range<usize>,
    pub(super) close: String,
    /// Its address, or else how it is written.
    identity: String,
}

impl Code {
    pub(super) fn single(kind: &'static str, range: Range<usize>, identity: &str) -> Self {
        Self { kind, open: range, close: String::new(), identity: identity.into() }
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }
}

impl Span {
    pub(super) fn new(range: Range<usize>, context: Context, place: String) -> Self {
        Self { range, pieces: Vec::new(), codes: Vec::new(), context, place, label: String::new(), id: None }
    }

    /// Whether it has anything to translate.
    pub fn is_unit(&self) -> bool {
        let words = words_of(&self.pieces);
        if self.context == Context::Line { !words.trim().is_empty() } else { words.contains(char::is_alphabetic) }
    }

    pub(super) fn push_single(&mut self, code: Code) {
        self.codes.push(code);
        self.pieces.push(Piece::Single(self.codes.len()));
    }
}

type Events<'a> = [(Event<'a>, Range<usize>)];

impl Cut {
    pub fn of_line(text: &str) -> Self {
        Self::whole(text, Context::Line)
    }

    pub fn of_plain(text: &str) -> Self {
        Self::whole(text, Context::Plain)
    }

    fn whole(text: &str, context: Context) -> Self {
        let span = Span { pieces: vec![Piece::Words(text.into())], ..Span::new(0..text.len(), context, String::new()) };
        Self { original: text.into(), source: text.into(), spans: vec![span], structure: Vec::new() }
    }

    pub fn of_markdown(text: &str) -> Self {
        let source = cjk::mark(text);
        let mut cut = Self { original: text.into(), source: source.clone(), spans: Vec::new(), structure: Vec::new() };
        let events = Vec::from_iter(Parser::new_ext(&source, OPTIONS).into_offset_iter());
        let (mut at, mut within) = (0, None);
        while let Some((event, range)) = events.get(at) {
            let length = events[at..].iter().take_while(|(own, _)| is_inline(own)).count();
            match (event, within) {
                (_, Some(TagEnd::CodeBlock)) if length > 0 => {}
                (_, Some(TagEnd::Heading(_))) if length > 0 => cut.add_run(&events[at..at + length], Context::Heading),
                (_, Some(TagEnd::TableCell)) if length > 0 => cut.add_run(&events[at..at + length], Context::Cell),
                _ if length > 0 => cut.add_run(&events[at..at + length], Context::Paragraph),
                (Event::Start(tag), _) => {
                    within = Some(tag.to_end());
                    // A list's items have paragraphs or not, by the empty lines between them.
                    cut.structure.extend((*tag != Tag::Paragraph).then_some(within));
                    if *tag == Tag::HtmlBlock {
                        cut.spans.extend(html_words::spans(&source, range.clone(), cut.structure.len()));
                    }
                }
                (Event::End(_), _) => within = None,
                _ => {}
            }
            at += length.max(1);
        }
        cut.keep_anchors(&events);
        cut
    }

    /// The spans that have anything to translate, each with its index.
    pub fn units(&self) -> impl Iterator<Item = (usize, &Span)> {
        self.spans.iter().enumerate().filter(|(_, span)| span.is_unit())
    }

    /// A span as it is written, to stand in the place of `source`. `None` where it leans on something outside it.
    pub fn wording(&self, span: &Span, source: &Span) -> Option<String> {
        let text = &self.source[span.range.clone()];
        let is_indented = text.lines().skip(1).any(|line| line.starts_with([' ', '\t', '>']));
        let leans = |code: &Code| match code.kind {
            "picture" => self.source[code.open.clone()].ends_with(']'),
            "note" => source.codes.iter().all(|own| own.identity != code.identity),
            "break" => is_indented,
            _ => code.close.ends_with(']'),
        };
        if span.context == Context::Description && !source.label.is_empty() || span.codes.iter().any(leans) {
            return None;
        }
        // Its lines were indented for another place, so they become one.
        let text = match is_indented && !matches!(span.context, Context::Html | Context::Plain) {
            true => Vec::from_iter(text.lines().map(|line| line.trim_start_matches([' ', '\t', '>']))).join(" "),
            false => text.into(),
        };
        Some(span.id.as_ref().filter(|_| source.id.is_none()).map_or(text.clone(), |id| format!("{text} {{#{id}}}")))
    }

    /// Lets a heading that the text links to keep its anchor in any language.
    fn keep_anchors(&mut self, events: &Events) {
        let anchors = events.iter().filter_map(|(event, _)| match event {
            Event::Start(Tag::Link { dest_url, .. }) => dest_url.strip_prefix('#'),
            _ => None,
        });
        let mut anchors: HashSet<_> =
            anchors.map(|own| percent_encoding::percent_decode_str(own).decode_utf8_lossy()).collect();
        for span in self.spans.iter_mut().filter(|span| span.context == Context::Heading && span.id.is_none()) {
            let words = span.pieces.iter().map(|piece| match piece {
                Piece::Words(words) => words,
                Piece::Single(number) if span.codes[number - 1].kind == "code" => &span.codes[number - 1].identity,
                _ => "",
            });
            let id = headings::derive(&words.collect::<String>());
            if anchors.remove(id.as_str()) {
                span.label = format!(" {{#{id}}}");
            }
        }
    }

    fn add_run(&mut self, events: &Events, context: Context) {
        self.structure.push(None);
        let (start, end) = (self.with_backslash(events[0].1.start), events[events.len() - 1].1.end);
        let mut span = Span::new(start..end, context, self.structure.len().to_string());
        let (mut at, mut open, mut pictures) = (0, Vec::new(), HashMap::new());
        while let Some((event, range)) = events.get(at) {
            let (range, mut next) = (range.clone(), at + 1);
            match event {
                Event::Text(_) => {
                    next = at + events[at..].iter().take_while(|(own, _)| matches!(own, Event::Text(_))).count();
                    self.add_words(&mut span, &events[at..next], context == Context::Heading && next == events.len());
                }
                Event::SoftBreak => push_words(&mut span.pieces, " "),
                Event::Start(Tag::Image { dest_url, link_type, id, .. }) => {
                    next = at + length_of_element(&events[at..]);
                    let count = pictures.entry(dest_url).and_modify(|count| *count += 1).or_insert(0);
                    self.add_description(
                        &events[at + 1..next - 1],
                        format!("{} {count} {dest_url}", span.place),
                        label(*link_type, id),
                    );
                    span.push_single(Code::single("picture", range, dest_url));
                }
                Event::Start(tag) => {
                    let is_address = matches!(tag, Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. });
                    if is_address || open.len() >= MAX_DEPTH || matches!(events[next].0, Event::End(_)) {
                        next = at + length_of_element(&events[at..]);
                        span.push_single(Code::single("address", range.clone(), &self.source[range]));
                    } else {
                        span.codes.push(self.pair(tag, range));
                        open.push((span.codes.len(), tag));
                        span.pieces.push(Piece::Open(span.codes.len()));
                    }
                }
                Event::End(_) => {
                    let Some((number, tag)) = open.pop() else { break };
                    if let Tag::Link { link_type, id, .. } = tag {
                        let (last, label) = (events[at - 1].1.end, label(*link_type, id));
                        let rest = self.source[last..range.end].trim_start_matches(|c| c != ']');
                        span.codes[number - 1].close = if label.is_empty() { rest.into() } else { label + "]" };
                    }
                    span.pieces.push(Piece::Close(number));
                }
                Event::HardBreak => {
                    let indent = self.source[range.end..].find(|c| !" \t>".contains(c)).unwrap_or(0);
                    span.push_single(Code::single("break", range.start..range.end + indent, ""));
                }
                Event::Code(code) => span.push_single(Code::single("code", range, code)),
                Event::FootnoteReference(name) => span.push_single(Code::single("note", range, name)),
                _ => {
                    next = at + length_of_verbatim(&events[at..]);
                    let range = range.start..events[next - 1].1.end;
                    span.push_single(Code::single(
                        if next > at + 1 { "code" } else { "tag" },
                        range.clone(),
                        &self.source[range],
                    ));
                }
            }
            at = next;
        }
        if self.source[span.range.end..].starts_with("[]") && span.codes.iter().any(|code| code.close.ends_with(']')) {
            span.range.end += 2;
        }
        self.spans.push(span);
    }

    /// The parser leaves the backslash of an escaped character out of that character's range.
    fn with_backslash(&self, start: usize) -> usize {
        start - usize::from(self.source[..start].ends_with('\\'))
    }

    fn pair(&self, tag: &Tag, range: Range<usize>) -> Code {
        let (kind, length, identity) = match tag {
            Tag::Link { dest_url, .. } => ("link", 1, dest_url.to_string()),
            Tag::Strong => ("strong", 2, String::new()),
            Tag::Strikethrough => ("del", 1 + usize::from(self.source[range.start..].starts_with("~~")), String::new()),
            _ => ("em", 1, String::new()),
        };
        let open = range.start..range.start + length;
        Code { kind, close: self.source[open.clone()].into(), open, identity }
    }

    /// Adds a run of text. A bare address in it is a code, and a heading's `{#id}` stays outside the span.
    fn add_words(&self, span: &mut Span, events: &Events, may_have_id: bool) {
        let text = |(event, _): &(Event, _)| if let Event::Text(own) = event { own.to_string() } else { String::new() };
        let (mut words, mut from) = (events.iter().map(text).collect::<String>(), events[0].1.start);
        if let Some((before, id)) = headings::split_id(&words).filter(|_| may_have_id)
            && let Some(at) = self.source[from..span.range.end].rfind("{#")
        {
            span.range.end = span.range.start + self.source[span.range.start..from + at].trim_end().len();
            (span.id, words) = (Some(id.trim().into()), before.trim_end().into());
        }
        let (until, mut is_address) = (events[events.len() - 1].1.end, false);
        for event in bare_links::link(vec![Event::Text(words.into())]) {
            match event {
                Event::Text(own) => match self.source[from..until].find(&*own).filter(|_| is_address) {
                    Some(at) => {
                        span.push_single(Code::single("bare", from + at..from + at + own.len(), &own));
                        from += at + own.len();
                    }
                    None => push_words(&mut span.pieces, &own.replace(cjk::MARK, "")),
                },
                other => is_address = matches!(other, Event::Start(_)),
            }
        }
    }

    fn add_description(&mut self, events: &Events, place: String, label: String) {
        let (Some((_, first)), Some((_, last))) = (events.first(), events.last()) else { return };
        let mut span =
            Span { label, ..Span::new(self.with_backslash(first.start)..last.end, Context::Description, place) };
        for (event, _) in events {
            match event {
                Event::Text(words) | Event::Code(words) => push_words(&mut span.pieces, &words.replace(cjk::MARK, "")),
                Event::SoftBreak | Event::HardBreak => push_words(&mut span.pieces, " "),
                _ => {}
            }
        }
        self.spans.push(span);
    }
}

/// `][label`, for a link whose words are also the name of its address.
fn label(link_type: LinkType, id: &str) -> String {
    if matches!(link_type, LinkType::Shortcut | LinkType::Collapsed) { format!("][{id}") } else { String::new() }
}

/// How many events the element has that `events` begin with.
fn length_of_element(events: &Events) -> usize {
    let mut depth = 0;
    let ends = |(event, _): &(Event, _)| {
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        depth == 0
    };
    events.iter().position(ends).map_or(events.len(), |at| at + 1)
}

/// How many events an element such as `<code>` has, whose text is not to be translated. It is 1 for any other tag.
fn length_of_verbatim(events: &Events) -> usize {
    const MAX_EVENTS: usize = 100;
    let name = |(event, _): &(Event, _)| match event {
        Event::InlineHtml(tag) => tag[1..].split([' ', '>']).next().map(str::to_lowercase),
        _ => None,
    };
    let own = name(&events[0]).filter(|own| ["code", "samp", "script", "style"].contains(&own.as_str()));
    let mut flat =
        events.iter().take(MAX_EVENTS).take_while(|(event, _)| !matches!(event, Event::Start(_) | Event::End(_)));
    own.and_then(|own| flat.position(|event| name(event) == Some(format!("/{own}")))).map_or(1, |at| at + 1)
}

fn is_inline(event: &Event) -> bool {
    let is_span =
        |tag| matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image);
    match event {
        Event::Start(tag) => is_span(tag.to_end()),
        Event::End(tag) => is_span(*tag),
        Event::Html(_) | Event::Rule | Event::TaskListMarker(_) => false,
        _ => true,
    }
}
