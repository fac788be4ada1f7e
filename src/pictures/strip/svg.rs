//! An SVG loses its metadata elements, and the photos within it lose their camera data.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD},
};
use quick_xml::{Reader, events::Event};

use crate::Kind;

const DROPPED: [&str; 3] = ["metadata", "xmpmeta", "RDF"];
const BEFORE_DATA: &[u8] = b";base64,";
/// Editors wrap long data with these.
const LINE_BREAKS: [&[u8]; 10] =
    [b" ", b"\t", b"\n", b"\r", b"&#10;", b"&#13;", b"&#xA;", b"&#xD;", b"&#xa;", b"&#xd;"];

pub fn strip(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(with_clean_photos(&without_metadata(bytes)?))
}

fn without_metadata(bytes: &[u8]) -> Option<Vec<u8>> {
    // Only the markup is read, so an ASCII copy gives the right offsets in any encoding of the text.
    let ascii: String = bytes.iter().map(|&byte| if byte.is_ascii() { char::from(byte) } else { '_' }).collect();
    let (mut reader, mut kept, mut from, mut depth) = (Reader::from_str(&ascii), Vec::new(), 0, 0_usize);
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(element) if DROPPED.contains(&element.local_name().as_ref()) => {
                reader.read_to_end(element.name()).ok()?;
                kept.extend(bytes.get(from..start)?);
                from = reader.buffer_position() as usize;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) if depth > 1 => depth -= 1,
            Event::Empty(_) if depth > 0 => {}
            Event::End(_) | Event::Empty(_) | Event::Eof => break,
            _ => {}
        }
    }
    kept.extend(bytes.get(from..)?);
    Some(kept)
}

fn with_clean_photos(mut rest: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(rest.len());
    while let Some(at) = rest.windows(BEFORE_DATA.len()).position(|window| window == BEFORE_DATA) {
        let (before, data) = rest.split_at(at + BEFORE_DATA.len());
        let (digits, length) = leading_base64(data);
        kept.extend(before);
        kept.extend(clean_photo(digits).as_ref().map_or(&data[..length], String::as_bytes));
        rest = &data[length..];
    }
    kept.extend(rest);
    kept
}

/// The digits without padding, and how many bytes they take in the text.
fn leading_base64(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut digits, mut at) = (Vec::new(), 0);
    while let Some(&byte) = text.get(at) {
        if byte.is_ascii_alphanumeric() || b"+/=".contains(&byte) {
            digits.extend((byte != b'=').then_some(byte));
            at += 1;
        } else if let Some(gap) = LINE_BREAKS.iter().find(|gap| text[at..].starts_with(gap)) {
            at += gap.len();
        } else {
            break;
        }
    }
    (digits, at)
}

/// `None` where there is nothing to take out. A drawing within a drawing is not opened, which bounds the depth.
fn clean_photo(digits: Vec<u8>) -> Option<String> {
    let photo = STANDARD_NO_PAD.decode(digits).ok()?;
    let kind = Kind::of("", &photo).ok().filter(|kind| kind.is_image() && *kind != Kind::Svg)?;
    let (cleaned, _) = super::strip(kind, &photo).ok()?;
    (cleaned != photo).then(|| STANDARD.encode(cleaned))
}
