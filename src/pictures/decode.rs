//! JPEG, PNG and WebP as four bytes a pixel. The header is checked before anything is allocated.

use std::io::Cursor;

use image::metadata::Orientation;
use img_parts::{Bytes, webp::WebP};
use zune_jpeg::{
    JpegDecoder, JpegScale,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use crate::{Fault, Kind, damaged, strip, within_limit};

pub struct Header {
    /// As stored, before any turning.
    pub dimensions: (u32, u32),
    pub is_animated: bool,
    /// A progressive JPEG's are all held, whatever size it is decoded at.
    coefficient_bytes: u64,
}

pub struct Decoded {
    pub pixels: Vec<u8>,
    pub dimensions: (u32, u32),
    pub channels: Channels,
    pub profile: Option<Vec<u8>>,
    pub orientation: Orientation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Opaque,
    Alpha,
    /// As Adobe writes it: 255 is no ink.
    InvertedCmyk,
}

pub fn header(kind: Kind, bytes: &[u8]) -> Result<Header, Fault> {
    let (dimensions, is_animated, coefficients) = match kind {
        Kind::Jpeg => {
            let decoder = jpeg_decoder(bytes)?;
            let info = decoder.info().ok_or(Fault::Damaged)?;
            let held = if decoder.buffers_all_coefficients() == Some(true) { info.components } else { 0 };
            ((info.width.into(), info.height.into()), false, u64::from(held))
        }
        Kind::Png => {
            let mut decoder = png::Decoder::new(Cursor::new(bytes));
            within_limit(decoder.read_header_info().map_err(damaged)?.size())?;
            let reader = decoder.read_info().map_err(damaged)?;
            (reader.info().size(), reader.info().is_animated(), 0)
        }
        _ => {
            let features = webp::BitstreamFeatures::new(bytes).ok_or(Fault::Damaged)?;
            ((features.width(), features.height()), features.has_animation(), 0)
        }
    };
    let (width, height) = within_limit(dimensions)?;
    Ok(Header { dimensions, is_animated, coefficient_bytes: 2 * coefficients * u64::from(width) * u64::from(height) })
}

impl Header {
    /// The bytes that decoding takes, and the longer side that it gives.
    pub fn memory_needed(&self, kind: Kind, wanted: (u32, u32)) -> (u64, u64) {
        let divisor = if kind == Kind::Jpeg { jpeg_scale(self.dimensions, wanted).0 } else { 1 };
        let [width, height] = [self.dimensions.0, self.dimensions.1].map(|side| u64::from(side.div_ceil(divisor)));
        // libwebp's buffer is copied.
        let copies = if kind == Kind::Webp { 2 } else { 1 };
        (self.coefficient_bytes + 4 * copies * width * height, width.max(height))
    }
}

/// `wanted` is as displayed. A JPEG comes out as much smaller as that allows.
pub fn decode(kind: Kind, bytes: &[u8], wanted: (u32, u32)) -> Result<Decoded, Fault> {
    let dimensions = header(kind, bytes)?.dimensions;
    match kind {
        Kind::Jpeg => jpeg(bytes, dimensions, wanted),
        Kind::Png => png(bytes, dimensions),
        _ => webp(bytes, dimensions),
    }
}

fn jpeg_decoder(bytes: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>, Fault> {
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), jpeg_options());
    decoder.decode_headers().map_err(damaged)?;
    Ok(decoder)
}

fn jpeg_options() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(1 << 16).set_max_height(1 << 16)
}

fn jpeg_scale(own: (u32, u32), wanted: (u32, u32)) -> (u32, Option<JpegScale>) {
    let scales = [(8, Some(JpegScale::Eighth)), (4, Some(JpegScale::Quarter)), (2, Some(JpegScale::Half))];
    scales.into_iter().find(|(divisor, _)| own.0.max(own.1) / divisor >= wanted.0.max(wanted.1)).unwrap_or((1, None))
}

fn jpeg(bytes: &[u8], dimensions: (u32, u32), wanted: (u32, u32)) -> Result<Decoded, Fault> {
    let input = jpeg_decoder(bytes)?.input_colorspace();
    let (channels, output, bytes_in_pixel) = match input {
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Channels::InvertedCmyk, ColorSpace::CMYK, 4),
        Some(ColorSpace::Luma) => (Channels::Opaque, ColorSpace::Luma, 1),
        Some(ColorSpace::RGB) => (Channels::Opaque, ColorSpace::RGB, 3),
        _ => (Channels::Opaque, ColorSpace::RGBA, 4),
    };
    let options = jpeg_options().jpeg_set_out_colorspace(output).jpeg_set_scale(jpeg_scale(dimensions, wanted).1);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.output_dimensions().ok_or(Fault::Damaged)?;
    let mut pixels = vec![0; 4 * width * height];
    decoder.decode_into(&mut pixels[..bytes_in_pixel * width * height]).map_err(damaged)?;
    widen(&mut pixels, bytes_in_pixel);
    Ok(Decoded {
        pixels,
        dimensions: (width as u32, height as u32),
        channels,
        profile: decoder.icc_profile(),
        orientation: decoder.exif().map_or(Orientation::NoTransforms, |exif| strip::orientation(exif)),
    })
}

fn png(bytes: &[u8], dimensions: (u32, u32)) -> Result<Decoded, Fault> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; 4 * dimensions.0 as usize * dimensions.1 as usize];
    let bytes_in_pixel = reader.next_frame(&mut pixels).map_err(damaged)?.color_type.samples();
    widen(&mut pixels, bytes_in_pixel);
    let info = reader.info();
    Ok(Decoded {
        pixels,
        dimensions,
        channels: if bytes_in_pixel % 2 == 0 { Channels::Alpha } else { Channels::Opaque },
        profile: info.icc_profile.as_ref().map(|profile| profile.to_vec()),
        orientation: info.exif_metadata.as_deref().map_or(Orientation::NoTransforms, strip::orientation),
    })
}

fn webp(bytes: &[u8], dimensions: (u32, u32)) -> Result<Decoded, Fault> {
    let file = WebP::from_bytes(Bytes::copy_from_slice(bytes)).map_err(damaged)?;
    let chunk = |id: &[u8; 4]| file.chunk_by_id(*id).and_then(|chunk| chunk.content().data());
    let image = webp::Decoder::new(bytes).decode().ok_or(Fault::Damaged)?;
    let mut pixels = vec![0; 4 * dimensions.0 as usize * dimensions.1 as usize];
    pixels.get_mut(..image.len()).ok_or(Fault::Damaged)?.copy_from_slice(&image);
    widen(&mut pixels, if image.is_alpha() { 4 } else { 3 });
    Ok(Decoded {
        pixels,
        dimensions,
        channels: if image.is_alpha() { Channels::Alpha } else { Channels::Opaque },
        profile: chunk(b"ICCP").map(|profile| profile.to_vec()),
        orientation: chunk(b"EXIF").map_or(Orientation::NoTransforms, |exif| strip::orientation(exif)),
    })
}

/// Spreads grey or RGB pixels from the front of the buffer over all of it.
fn widen(pixels: &mut [u8], bytes_in_pixel: usize) {
    for at in (0..if bytes_in_pixel == 4 { 0 } else { pixels.len() / 4 }).rev() {
        let pixel = match pixels[at * bytes_in_pixel..][..bytes_in_pixel] {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue, ..] => [red, green, blue, 255],
            [] => [0; 4],
        };
        pixels[at * 4..][..4].copy_from_slice(&pixel);
    }
}
