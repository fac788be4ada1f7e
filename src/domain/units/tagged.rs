//! A unit as words with XML tags for its codes, as XLIFF holds it and as a machine gets it.

use quick_xml::escape::{partial_escape, unescape};

use super::{Piece, Pieces, push_words};

/// The names of the paired and the single tag.
pub type Tags = [&'static str; 2];

pub const SHORT: Tags = ["g", "x"];

pub fn write(pieces: &[Piece], [pair, single]: Tags) -> String {
    let is_illegal = |c| matches!(c, ..'\t' | '\u{b}'..' ' | '\u{fffe}' | '\u{ffff}');
    let tagged = pieces.iter().map(|piece| match piece {
        Piece::Words(words) => partial_escape(words.replace(is_illegal, "")).into_owned(),
        Piece::Open(code) => format!(r#"<{pair} id="{code}">"#),
        Piece::Close(_) => format!("</{pair}>"),
        Piece::Single(code) => format!(r#"<{single} id="{code}"/>"#),
    });
    tagged.collect()
}

/// Reads a machine's reply. A language model does not always write XML, so whatever is no [`SHORT`] tag is words.
pub fn read(reply: &str) -> Pieces {
    let (mut pieces, mut open) = (Vec::new(), Vec::new());
    for (index, stretch) in reply.split('<').enumerate() {
        let (tag, rest) = stretch.split_once('>').filter(|_| index > 0).unwrap_or_default();
        let id = |name| tag.strip_prefix(name)?.trim_matches([' ', '"', '\'', '/']).parse().ok();
        let words = if let Some(code) = id("g id=") {
            open.push(code);
            pieces.push(Piece::Open(code));
            pieces.extend(open.pop_if(|_| tag.ends_with('/')).map(Piece::Close));
            rest
        } else if let Some(code) = id("x id=").or((tag.trim_end_matches([' ', '/']) == "x").then_some(0)) {
            pieces.push(Piece::Single(code));
            rest
        } else if tag == "/g" {
            pieces.push(Piece::Close(open.pop().unwrap_or(0)));
            rest
        } else if tag == "/x" {
            rest
        } else {
            push_words(&mut pieces, if index > 0 { "<" } else { "" });
            stretch
        };
        for (index, own) in words.split('&').enumerate() {
            let own = format!("{}{own}", if index > 0 { "&" } else { "" });
            push_words(&mut pieces, &unescape(&own).unwrap_or(own.as_str().into()));
        }
    }
    pieces
}
