//! A large WebP is shrunk by libwebp as it is decoded. A small one is decoded whole, for the sharper filter.

use libwebp_sys::{VP8StatusCode, WEBP_CSP_MODE, WebPDecode, WebPDecoderConfig, WebPRGBABuffer};

use super::{Channels, Decoded, Header, lossless};
use crate::{
    Fault, area,
    colour::MAX_PROFILE_BYTES,
    damaged,
    resize::upright,
    shrink::Shrinker,
    strip::{
        self,
        webp::{chunk, chunks},
    },
};

const MAX_WHOLE_PIXELS: u64 = 16_000_000;

pub fn header(bytes: &[u8]) -> Result<Header, Fault> {
    let features = webp::BitstreamFeatures::new(bytes).ok_or(Fault::Damaged)?;
    Ok(Header {
        dimensions: (features.width(), features.height()),
        is_animated: features.has_animation(),
        has_alpha: features.has_alpha(),
        has_profile: chunk(bytes, b"ICCP").is_some(),
    })
}

pub fn memory_needed(bytes: &[u8]) -> Result<u64, Fault> {
    let dimensions = header(bytes)?.dimensions;
    let (pixels, mut held) = (area(dimensions), 0);
    // A still picture has one of these. Of more, libwebp may take any.
    let mut lossless_parts = chunks(bytes).filter(|(name, _)| matches!(*name, b"VP8L" | b"ALPH"));
    for (name, content) in lossless_parts.by_ref().take(2) {
        let of = |data| lossless::memory_needed(data, dimensions).ok_or(Fault::Damaged);
        held += match (name, content) {
            (b"VP8L", [_, _, _, _, _, data @ ..]) => of(data)?,
            (_, [method, data @ ..]) if method & 3 == 1 => pixels + of(data)?,
            _ => pixels,
        };
    }
    if lossless_parts.next().is_some() {
        return Err(Fault::Damaged);
    }
    Ok(held + if pixels <= MAX_WHOLE_PIXELS { 4 * pixels } else { 0 })
}

pub fn decode(bytes: &[u8], wanted: (u32, u32)) -> Result<Decoded, Fault> {
    let (Header { dimensions, has_alpha, .. }, orientation) =
        (header(bytes)?, strip::orientation(chunk(bytes, b"EXIF")));
    let wanted = upright(wanted, orientation);
    let mut pixels = if area(dimensions) <= MAX_WHOLE_PIXELS {
        let mut shrinker = Shrinker::new(dimensions, wanted, has_alpha);
        shrinker.push(&rgba(bytes, dimensions, dimensions)?, 4)?;
        shrinker.finish()?
    } else {
        rgba(bytes, dimensions, wanted)?
    };
    if !has_alpha {
        pixels.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    let profile = chunk(bytes, b"ICCP").filter(|profile| profile.len() <= MAX_PROFILE_BYTES).map(<[u8]>::to_vec);
    Ok(Decoded { pixels, channels: Channels::Rgb, profile, orientation })
}

#[expect(unsafe_code, reason = "the webp crate does not wrap scaled decoding")]
fn rgba(bytes: &[u8], own: (u32, u32), (width, height): (u32, u32)) -> Result<Vec<u8>, Fault> {
    let mut config = WebPDecoderConfig::new().map_err(damaged)?;
    let mut pixels = vec![0; 4 * area((width, height)) as usize];
    config.options.use_scaling = (own != (width, height)).into();
    (config.options.scaled_width, config.options.scaled_height) = (width as i32, height as i32);
    (config.output.colorspace, config.output.is_external_memory) = (WEBP_CSP_MODE::MODE_RGBA, 1);
    config.output.u.RGBA = WebPRGBABuffer { rgba: pixels.as_mut_ptr(), stride: 4 * width as i32, size: pixels.len() };
    // SAFETY: both buffers outlive the call and are given with their lengths, which libwebp checks against the picture.
    // The output is ours, so nothing is left to free.
    let status = unsafe { WebPDecode(bytes.as_ptr(), bytes.len(), &mut config) };
    if status == VP8StatusCode::VP8_STATUS_OK { Ok(pixels) } else { Err(Fault::Damaged) }
}
