//! Pictures as people really have them. Those in `pictures/` are 48 by 32, red on the left and blue on the right.

use image::{
    DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
    metadata::Orientation,
};

use super::{encoded, halves, read, stored};
use crate::support::*;

pub(super) fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/api/media/pictures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub(super) fn size(site: &Site, bytes: &[u8], format: &str) -> RgbaImage {
    let url = read(&site.admin, &stored(&site.admin, "a", bytes), &format!("url(width: 160, format: {format})"));
    image::load_from_memory(&site.anyone.fetch(&url["url"]).bytes).unwrap().into_rgba8()
}

#[track_caller]
pub(super) fn assert_near(image: &RgbaImage, (x, y): (u32, u32), expected: &[u8]) {
    let found = image.get_pixel(x, y).0;
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) < 10), "{found:?} at {x}, {y} is not {expected:?}");
}

#[test]
fn every_kind_keeps_its_colours_and_loses_its_camera_data() {
    let site = Site::new();
    let deep = encoded(DynamicImage::from(halves(48, 32)).into_rgb16(), ImageFormat::Png);
    let colours = ["progressive.jpg", "cmyk.jpg", "palette.png", "lossy.webp", "lossless.webp"].map(fixture);
    for bytes in colours.iter().chain([&deep]) {
        for small in ["WEBP", "JPEG", "PNG"].map(|format| size(&site, bytes, format)) {
            assert_near(&small, (8, 8), &[220, 20, 20, 255]);
            assert_near(&small, (40, 8), &[20, 20, 220, 255]);
        }
        let original = site.anyone.fetch(&stored(&site.admin, "a", bytes)["url"]);
        assert!(!original.body.contains("Cameramaker"));
        assert_eq!(image::load_from_memory(&original.bytes).unwrap(), image::load_from_memory(bytes).unwrap());
    }
    assert_near(&size(&site, &fixture("grey.jpg"), "PNG"), (8, 8), &[80, 80, 80]);
}

#[test]
fn all_eight_orientations_stand_upright() {
    let site = Site::new();
    let upright =
        RgbImage::from_fn(640, 320, |x, y| Rgb([if x < 320 { 220 } else { 20 }, if y < 160 { 220 } else { 20 }, 20]));
    for (number, undone_by) in (1..=8).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let (mut turned, mut jpeg) = (DynamicImage::from(upright.clone()), Vec::new());
        turned.apply_orientation(Orientation::from_exif(undone_by).unwrap());
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
        encoder
            .set_exif_metadata([b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[number][..], &[0; 7]].concat())
            .unwrap();
        turned.write_with_encoder(encoder).unwrap();
        assert_eq!(
            read(&site.admin, &stored(&site.admin, "a", &jpeg), "width height"),
            json!({ "width": 640, "height": 320 })
        );
        let small = size(&site, &jpeg, "PNG");
        assert_near(&small, (20, 20), &[220, 220, 20]);
        assert_near(&small, (140, 20), &[20, 220, 20]);
    }
}

#[test]
fn a_wide_gamut_is_converted_and_transparency_kept() {
    let (site, mut jpeg) = (Site::new(), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    // Pure sRGB red, in Display P3.
    RgbImage::from_pixel(32, 32, Rgb([234, 51, 35])).write_with_encoder(encoder).unwrap();
    assert_near(&size(&site, &jpeg, "PNG"), (8, 8), &[255, 0, 0]);
    let glass = encoded(RgbaImage::from_pixel(320, 32, Rgba([200, 0, 0, 128])), ImageFormat::Png);
    assert_near(&size(&site, &glass, "WEBP"), (8, 8), &[200, 0, 0, 128]);
    assert_near(&size(&site, &glass, "JPEG"), (8, 8), &[227, 127, 127]);
}

#[test]
fn animations_and_drawings_are_served_as_they_came() {
    let site = Site::new();
    let files = ["animated.gif", "animated.png", "animated.webp", "still.avif"].map(fixture);
    let drawing = br#"<?xml version="1.0"?><!-- a --><svg viewBox="0 0 48 32"><script>x()</script></svg>"#.to_vec();
    for bytes in files.iter().chain([&drawing]) {
        let file = read(&site.admin, &stored(&site.admin, "a", bytes), "url(width: 160) srcset width height");
        let served = site.anyone.fetch(&file["url"]);
        assert_eq!(
            (&served.bytes, &file["srcset"], &file["width"], &file["height"]),
            (bytes, &NULL, &json!(48), &json!(32))
        );
        assert_eq!(served.header("content-security-policy").ends_with("sandbox"), *bytes == drawing);
    }
}

#[test]
fn a_grey_profile_is_applied_to_grey_pictures_only() {
    let (site, mut jpeg, mut png, mut coloured) = (Site::new(), Vec::new(), Vec::new(), Vec::new());
    fn with_profile<E: ImageEncoder>(mut encoder: E) -> E {
        encoder.set_icc_profile(moxcms::ColorProfile::new_gray_with_gamma(1.8).encode().unwrap()).unwrap();
        encoder
    }
    let grey = GrayImage::from_pixel(32, 32, Luma([100]));
    grey.write_with_encoder(with_profile(JpegEncoder::new(&mut jpeg))).unwrap();
    grey.write_with_encoder(with_profile(PngEncoder::new(&mut png))).unwrap();
    halves(48, 32).write_with_encoder(with_profile(PngEncoder::new(&mut coloured))).unwrap();
    // 100 at a gamma of 1.8 is 18.5% of white, which sRGB writes as 119.
    assert_near(&size(&site, &jpeg, "PNG"), (8, 8), &[119, 119, 119, 255]);
    assert_near(&size(&site, &png, "PNG"), (8, 8), &[119, 119, 119, 255]);
    assert_near(&size(&site, &coloured, "PNG"), (8, 8), &[220, 20, 20, 255]);
}

#[test]
fn a_jpeg_without_an_end_marker_is_taken_only_when_it_is_whole() {
    let site = Site::new();
    let grainy = RgbImage::from_fn(99, 75, |x, y| Rgb([x * y, x * x + y, x ^ y].map(|value| value as u8)));
    let samsung = b"\0\0\x01\x0aImage_UTC_Data\0\0SEFH\0\0\0\0SEFT";
    let with_second_picture = [&b"\0\0\x30\x0a"[..], &fixture("grey.jpg"), samsung].concat();
    for jpeg in [encoded(grainy, ImageFormat::Jpeg), fixture("progressive.jpg"), fixture("cmyk.jpg")] {
        let (whole, unmarked) = (stored(&site.admin, "a", &jpeg), &jpeg[..jpeg.len() - 2]);
        for trailer in [&b""[..], samsung, &with_second_picture] {
            assert_eq!(stored(&site.admin, "a", &[unmarked, trailer].concat()), whole);
        }
        let last_scan = jpeg.windows(2).rposition(|pair| pair == [0xff, 0xda]).unwrap();
        for length in [last_scan, unmarked.len() - 1] {
            assert_eq!(site.admin.upload("a", &jpeg[..length]).status, 422);
        }
    }
}
