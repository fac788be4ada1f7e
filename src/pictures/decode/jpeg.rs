//! A JPEG is decoded whole at a fraction of its size, which is quickest, or else row by row.

use zune_jpeg::{
    JpegDecoder, JpegScale, RawImcuRowStatus,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::{Channels, Decoded, Header};
use crate::{Fault, area, damaged, resize::upright, shrink::Shrinker, strip};

/// The most that decoding whole may take, with the coefficients. The largest size still fits beside it.
const MAX_WHOLE_BYTES: u64 = 176 << 20;
/// 64 of two bytes, and a bit for each.
const BLOCK_BYTES: u64 = 136;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

struct Plan {
    /// `None` for row by row.
    whole_at: Option<Scale>,
    bytes: u64,
}

#[derive(Clone, Copy)]
struct Scale {
    divisor: u32,
    option: Option<JpegScale>,
}

pub fn header(bytes: &[u8]) -> Result<Header, Fault> {
    let decoder = decoder(bytes, options())?;
    let has_profile = decoder.icc_profile().is_some();
    Ok(Header { dimensions: dimensions(&decoder)?, is_animated: false, has_alpha: false, has_profile })
}

pub fn memory_needed(bytes: &[u8], wanted: (u32, u32)) -> Result<u64, Fault> {
    Ok(plan(bytes, wanted)?.bytes)
}

pub fn decode(bytes: &[u8], wanted: (u32, u32)) -> Result<Decoded, Fault> {
    let input = decoder(bytes, options())?.input_colorspace();
    let (channels, output) = match input {
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Channels::InvertedCmyk, ColorSpace::CMYK),
        Some(ColorSpace::Luma) => (Channels::Grey, ColorSpace::Luma),
        Some(ColorSpace::RGB) => (Channels::Rgb, ColorSpace::RGB),
        _ => (Channels::Rgb, ColorSpace::RGBA),
    };
    let whole_at = plan(bytes, wanted)?.whole_at;
    let options = options().jpeg_set_out_colorspace(output).jpeg_set_scale(whole_at.and_then(|scale| scale.option));
    let mut decoder = decoder(bytes, options)?;
    let orientation = strip::orientation(decoder.exif().map(Vec::as_slice));
    let (width, height) = decoder.output_dimensions().ok_or(Fault::Damaged)?;
    let mut shrinker = Shrinker::new((width as u32, height as u32), upright(wanted, orientation), false);
    match whole_at {
        Some(_) => shrinker.push(&decoder.decode().map_err(damaged)?, output.num_components())?,
        None => push_components(&mut decoder, width, &mut shrinker)?,
    }
    let mut pixels = shrinker.finish()?;
    if whole_at.is_none() && matches!(input, Some(ColorSpace::YCbCr | ColorSpace::YCCK)) {
        from_ycbcr(&mut pixels, channels);
    }
    Ok(Decoded { pixels, channels, profile: decoder.icc_profile(), orientation })
}

/// Rows of unconverted components. The decoder's converted rows would cost a second copy of all coefficients.
fn push_components(decoder: &mut Decoder, width: usize, shrinker: &mut Shrinker) -> Result<(), Fault> {
    let mut session = decoder.raw_output();
    session.set_input_complete();
    let (layout, count) = session.layout().zip(session.num_components()).ok_or(Fault::Damaged)?;
    let planes = layout.get(..count).ok_or(Fault::Damaged)?;
    let (across, down): (Vec<_>, Vec<_>) =
        planes.iter().map(|plane| (plane.horizontal_sampling_factor, plane.vertical_sampling_factor)).unzip();
    let (&most_across, &most_down) = across.iter().max().zip(down.iter().max()).ok_or(Fault::Damaged)?;
    let strides: Vec<_> = planes.iter().map(|plane| plane.width).collect();
    let columns: Vec<Vec<_>> = across.iter().map(|own| (0..width).map(|x| x * own / most_across).collect()).collect();
    let mut stripes: Vec<_> = strides.iter().zip(&down).map(|(stride, down)| vec![0; stride * 8 * down]).collect();
    let mut row = vec![0; count * width];
    loop {
        let mut targets: Vec<_> = stripes.iter_mut().map(Vec::as_mut_slice).collect();
        let status = session.decode_next_imcu_row(&mut targets, &strides).map_err(damaged)?;
        let RawImcuRowStatus::RowReady { rows_written } = status else { return Ok(()) };
        for y in 0..rows_written.into_iter().max().unwrap_or(0) {
            for (index, stripe) in stripes.iter().enumerate() {
                let line = &stripe[y * down[index] / most_down * strides[index]..];
                row.chunks_exact_mut(count).zip(&columns[index]).for_each(|(pixel, &x)| pixel[index] = line[x]);
            }
            shrinker.push(&row, count)?;
        }
    }
}

/// By JFIF's formula. Adobe's YCCK holds the complement of what that gives.
fn from_ycbcr(pixels: &mut [u8], channels: Channels) {
    for [colours @ .., _] in pixels.as_chunks_mut::<4>().0 {
        let (luma, blue, red) = (f32::from(colours[0]), f32::from(colours[1]) - 128.0, f32::from(colours[2]) - 128.0);
        *colours = [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue]
            .map(|difference| (luma + difference + 0.5) as u8)
            .map(|colour| if channels == Channels::InvertedCmyk { 255 - colour } else { colour });
    }
}

fn plan(bytes: &[u8], wanted: (u32, u32)) -> Result<Plan, Fault> {
    let mut decoder = decoder(bytes, options())?;
    let (width, height) = dimensions(&decoder)?;
    let scale = [(8, JpegScale::Eighth), (4, JpegScale::Quarter), (2, JpegScale::Half)]
        .into_iter()
        .find(|(divisor, _)| width.max(height) / divisor >= wanted.0.max(wanted.1))
        .map_or(Scale { divisor: 1, option: None }, |(divisor, option)| Scale { divisor, option: Some(option) });
    let components = u64::from(decoder.info().ok_or(Fault::Damaged)?.components);
    // The decoder copies the segments before the first scan, and a profile once more to join it.
    let header_bytes = decoder.inner_reader().position().map_err(damaged)?;
    let held = 2 * header_bytes + coefficient_bytes(&mut decoder)?;
    // Scaling keeps each component as a plane of two bytes a sample.
    let bytes_in_pixel = 4 + if scale.option.is_some() { 2 * components } else { 0 };
    let whole = held + bytes_in_pixel * area((width.div_ceil(scale.divisor), height.div_ceil(scale.divisor)));
    let is_whole = whole <= MAX_WHOLE_BYTES;
    Ok(if is_whole { Plan { whole_at: Some(scale), bytes: whole } } else { Plan { whole_at: None, bytes: held } })
}

/// A progressive JPEG's are all held, whatever size it is decoded at.
fn coefficient_bytes(decoder: &mut Decoder) -> Result<u64, Fault> {
    if decoder.buffers_all_coefficients() != Some(true) {
        return Ok(0);
    }
    let planes = decoder.raw_output().layout().ok_or(Fault::Damaged)?;
    let blocks = planes.iter().map(|plane| {
        plane.width.div_ceil(8).next_multiple_of(plane.horizontal_sampling_factor.max(1))
            * plane.height.div_ceil(8).next_multiple_of(plane.vertical_sampling_factor.max(1))
    });
    Ok(BLOCK_BYTES * blocks.sum::<usize>() as u64)
}

fn dimensions(decoder: &Decoder) -> Result<(u32, u32), Fault> {
    decoder.dimensions().map(|(width, height)| (width as u32, height as u32)).ok_or(Fault::Damaged)
}

fn decoder(bytes: &[u8], options: DecoderOptions) -> Result<Decoder<'_>, Fault> {
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    Ok(decoder)
}

fn options() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(1 << 16).set_max_height(1 << 16)
}
