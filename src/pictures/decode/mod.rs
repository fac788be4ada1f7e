//! JPEG, PNG and WebP, decoded straight to a smaller size. The header tells beforehand what that takes.

mod jpeg;
mod lossless;
mod png;
mod webp;

use image::metadata::Orientation;

use crate::{Fault, Kind, within_limit};

/// The buffers of a decoder and of the shrinker, for the longest rows.
const ROW_MEMORY: u64 = 16 << 20;

pub struct Header {
    /// As stored, before any turning.
    pub dimensions: (u32, u32),
    pub is_animated: bool,
    pub has_alpha: bool,
    pub has_profile: bool,
}

pub struct Decoded {
    /// Four bytes each, and not yet turned.
    pub pixels: Vec<u8>,
    pub channels: Channels,
    pub profile: Option<Vec<u8>>,
    pub orientation: Orientation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Rgb,
    /// Alike in the first three bytes.
    Grey,
    /// As Adobe writes it: 255 is no ink.
    InvertedCmyk,
}

pub fn header(kind: Kind, bytes: &[u8]) -> Result<Header, Fault> {
    let header = match kind {
        Kind::Jpeg => jpeg::header(bytes),
        Kind::Png => png::header(bytes),
        _ => webp::header(bytes),
    }?;
    within_limit(header.dimensions).map(|_| header)
}

/// The bytes that [`decode`] holds beside the small picture.
pub fn memory_needed(kind: Kind, bytes: &[u8], wanted: (u32, u32)) -> Result<u64, Fault> {
    let held = match kind {
        Kind::Jpeg => jpeg::memory_needed(bytes, wanted),
        Kind::Png => png::memory_needed(bytes),
        _ => webp::memory_needed(bytes),
    };
    Ok(ROW_MEMORY + held?)
}

/// `wanted` is as displayed.
pub fn decode(kind: Kind, bytes: &[u8], wanted: (u32, u32)) -> Result<Decoded, Fault> {
    match kind {
        Kind::Jpeg => jpeg::decode(bytes, wanted),
        Kind::Png => png::decode(bytes, wanted),
        _ => webp::decode(bytes, wanted),
    }
}

pub fn check(kind: Kind, bytes: &[u8]) -> Result<(), Fault> {
    if kind == Kind::Png { png::check(bytes) } else { decode(kind, bytes, (1, 1)).map(drop) }
}
