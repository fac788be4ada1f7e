//! The chunks of a WebP. They are read in place, since a list of them can be many times as large as the file.

use image::metadata::Orientation;

use super::{exif_of, orientation};

const KEPT: &[&[u8; 4]] = &[b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
const HAS_EXIF: u8 = 0x08;
const HAS_XMP: u8 = 0x04;

/// Each with its name, up to the first that is cut short.
pub fn chunks(bytes: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = body(bytes).unwrap_or_default();
    std::iter::from_fn(move || next_chunk(&mut rest))
}

pub fn chunk<'a>(bytes: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    chunks(bytes).find(|(name, _)| *name == wanted).map(|(_, content)| content)
}

pub fn strip(bytes: &[u8]) -> Option<(Vec<u8>, Orientation)> {
    let found = orientation(chunk(bytes, b"VP8X").and(chunk(bytes, b"EXIF")));
    let (mut kept, mut rest, exif) = (Vec::with_capacity(bytes.len()), body(bytes)?, exif_of(found));
    kept.extend(b"RIFF\0\0\0\0WEBP");
    while !rest.is_empty() {
        let ((name, content), start) = (next_chunk(&mut rest)?, kept.len());
        if KEPT.contains(&name) {
            append(&mut kept, name, content);
        }
        if name == b"VP8X" {
            let flags = kept.get_mut(start + 8)?;
            *flags = *flags & !(HAS_EXIF | HAS_XMP) | if exif.is_some() { HAS_EXIF } else { 0 };
        }
    }
    if let Some(exif) = exif {
        append(&mut kept, b"EXIF", &exif);
    }
    let length = kept.len() as u32 - 8;
    kept[4..8].copy_from_slice(&length.to_le_bytes());
    Some((kept, found))
}

fn body(mut bytes: &[u8]) -> Option<&[u8]> {
    next_chunk(&mut bytes).filter(|(name, _)| *name == b"RIFF")?.1.strip_prefix(b"WEBP")
}

fn next_chunk<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let (name, after) = rest.split_first_chunk()?;
    let (length, after) = after.split_first_chunk()?;
    let (content, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *rest = after.get(content.len() % 2..).unwrap_or_default();
    Some((name, content))
}

fn append(file: &mut Vec<u8>, name: &[u8; 4], content: &[u8]) {
    file.extend(name);
    file.extend((content.len() as u32).to_le_bytes());
    file.extend(content);
    file.resize(file.len().next_multiple_of(2), 0);
}
