//! Keeps the parts of a file that showing it needs, and drops all others, since camera data has many homes.

use image::metadata::Orientation;
use img_parts::{
    Bytes,
    png::{Png, PngChunk},
    riff::{RiffChunk, RiffContent},
    webp::WebP,
};

use crate::{Fault, Kind, damaged};

const PNG_CHUNKS: &[&[u8; 4]] = &[
    b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"mDCV", b"cLLI",
    b"sBIT", b"bKGD", b"pHYs", b"acTL", b"fcTL", b"fdAT",
];
const WEBP_CHUNKS: &[&[u8; 4]] = &[b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
const WEBP_HAS_EXIF: u8 = 0x08;
const WEBP_HAS_XMP: u8 = 0x04;
const EXIF_PREFIX: &[u8] = b"Exif\0\0";

/// Of Exif, only the orientation stays.
pub fn strip(kind: Kind, bytes: Bytes) -> Result<(Bytes, Orientation), Fault> {
    match kind {
        Kind::Jpeg => jpeg(&bytes).ok_or(Fault::Damaged),
        Kind::Png => png(bytes),
        _ => webp(bytes),
    }
}

/// By hand, because crates keep all that follows the first scan, and phones put further pictures and video there.
fn jpeg(bytes: &[u8]) -> Option<(Bytes, Orientation)> {
    let (mut kept, mut rest, mut found) = (Vec::with_capacity(bytes.len()), bytes.strip_prefix(b"\xff\xd8")?, None);
    kept.extend(b"\xff\xd8");
    loop {
        let marker = match *rest.get(..2)? {
            [0xff, 0xd9] => break,
            [0xff, marker @ (0xc0..=0xcf | 0xda..=0xfe)] => marker,
            _ => {
                rest = &rest[1..];
                continue;
            }
        };
        let length = usize::from(u16::from_be_bytes([*rest.get(2)?, *rest.get(3)?]));
        let (content, mut end) = (rest.get(4..2 + length)?, 2 + length);
        if marker == 0xda {
            end += rest[end..].windows(2).position(|pair| matches!(pair, [0xff, 0x01..=0xcf | 0xd8..=0xfe]))?;
        }
        let is_needed = match marker {
            0xe0 => content.starts_with(b"JFIF\0"),
            0xe2 => content.starts_with(b"ICC_PROFILE\0"),
            0xee => content.starts_with(b"Adobe"),
            other => other < 0xe0,
        };
        if is_needed {
            kept.extend(&rest[..end]);
        } else if marker == 0xe1
            && content.starts_with(EXIF_PREFIX)
            && found.is_none()
            && let Some(exif) = exif_of(*found.insert(orientation(content)))
        {
            kept.extend([&[0xff, 0xe1, 0, (2 + EXIF_PREFIX.len() + exif.len()) as u8], EXIF_PREFIX, &exif].concat());
        }
        rest = &rest[end..];
    }
    kept.extend(b"\xff\xd9");
    Some((kept.into(), found.unwrap_or(Orientation::NoTransforms)))
}

fn png(bytes: Bytes) -> Result<(Bytes, Orientation), Fault> {
    let mut file = Png::from_bytes(bytes).map_err(damaged)?;
    let found = file.chunk_by_type(*b"eXIf").map_or(Orientation::NoTransforms, |chunk| orientation(chunk.contents()));
    let chunks = file.chunks_mut();
    chunks.retain(|chunk| PNG_CHUNKS.contains(&&chunk.kind()));
    chunks.truncate(chunks.iter().position(|chunk| chunk.kind() == *b"IEND").ok_or(Fault::Damaged)? + 1);
    if let Some(exif) = exif_of(found) {
        chunks.insert(1, PngChunk::new(*b"eXIf", exif.into()));
    }
    Ok((file.encoder().bytes(), found))
}

fn webp(bytes: Bytes) -> Result<(Bytes, Orientation), Fault> {
    let mut file = WebP::from_bytes(bytes).map_err(damaged)?;
    let exif = file.chunk_by_id(*b"EXIF").and_then(|chunk| chunk.content().data());
    let found = exif.filter(|_| file.has_chunk(*b"VP8X")).map_or(Orientation::NoTransforms, |exif| orientation(exif));
    let (chunks, exif) = (file.chunks_mut(), exif_of(found));
    chunks.retain(|chunk| WEBP_CHUNKS.contains(&&chunk.id()));
    for chunk in chunks.iter_mut().filter(|chunk| chunk.id() == *b"VP8X") {
        let mut header = chunk.content().data().ok_or(Fault::Damaged)?.to_vec();
        let flags = header.first_mut().ok_or(Fault::Damaged)?;
        *flags = *flags & !(WEBP_HAS_EXIF | WEBP_HAS_XMP) | if exif.is_some() { WEBP_HAS_EXIF } else { 0 };
        *chunk.content_mut() = RiffContent::Data(header.into());
    }
    chunks.extend(exif.map(|exif| RiffChunk::new(*b"EXIF", RiffContent::Data(exif.into()))));
    Ok((file.encoder().bytes(), found))
}

pub fn orientation(exif: &[u8]) -> Orientation {
    Orientation::from_exif_chunk(exif.strip_prefix(EXIF_PREFIX).unwrap_or(exif)).unwrap_or(Orientation::NoTransforms)
}

/// A TIFF header and a directory with this one entry.
fn exif_of(orientation: Orientation) -> Option<Vec<u8>> {
    let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation.to_exif()][..], &[0; 6]].concat();
    (orientation != Orientation::NoTransforms).then_some(exif)
}
