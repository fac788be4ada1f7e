//! Takes out the tags that the sanitiser does not keep, since it would drop the words in some of them too.

use std::collections::HashMap;

use super::{
    pieces::{Piece, Tag},
    sanitiser,
};
use crate::domain::{Host, text::Escaped};

/// HTML's elements, present and past, that the sanitiser does not keep.
const OTHER_ELEMENTS: &str = "address applet base basefont bgsound big blink body button canvas datalist dialog dir \
    embed fieldset font form frame frameset head html isindex keygen label legend link listing main marquee math menu \
    menuitem meta meter multicol nextid nobr noembed noframes noscript object optgroup option output param plaintext \
    progress rb script search section select slot spacer style svg template textarea tfoot title xmp";

pub fn mend<'a>(pieces: Vec<Piece<'a>>, embed_hosts: &[Host]) -> Vec<Piece<'a>> {
    let (ends, mut mended, mut code_end) = (ends(&pieces), Vec::with_capacity(pieces.len()), None);
    for (at, piece) in pieces.into_iter().enumerate() {
        match piece {
            _ if code_end.is_some_and(|end| at <= end) => {}
            Piece::Tag(tag) if tag.opens_code() => code_end = ends.get(&at).copied(),
            Piece::Tag(tag) if ["iframe", "embed", "object"].contains(&tag.name.as_str()) => {
                mended.extend(frame(tag, embed_hosts));
            }
            Piece::Tag(tag) if !sanitiser::keeps(&tag.name) => {
                let is_word =
                    !tag.closes && tag.attributes.is_empty() && !tag.typed.ends_with("/>") && !ends.contains_key(&at);
                if is_word && !OTHER_ELEMENTS.split(' ').any(|name| name == tag.name) {
                    mended.push(Piece::Text(Escaped(tag.typed).to_string().into()));
                }
            }
            piece => mended.push(piece),
        }
    }
    mended
}

/// Reduces HTML to its words, in one paragraph.
pub fn flatten(pieces: &[Piece]) -> String {
    const WITHIN_WORDS: [&str; 8] = ["a", "b", "code", "del", "em", "i", "span", "strong"];
    let mut html = String::from("<p>");
    for piece in pieces {
        match piece {
            Piece::Text(text) => html += &text.replace('<', "&lt;"),
            Piece::Tag(tag) if WITHIN_WORDS.contains(&tag.name.as_str()) || html.ends_with('\n') => {}
            Piece::Tag(_) => html += "\n",
        }
    }
    html + "</p>"
}

/// Maps the index of each opening tag to that of its closing tag, for the tags that the sanitiser does not keep.
fn ends(pieces: &[Piece]) -> HashMap<usize, usize> {
    let (mut ends, mut open) = (HashMap::new(), HashMap::<&str, Vec<usize>>::new());
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Tag(tag) if sanitiser::keeps(&tag.name) => {}
            Piece::Tag(tag) if tag.closes => {
                ends.extend(open.get_mut(tag.name.as_str()).and_then(Vec::pop).map(|start| (start, at)));
            }
            Piece::Tag(tag) => open.entry(&tag.name).or_default().push(at),
            Piece::Text(_) => {}
        }
    }
    ends
}

/// Turns an embed into an empty frame if its host is allowed, and otherwise a link. What it held follows as text.
fn frame<'a>(tag: Tag<'a>, embed_hosts: &[Host]) -> Vec<Piece<'a>> {
    let address = tag.get("src").or(tag.get("data")).unwrap_or_default().trim().to_owned();
    let end = |name: &str| Piece::Tag(Tag { name: name.into(), closes: true, ..Tag::default() });
    if tag.closes || address.is_empty() || !sanitiser::is_web_address(&address) {
        return Vec::new();
    }
    if tag.name == "iframe" && sanitiser::may_embed(&address, embed_hosts) {
        return vec![Piece::Tag(tag), end("iframe")];
    }
    let link = Tag { name: "a".into(), attributes: vec![("href", address.clone().into())], ..Tag::default() };
    vec![Piece::Tag(link), Piece::Text(address.into()), end("a")]
}
