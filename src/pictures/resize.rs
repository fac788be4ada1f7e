//! A smaller picture: upright, in sRGB, and without any metadata.

use image::{
    DynamicImage, RgbaImage,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
    metadata::Orientation,
};

use crate::{
    BUDGET_MIB, Fault, Kind, area,
    colour::{self, MAX_PROFILE_BYTES, times},
    damaged,
    decode::{self, Decoded},
    ensure_short_sides,
};

/// The most pixels in a size. Encoding more could outgrow the budget.
pub const MAX_SIZE_PIXELS: u32 = 2048 * 4096;
/// Above this, libwebp takes a second pass in place of keeping what the first found.
const MAX_ONE_PASS_PIXELS: u64 = 2048 * 2048;
const PROFILE_MEMORY: u64 = 24 * MAX_PROFILE_BYTES as u64;
const WEBP_QUALITY: f32 = 80.0;
/// Of 0 to 6. The default of 4 takes twice as long, for files that are a few hundredths smaller.
const WEBP_EFFORT: i32 = 3;
const JPEG_QUALITY: u8 = 82;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Webp,
    Jpeg,
    Png,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Webp, Self::Jpeg, Self::Png];

    pub fn kind(self) -> Kind {
        match self {
            Self::Webp => Kind::Webp,
            Self::Jpeg => Kind::Jpeg,
            Self::Png => Kind::Png,
        }
    }

    pub fn longest_side(self) -> u32 {
        if self == Self::Webp { 16_383 } else { 65_500 }
    }
}

/// The most bytes that [`resize`] or [`encode`] holds at once for these dimensions, beside the file. It refuses what is past a limit.
pub fn memory_needed(kind: Kind, bytes: &[u8], wanted: (u32, u32)) -> Result<u64, Fault> {
    let (header, pixels) = (decode::header(kind, bytes)?, area(wanted));
    ensure_short_sides(header.dimensions)?;
    if !(1..=MAX_SIZE_PIXELS.into()).contains(&pixels) {
        return Err(Fault::TooHeavy);
    }
    let decoding = 4 * pixels + decode::memory_needed(kind, bytes, wanted)?;
    let converting = 4 * pixels + if header.has_profile { PROFILE_MEMORY } else { 0 };
    let encoding = pixels * encoding_bytes(pixels, header.has_alpha);
    Some(decoding.max(converting).max(encoding))
        .filter(|&most| most <= u64::from(BUDGET_MIB) << 20)
        .ok_or(Fault::TooHeavy)
}

/// For each pixel at most, as measured on noise. WebP takes the most, above all for its lossless transparency.
fn encoding_bytes(pixels: u64, has_alpha: bool) -> u64 {
    match (pixels <= MAX_ONE_PASS_PIXELS, has_alpha) {
        (true, true) => 52,
        (true, false) => 32,
        (false, true) => 30,
        (false, false) => 16,
    }
}

/// The picture as RGBA, for [`encode`]. `wanted` is as displayed.
pub fn resize(kind: Kind, bytes: &[u8], wanted: (u32, u32)) -> Result<Vec<u8>, Fault> {
    memory_needed(kind, bytes, wanted)?;
    let Decoded { mut pixels, channels, profile, orientation } = decode::decode(kind, bytes, wanted)?;
    colour::make_srgb(&mut pixels, channels, profile);
    let (width, height) = upright(wanted, orientation);
    let mut image = DynamicImage::from(RgbaImage::from_raw(width, height, pixels).ok_or(Fault::Damaged)?);
    image.apply_orientation(orientation);
    Ok(image.into_bytes())
}

/// From RGBA. JPEG has no transparency, and gets white.
pub fn encode(mut pixels: Vec<u8>, (width, height): (u32, u32), format: Format) -> Result<Vec<u8>, Fault> {
    if format == Format::Webp {
        let mut config = webp::WebPConfig::new().map_err(damaged)?;
        (config.quality, config.method) = (WEBP_QUALITY, WEBP_EFFORT);
        if area((width, height)) > MAX_ONE_PASS_PIXELS {
            (config.low_memory, config.alpha_compression) = (1, (!has_grainy_alpha(&pixels)).into());
        }
        return Ok(webp::Encoder::from_rgba(&pixels, width, height)
            .encode_advanced(&config)
            .map_err(damaged)?
            .to_vec());
    }
    if format == Format::Jpeg {
        for [colours @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
            colours.iter_mut().for_each(|colour| *colour = 255 - times(255 - *colour, *alpha));
            *alpha = 255;
        }
    }
    let is_opaque = pixels.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255);
    let image = DynamicImage::from(RgbaImage::from_raw(width, height, pixels).ok_or(Fault::Damaged)?);
    let (image, mut file) = (if is_opaque { image.into_rgb8().into() } else { image }, Vec::new());
    match format {
        Format::Jpeg => image.write_with_encoder(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY)),
        _ => image.write_with_encoder(PngEncoder::new_with_quality(
            &mut file,
            CompressionType::Default,
            FilterType::Adaptive,
        )),
    }
    .map_err(damaged)?;
    Ok(file)
}

/// Compressing such transparency takes twice the memory, and saves little.
fn has_grainy_alpha(pixels: &[u8]) -> bool {
    let pixels = pixels.as_chunks::<4>().0;
    pixels.windows(2).filter(|pair| pair[0][3] != pair[1][3]).count() > pixels.len() / 16
}

pub fn upright((width, height): (u32, u32), orientation: Orientation) -> (u32, u32) {
    if orientation.to_exif() >= 5 { (height, width) } else { (width, height) }
}
