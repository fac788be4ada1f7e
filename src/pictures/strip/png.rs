//! The chunks of a PNG. They are read in place, since a list of them can be many times as large as the file.

use image::metadata::Orientation;

use super::{exif_of, orientation};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const KEPT: &[&[u8; 4]] = &[
    b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"mDCV", b"cLLI",
    b"sBIT", b"bKGD", b"pHYs", b"acTL", b"fcTL", b"fdAT",
];

pub struct Chunk<'a> {
    pub name: &'a [u8; 4],
    content: &'a [u8],
    checksum: &'a [u8; 4],
}

/// Up to the first that is cut short.
pub fn chunks(bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = bytes.strip_prefix(SIGNATURE).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (name, after) = after.split_first_chunk()?;
        let (content, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        let (checksum, after) = after.split_first_chunk()?;
        rest = after;
        Some(Chunk { name, content, checksum })
    })
}

pub fn strip(bytes: &[u8]) -> Option<(Vec<u8>, Orientation)> {
    let found = orientation(chunks(bytes).find(|chunk| chunk.name == b"eXIf").map(|chunk| chunk.content));
    let (mut kept, mut exif) = (Vec::with_capacity(bytes.len()), exif_of(found));
    kept.extend(SIGNATURE);
    for Chunk { name, content, checksum } in chunks(bytes).filter(|chunk| KEPT.contains(&chunk.name)) {
        append(&mut kept, name, content);
        if !kept.ends_with(checksum) {
            return None;
        }
        if name == b"IEND" {
            return Some((kept, found));
        }
        if let Some(exif) = exif.take() {
            append(&mut kept, b"eXIf", &exif);
        }
    }
    None
}

fn append(file: &mut Vec<u8>, name: &[u8; 4], content: &[u8]) {
    file.extend((content.len() as u32).to_be_bytes());
    let start = file.len();
    file.extend(name);
    file.extend(content);
    file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
}
