//! What a file is, how it loses its camera data, and its smaller sizes. It opens no file itself.
//!
//! It is a crate of its own so that debug builds optimise it. It is internal to Perene: its items are no stable interface.

mod colour;
mod decode;
mod films;
mod kind;
mod others;
mod resize;
mod shrink;
mod strip;
mod text;

pub use bytes::Bytes;
pub use films::{FILM_MEMORY, Soundness, clean_film};
pub use kind::{HEAD_BYTES, Kind};
pub use resize::{Format, MAX_SIZE_PIXELS, encode, memory_needed, resize};
pub use text::is_utf8;

pub const MAX_MEGAPIXELS: u64 = 64;
pub const MAX_SIDE: u32 = 30_000;
/// For all decoding together, beside the files themselves.
pub const BUDGET_MIB: u32 = 256;

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// With its usual extension, where that is known.
    Unsupported(Option<&'static str>),
    Damaged,
    TooManyPixels,
    SideTooLong,
    /// It cannot be resized within [`BUDGET_MIB`].
    TooHeavy,
}

/// A picture as it will be served.
pub struct Cleaned {
    pub bytes: Bytes,
    /// As displayed.
    pub dimensions: Option<(u32, u32)>,
    pub is_resizable: bool,
}

/// Takes out camera data without touching the pixels, and reads only headers. [`check`] reads the rest.
///
/// It passes a side of any length, since stored pictures are cleaned too.
pub fn clean(kind: Kind, bytes: Bytes) -> Result<Cleaned, Fault> {
    let (bytes, orientation) = strip::strip(kind, &bytes)?;
    let (dimensions, is_resizable) = match kind {
        Kind::Jpeg | Kind::Png | Kind::Webp => {
            let header = decode::header(kind, &bytes)?;
            (Some(resize::upright(header.dimensions, orientation)), !header.is_animated)
        }
        Kind::Gif => (Some(others::gif(&bytes)?), false),
        Kind::Avif => (Some(within_limit(others::avif(&bytes)?)?), false),
        Kind::Svg => (others::svg(&bytes)?, false),
        _ => (None, false),
    };
    Ok(Cleaned { bytes: bytes.into(), dimensions, is_resizable })
}

/// About the most bytes that [`clean`] holds at once, with the file.
pub fn memory_to_clean(kind: Kind, file_bytes: u64) -> u64 {
    match kind {
        Kind::Svg => 5 * file_bytes,
        // The end of a progressive one is found with 8 bytes for each block of 64 pixels, in four colours.
        Kind::Jpeg => 2 * file_bytes + MAX_MEGAPIXELS * 500_000,
        _ => 2 * file_bytes,
    }
}

/// Whether a resizable picture can be decoded to its end. It takes the [`memory_needed`] for one pixel.
pub fn check(kind: Kind, bytes: &[u8]) -> Result<(), Fault> {
    memory_needed(kind, bytes, (1, 1))?;
    decode::check(kind, bytes)
}

pub fn ensure_short_sides((width, height): (u32, u32)) -> Result<(), Fault> {
    if width.max(height) > MAX_SIDE { Err(Fault::SideTooLong) } else { Ok(()) }
}

fn within_limit(dimensions: (u32, u32)) -> Result<(u32, u32), Fault> {
    match area(dimensions) {
        0 => Err(Fault::Damaged),
        pixels if pixels > MAX_MEGAPIXELS * 1_000_000 => Err(Fault::TooManyPixels),
        _ => Ok(dimensions),
    }
}

fn area((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}

fn damaged<E>(_: E) -> Fault {
    Fault::Damaged
}
