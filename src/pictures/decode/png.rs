//! A PNG is decoded row by row, even an interlaced one.

use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Limits, Transformations};

use super::{Channels, Decoded, Header};
use crate::{
    Fault,
    colour::MAX_PROFILE_BYTES,
    damaged,
    resize::upright,
    shrink::Shrinker,
    strip::{self, png::chunks},
};

/// For a reader's chunks and profile. A profile that inflates to more is passed over.
const READER_BYTES: usize = MAX_PROFILE_BYTES + (1 << 20);
/// Adam7's passes: the first column and row of each, and the steps between them.
const PASSES: [(usize, usize, usize, usize); 7] =
    [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)];

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

/// It allocates nothing for a row or a profile, however large.
pub fn header(bytes: &[u8]) -> Result<Header, Fault> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let info = decoder.read_header_info().map_err(damaged)?;
    chunks(bytes).find(|chunk| chunk.name == b"IDAT").ok_or(Fault::Damaged)?;
    let has = |name| chunks(bytes).take_while(|chunk| chunk.name != b"IDAT").any(|chunk| chunk.name == name);
    Ok(Header {
        dimensions: info.size(),
        is_animated: has(b"acTL") && has(b"fcTL"),
        has_alpha: matches!(info.color_type, ColorType::Rgba | ColorType::GrayscaleAlpha) || has(b"tRNS"),
        has_profile: has(b"iCCP"),
    })
}

pub fn memory_needed(bytes: &[u8]) -> Result<u64, Fault> {
    let readers = if reader(bytes)?.info().interlaced { 1 + PASSES.len() } else { 1 };
    Ok((2 * readers * READER_BYTES) as u64)
}

pub fn check(bytes: &[u8]) -> Result<(), Fault> {
    let mut reader = reader(bytes)?;
    while reader.next_row().map_err(damaged)?.is_some() {}
    Ok(())
}

pub fn decode(bytes: &[u8], wanted: (u32, u32)) -> Result<Decoded, Fault> {
    let mut reader = reader(bytes)?;
    let (colour, BitDepth::Eight) = reader.output_color_type() else { return Err(Fault::Damaged) };
    let (info, bytes_in_pixel) = (reader.info(), colour.samples());
    let (profile, orientation) =
        (info.icc_profile.as_deref().map(<[u8]>::to_vec), strip::orientation(info.exif_metadata.as_deref()));
    let mut shrinker = Shrinker::new(info.size(), upright(wanted, orientation), bytes_in_pixel % 2 == 0);
    if info.interlaced {
        push_interlaced(bytes, info.size(), bytes_in_pixel, &mut shrinker)?;
    } else {
        while let Some(row) = reader.next_row().map_err(damaged)? {
            shrinker.push(row.data(), bytes_in_pixel)?;
        }
    }
    let channels = if bytes_in_pixel < 3 { Channels::Grey } else { Channels::Rgb };
    Ok(Decoded { pixels: shrinker.finish()?, channels, profile, orientation })
}

/// Each pass has a reader of its own, so that rows come out whole and in order. That inflates the file about twice.
fn push_interlaced(
    bytes: &[u8],
    size: (u32, u32),
    bytes_in_pixel: usize,
    shrinker: &mut Shrinker,
) -> Result<(), Fault> {
    let (width, height, mut passes, mut rows_before) = (size.0 as usize, size.1 as usize, Vec::new(), 0);
    for pass @ (_, top, _, down) in PASSES.into_iter().filter(|&(left, top, ..)| left < width && top < height) {
        let mut reader = reader(bytes)?;
        (0..rows_before).try_for_each(|_| reader.next_row().map(drop).map_err(damaged))?;
        passes.push((pass, reader));
        rows_before += (height - top).div_ceil(down);
    }
    let mut row = vec![0; width * bytes_in_pixel];
    for y in 0..height {
        for ((left, _, across, _), reader) in passes.iter_mut().filter(|((_, top, _, down), _)| y % down == *top) {
            let pixels = reader.next_row().map_err(damaged)?.ok_or(Fault::Damaged)?.data().chunks_exact(bytes_in_pixel);
            let places = row.chunks_exact_mut(bytes_in_pixel).skip(*left).step_by(*across);
            places.zip(pixels).for_each(|(place, pixel)| place.copy_from_slice(pixel));
        }
        shrinker.push(&row, bytes_in_pixel)?;
    }
    Ok(())
}

fn reader(bytes: &[u8]) -> Result<Reader<'_>, Fault> {
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: READER_BYTES });
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.read_info().map_err(|error| match error {
        DecodingError::LimitsExceeded => Fault::TooHeavy,
        _ => Fault::Damaged,
    })
}
