//! Brings pixels into sRGB, in place. A profile that cannot be used is passed over, as browsers do.

use std::collections::HashSet;

use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};

use crate::decode::Channels;

/// Presses' profiles, the largest in use, have up to 3.5 MB. Applying one takes many times its length.
pub const MAX_PROFILE_BYTES: usize = 4 << 20;
const CONVERTED_AT_ONCE: usize = 64 << 10;
const TAG_COUNT_AT: usize = 128;
/// Those that converting from a profile reads.
const COLOUR_TAGS: [&[u8; 4]; 13] = [
    b"rXYZ", b"gXYZ", b"bXYZ", b"rTRC", b"gTRC", b"bTRC", b"kTRC", b"wtpt", b"chad", b"cicp", b"A2B0", b"A2B1", b"A2B2",
];

/// `pixels` have four bytes each.
pub fn make_srgb(pixels: &mut [u8], channels: Channels, profile: Option<Vec<u8>>) {
    let profile = profile.and_then(parse);
    match (channels, profile.as_ref().map(|profile| (profile.color_space, profile))) {
        (Channels::InvertedCmyk, profile) => {
            from_inverted_cmyk(pixels, profile.filter(|(space, _)| *space == DataColorSpace::Cmyk).map(|own| own.1));
        }
        (Channels::Grey, Some((DataColorSpace::Gray, profile))) => _ = from_grey(pixels, profile),
        (_, Some((DataColorSpace::Rgb, profile))) => _ = convert(pixels, profile),
        _ => {}
    }
}

/// Texts and repeated tags are hidden from the parser, which copies the bytes that each of them names.
fn parse(mut bytes: Vec<u8>) -> Option<ColorProfile> {
    let is_usable = bytes.len() <= MAX_PROFILE_BYTES;
    let (count, tags) = bytes.get_mut(TAG_COUNT_AT..).filter(|_| is_usable)?.split_first_chunk_mut()?;
    let mut unseen = HashSet::from(COLOUR_TAGS);
    for [a, b, c, d, ..] in tags.as_chunks_mut::<12>().0.iter_mut().take(u32::from_be_bytes(*count) as usize) {
        if !unseen.remove::<[u8; 4]>(&[*a, *b, *c, *d]) {
            *a = 0;
        }
    }
    ColorProfile::new_from_slice(&bytes).ok()
}

fn convert(pixels: &mut [u8], profile: &ColorProfile) -> Option<()> {
    let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
    let transform = profile.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgba, options).ok()?;
    pixels.chunks_mut(CONVERTED_AT_ONCE).try_for_each(|part| {
        let before = part.to_vec();
        transform.transform(&before, part).ok()
    })
}

fn from_grey(pixels: &mut [u8], profile: &ColorProfile) -> Option<()> {
    let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
    let transform = profile.create_transform_8bit(Layout::Gray, &srgb, Layout::Rgb, options).ok()?;
    let (greys, mut shown) = (Vec::from_iter(0..=u8::MAX), [[0; 3]; 256]);
    transform.transform(&greys, shown.as_flattened_mut()).ok()?;
    for [colours @ .., _] in pixels.as_chunks_mut::<4>().0 {
        *colours = shown[usize::from(colours[0])];
    }
    Some(())
}

fn from_inverted_cmyk(pixels: &mut [u8], profile: Option<&ColorProfile>) {
    pixels.iter_mut().for_each(|ink| *ink = 255 - *ink);
    let is_converted = profile.and_then(|profile| convert(pixels, profile)).is_some();
    for [colours @ .., last] in pixels.as_chunks_mut::<4>().0 {
        if !is_converted {
            colours.iter_mut().for_each(|ink| *ink = times(255 - *ink, 255 - *last));
        }
        *last = 255;
    }
}

pub fn times(a: u8, b: u8) -> u8 {
    (u16::from(a) * u16::from(b) / 255) as u8
}
