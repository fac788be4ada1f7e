//! The headings of finished HTML, for a table of contents.

use super::pieces::{self, Piece};

#[derive(Clone, Debug)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    pub text: String,
}

/// `html` is sanitised. A heading that was written as HTML without an id cannot be linked to, and is left out.
pub fn headings(html: &str) -> Vec<Heading> {
    let (mut all, mut open) = (Vec::new(), None::<Heading>);
    for piece in pieces::scan(html) {
        match (piece, &mut open) {
            (Piece::Tag(tag), _) if tag.is_heading() => {
                let next = tag.get("id").map(|id| Heading {
                    level: tag.name.as_bytes()[1] - b'0',
                    id: unescape(id),
                    text: String::new(),
                });
                let done = std::mem::replace(&mut open, next);
                all.extend(done.map(|done| Heading {
                    text: unescape(&done.text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")),
                    ..done
                }));
            }
            (Piece::Text(text), Some(heading)) => heading.text += &text,
            (Piece::Tag(tag), Some(heading)) if tag.name == "br" => heading.text += " ",
            _ => {}
        }
    }
    all
}

/// Decodes these five entities, which are the only ones that the sanitiser writes.
fn unescape(html: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&nbsp;", "\u{a0}"), ("&amp;", "&")];
    entities.iter().fold(html.into(), |text: String, (entity, own)| text.replace(entity, own))
}
