//! Keeps the parts of a file that showing it needs, and drops all others, since camera data has many homes.

mod gif;
mod jpeg;
mod jpeg_end;
pub mod png;
mod svg;
pub mod webp;

use std::io::Cursor;

use image::metadata::Orientation;

use crate::{Fault, Kind, Soundness, clean_film};

const EXIF_PREFIX: &[u8] = b"Exif\0\0";

/// Of Exif, only the orientation stays.
pub fn strip(kind: Kind, bytes: &[u8]) -> Result<(Vec<u8>, Orientation), Fault> {
    let unturned = |kept| (kept, Orientation::NoTransforms);
    match kind {
        Kind::Jpeg => jpeg::strip(bytes),
        Kind::Png => png::strip(bytes),
        Kind::Webp => webp::strip(bytes),
        Kind::Gif => gif::strip(bytes).map(unturned),
        Kind::Avif => avif(bytes).map(unturned),
        Kind::Svg => svg::strip(bytes).map(unturned),
        _ => Some(unturned(bytes.to_vec())),
    }
    .ok_or(Fault::Damaged)
}

/// AVIF has the container of MP4.
fn avif(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = Cursor::new(bytes.to_vec());
    (clean_film(Kind::Avif, &mut file).ok()? == Soundness::Whole).then(|| file.into_inner())
}

pub fn orientation(exif: Option<&[u8]>) -> Orientation {
    exif.and_then(|exif| Orientation::from_exif_chunk(exif.strip_prefix(EXIF_PREFIX).unwrap_or(exif)))
        .unwrap_or(Orientation::NoTransforms)
}

/// A TIFF header and a directory with this one entry.
fn exif_of(orientation: Orientation) -> Option<Vec<u8>> {
    let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation.to_exif()][..], &[0; 6]].concat();
    (orientation != Orientation::NoTransforms).then_some(exif)
}
