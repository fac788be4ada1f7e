//! HTML as a flat list of text and tags, each as it was typed. A tag or comment that never ends is kept as text,
//! whereas a parser would drop all that follows it.

use std::borrow::Cow;

/// A tag's attributes are limited, because a parser compares each with all before it.
const MAX_ATTRIBUTES: usize = 32;
/// Each search for an end that is not there reads all the rest, so only a few are made.
const MAX_FAILED_SEARCHES: usize = 8;

pub enum Piece<'a> {
    /// Text whose entities are not decoded.
    Text(Cow<'a, str>),
    Tag(Tag<'a>),
}

#[derive(Default)]
pub struct Tag<'a> {
    pub typed: &'a str,
    /// The tag's name in lower case.
    pub name: String,
    pub closes: bool,
    /// Names and values. Entities in the values are not decoded.
    pub attributes: Vec<(&'a str, Cow<'a, str>)>,
}

/// Splits HTML into pieces. Comments are left out, and so are scripts and styles that have a closing tag.
pub fn scan(html: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut text_start, mut at, mut failures) = (Vec::new(), 0, 0, 0);
    while let Some(offset) = html[at..].find('<').filter(|_| failures < MAX_FAILED_SEARCHES) {
        let (start, rest) = (at + offset, &html[at + offset..]);
        at = start + 1;
        let found = match rest.as_bytes() {
            [_, b'!', b'-', b'-', ..] => rest[2..].find("-->").map(|end| (None, end + 5)),
            [_, b'!' | b'?', ..] => rest.find('>').map(|end| (None, end + 1)),
            [_, b'/', first, ..] | [_, first, ..] if first.is_ascii_alphabetic() => read_tag(rest).map(|tag| {
                let length = tag.typed.len();
                match tag.opens_code().then(|| code_length(&rest[length..], &tag.name)) {
                    Some(Some(code)) => (None, length + code),
                    unended => {
                        failures += usize::from(unended.is_some());
                        (Some(tag), length)
                    }
                }
            }),
            _ => continue,
        };
        let Some((tag, length)) = found else {
            failures += 1;
            continue;
        };
        pieces.extend((text_start < start).then(|| Piece::Text(html[text_start..start].into())));
        pieces.extend(tag.map(Piece::Tag));
        (text_start, at) = (start + length, start + length);
    }
    pieces.push(Piece::Text(html[text_start..].into()));
    pieces
}

/// Applies `change` to each tag of HTML that is already sanitised.
pub fn change_tags(html: &str, mut change: impl FnMut(&mut Tag)) -> String {
    let mut pieces = scan(html);
    for piece in &mut pieces {
        if let Piece::Tag(tag) = piece {
            change(tag);
        }
    }
    write(&pieces)
}

/// Writes pieces as HTML, spelled so that a parser finds the same pieces.
pub fn write(pieces: &[Piece]) -> String {
    let mut html = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => html += &text.replace('<', "&lt;"),
            Piece::Tag(tag) if tag.closes => html.extend(["</", &tag.name, ">"]),
            Piece::Tag(tag) => {
                html.extend(["<", &tag.name]);
                let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
                for (name, value) in tag.attributes.iter().filter(|(name, _)| is_plain(name)) {
                    html.extend([" ", name, "=\"", &value.replace('"', "&quot;"), "\""]);
                }
                html += ">";
            }
        }
    }
    html
}

impl<'a> Tag<'a> {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute)).map(|(_, value)| &**value)
    }

    pub fn set(&mut self, attribute: &'a str, value: String) {
        match self.attributes.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(attribute)) {
            Some((_, own)) => *own = value.into(),
            None => self.attributes.push((attribute, value.into())),
        }
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.name.as_bytes(), [b'h', b'1'..=b'6'])
    }

    pub fn opens_code(&self) -> bool {
        !self.closes && matches!(self.name.as_str(), "script" | "style")
    }
}

/// Reads one tag by the rules of HTML's tokeniser. `None` if the tag does not end.
fn read_tag(html: &str) -> Option<Tag<'_>> {
    let is_space = |c: char| c.is_ascii_whitespace();
    let ends_name = |c: char| is_space(c) || c == '/' || c == '>';
    let closes = html.starts_with("</");
    let rest = &html[1 + usize::from(closes)..];
    let (name, mut rest) = rest.split_at(rest.find(ends_name)?);
    let mut attributes = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c| is_space(c) || c == '/');
        if rest.starts_with('>') {
            let typed = &html[..=html.len() - rest.len()];
            return Some(Tag { typed, name: name.to_ascii_lowercase(), closes, attributes });
        }
        let (length, _) = rest.char_indices().skip(1).find(|&(_, c)| ends_name(c) || c == '=')?;
        let (attribute, mut value) = (&rest[..length], "");
        rest = rest[length..].trim_start_matches(is_space);
        if let Some(given) = rest.strip_prefix('=').map(|given| given.trim_start_matches(is_space)) {
            (value, rest) = match given.chars().next()? {
                quote @ ('"' | '\'') => given[1..].split_once(quote)?,
                _ => given.split_at(given.find(|c| is_space(c) || c == '>')?),
            };
        }
        if attributes.len() < MAX_ATTRIBUTES {
            attributes.push((attribute, value.into()));
        }
    }
}

/// The length of a script or style, through its closing tag. A `<` in such code begins no tag.
fn code_length(html: &str, name: &str) -> Option<usize> {
    let is_end = |&at: &usize| html.get(at + 2..at + 2 + name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name));
    let start = html.match_indices("</").map(|(at, _)| at).find(is_end)?;
    Some(start + html[start..].find('>')? + 1)
}
