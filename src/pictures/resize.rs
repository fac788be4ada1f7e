//! A smaller picture: upright, in sRGB, and without any metadata.

use fast_image_resize::{
    ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x4,
};
use image::{
    DynamicImage, RgbaImage,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
    metadata::Orientation,
};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};

use crate::{
    Fault, Kind, damaged,
    decode::{self, Channels, Decoded},
};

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

/// `wanted` is as displayed.
pub fn resize(kind: Kind, bytes: &[u8], wanted: (u32, u32), format: Format) -> Result<Vec<u8>, Fault> {
    let Decoded { pixels, dimensions, channels, profile, orientation } = decode::decode(kind, bytes, wanted)?;
    let (width, height) = upright(wanted, orientation);
    let mut small = vec![0; 4 * width as usize * height as usize];
    let source = TypedImageRef::<U8x4>::from_buffer(dimensions.0, dimensions.1, &pixels).map_err(damaged)?;
    let mut target = TypedImage::<U8x4>::from_buffer(width, height, &mut small).map_err(damaged)?;
    let options = ResizeOptions::new().use_alpha(channels == Channels::Alpha);
    Resizer::new().resize_typed(&source, &mut target, &options).map_err(damaged)?;
    drop(pixels);

    let small = in_srgb(small, channels, profile.and_then(|bytes| ColorProfile::new_from_slice(&bytes).ok()));
    let mut image = DynamicImage::from(RgbaImage::from_raw(width, height, small).ok_or(Fault::Damaged)?);
    image.apply_orientation(orientation);
    encode(image.into_bytes(), wanted, format)
}

/// From RGBA. JPEG has no transparency, and gets white.
pub fn encode(mut pixels: Vec<u8>, (width, height): (u32, u32), format: Format) -> Result<Vec<u8>, Fault> {
    if format == Format::Webp {
        let mut config = webp::WebPConfig::new().map_err(damaged)?;
        (config.quality, config.method) = (WEBP_QUALITY, WEBP_EFFORT);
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

pub fn upright((width, height): (u32, u32), orientation: Orientation) -> (u32, u32) {
    if orientation.to_exif() >= 5 { (height, width) } else { (width, height) }
}

/// A profile that cannot be used is passed over, as browsers do.
fn in_srgb(mut pixels: Vec<u8>, channels: Channels, profile: Option<ColorProfile>) -> Vec<u8> {
    let is_cmyk = channels == Channels::InvertedCmyk;
    if is_cmyk {
        pixels.iter_mut().for_each(|ink| *ink = 255 - *ink);
    }
    let space = if is_cmyk { DataColorSpace::Cmyk } else { DataColorSpace::Rgb };
    let converted = profile.filter(|profile| profile.color_space == space).and_then(|profile| {
        let (srgb, mut converted) = (ColorProfile::new_srgb(), vec![0; pixels.len()]);
        let transform = profile.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgba, TransformOptions::default());
        transform.ok()?.transform(&pixels, &mut converted).ok().map(|()| converted)
    });
    let has_profile = converted.is_some();
    pixels = converted.unwrap_or(pixels);
    for [colours @ .., last] in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|_| is_cmyk) {
        if !has_profile {
            colours.iter_mut().for_each(|ink| *ink = times(255 - *ink, 255 - *last));
        }
        *last = 255;
    }
    pixels
}

fn times(a: u8, b: u8) -> u8 {
    (u16::from(a) * u16::from(b) / 255) as u8
}
