//! What a file is, how it loses its camera data, and its smaller sizes. No I/O.
//!
//! It is a crate of its own so that debug builds optimise it. It is internal to Perene: its items are no stable interface.

mod decode;
mod kind;
mod others;
mod resize;
mod strip;

pub use img_parts::Bytes;
pub use kind::{HEAD_BYTES, Kind};
pub use resize::{Format, encode, resize};

pub const MAX_MEGAPIXELS: u64 = 64;

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// With its usual extension, where that is known.
    Unsupported(Option<&'static str>),
    Damaged,
    TooManyPixels,
}

/// A picture as it will be served.
pub struct Cleaned {
    pub bytes: Bytes,
    /// As displayed.
    pub dimensions: Option<(u32, u32)>,
    pub is_resizable: bool,
}

/// Takes out camera data without touching the pixels, and reads only headers. [`check`] reads the rest.
pub fn clean(kind: Kind, bytes: Bytes) -> Result<Cleaned, Fault> {
    let (bytes, dimensions) = match kind {
        Kind::Jpeg | Kind::Png | Kind::Webp => {
            let (bytes, orientation) = strip::strip(kind, bytes)?;
            let header = decode::header(kind, &bytes)?;
            let dimensions = Some(resize::upright(header.dimensions, orientation));
            return Ok(Cleaned { bytes, dimensions, is_resizable: !header.is_animated });
        }
        Kind::Gif => (bytes.clone(), Some(within_limit(others::gif(&bytes)?)?)),
        Kind::Avif => (bytes.clone(), Some(within_limit(others::avif(&bytes)?)?)),
        Kind::Svg => (bytes.clone(), others::svg(&bytes)?),
        _ => (bytes, None),
    };
    Ok(Cleaned { bytes, dimensions, is_resizable: false })
}

/// Whether a resizable picture can be decoded to its end.
pub fn check(kind: Kind, bytes: &[u8]) -> Result<(), Fault> {
    decode::decode(kind, bytes, (1, 1)).map(drop)
}

/// About the most bytes that [`resize`] to these dimensions holds at once, beside the file.
pub fn memory_needed(kind: Kind, bytes: &[u8], (width, height): (u32, u32)) -> Result<u64, Fault> {
    let (header, longest) = (decode::header(kind, bytes)?, width.max(height));
    // Resizing goes through a picture that has the new width and the old height; an encoder has a few copies.
    let (decoding, rows) = header.memory_needed(kind, (longest, longest));
    Ok(decoding + 4 * u64::from(longest) * rows + 12 * u64::from(width) * u64::from(height))
}

fn within_limit((width, height): (u32, u32)) -> Result<(u32, u32), Fault> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Fault::Damaged),
        pixels if pixels > MAX_MEGAPIXELS * 1_000_000 => Err(Fault::TooManyPixels),
        _ => Ok((width, height)),
    }
}

fn damaged<E>(_: E) -> Fault {
    Fault::Damaged
}
