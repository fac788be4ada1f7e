//! Pictures of extreme shapes and depths, and the memory that they take.

use std::io::Write;

use flate2::{Compression, Crc, write::ZlibEncoder};
use image::{ImageFormat, RgbaImage, imageops};

use super::{
    encoded,
    formats::{assert_near, fixture, size},
    halves, read, stored,
};
use crate::support::*;

/// The first column and row of each pass, and the steps between them.
const ADAM7: [[u32; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

fn interlaced(image: &RgbaImage) -> Vec<u8> {
    let ((width, height), mut data) = (image.dimensions(), ZlibEncoder::new(Vec::new(), Compression::fast()));
    for [left, top, across, down] in ADAM7.into_iter().filter(|pass| pass[0] < width) {
        for y in (top..height).step_by(down as usize) {
            let pixels = (left..width).step_by(across as usize).flat_map(|x| image.get_pixel(x, y).0);
            data.write_all(&Vec::from_iter([0].into_iter().chain(pixels))).unwrap();
        }
    }
    let chunk = |name: &[u8], content: &[u8]| {
        let mut checksum = Crc::new();
        checksum.update(&[name, content].concat());
        [&(content.len() as u32).to_be_bytes(), name, content, &checksum.sum().to_be_bytes()].concat()
    };
    let header = chunk(b"IHDR", &[&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 6, 0, 0, 1]].concat());
    [b"\x89PNG\r\n\x1a\n".into(), header, chunk(b"IDAT", &data.finish().unwrap()), chunk(b"IEND", b"")].concat()
}

/// A progressive JPEG of one light grey, with luma at twice the resolution of its other components.
fn progressive(side: u16, components: u8) -> Vec<u8> {
    let segment = |marker: u8, parts: &[&[u8]]| {
        [&[0xff, marker][..], &(parts.concat().len() as u16 + 2).to_be_bytes(), &parts.concat()].concat()
    };
    let members = Vec::from_iter((1..=components).flat_map(|id| [id, if id == 1 { 0x22 } else { 0x11 }, 0]));
    let scanned = Vec::from_iter((1..=components).flat_map(|id| [id, 0]));
    let blocks = usize::from(side / 16).pow(2) * usize::from(3 + components);
    [
        b"\xff\xd8".into(),
        segment(0xdb, &[&[0], &[8; 64]]),
        segment(0xc2, &[&[8], &side.to_be_bytes(), &side.to_be_bytes(), &[components], &members]),
        // The code 0 is for no difference, and 10 for one of six bits, which only the first block has.
        segment(0xc4, &[&[0, 1, 1], &[0; 14], &[0, 6]]),
        segment(0xda, &[&[components], &scanned, &[0, 0, 0]]),
        [vec![0b1011_1100], vec![0; blocks.div_ceil(8)]].concat(),
        b"\xff\xd9".into(),
    ]
    .concat()
}

/// A black lossless WebP of 1,024 by 1,024, whose blocks all use the last of this many groups of codes.
fn with_groups(count: u32) -> Vec<u8> {
    let only = |symbol: u32| [(0b101, 3), (symbol, 8)];
    let codes = |green, red| [green, red, 0, 255, 0].into_iter().flat_map(only);
    // The signature and dimensions; no transform or cache; and a picture of groups, without a cache either.
    let start = [(0x2f, 8), (1023, 14), (1023, 14), (0, 4), (0, 2), (1, 1), (0, 3), (0, 1)];
    let fields = start.into_iter().chain(codes((count - 1) & 255, (count - 1) >> 8));
    let fields = fields.chain((0..count).flat_map(|_| codes(0, 0)));
    let bits = Vec::from_iter(fields.flat_map(|(value, bits)| (0..bits).map(move |at| (value >> at & 1) as u8)));
    let mut data = Vec::from_iter(bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)));
    data.resize(data.len().next_multiple_of(2), 0);
    let length = data.len() as u32;
    [&b"RIFF"[..], &(length + 12).to_le_bytes(), b"WEBPVP8L", &length.to_le_bytes(), &data].concat()
}

fn largest(admin: &Client, bytes: &[u8]) -> RgbaImage {
    let url = read(admin, &stored(admin, "a", bytes), "url(width: 2048, format: WEBP)");
    image::load_from_memory(&admin.fetch(&url["url"]).bytes).unwrap().into_rgba8()
}

#[test]
fn a_picture_past_a_limit_is_refused_with_that_limit() {
    let site = Site::new();
    let line = |width, height| encoded(halves(width, height), ImageFormat::Png);
    assert_eq!(size(&site, &line(30_000, 1), "PNG").dimensions(), (160, 1));
    assert_eq!(size(&site, &line(1, 30_000), "WEBP").dimensions(), (1, 16_383));
    assert_near(&size(&site, &with_groups(300), "PNG"), (8, 8), &[0, 0, 0, 255]);
    let mut gif = fixture("animated.gif");
    gif[6..8].copy_from_slice(&30_001_u16.to_le_bytes());
    for (bytes, cause) in [
        (line(30_001, 1), "on a side"),
        (line(1, 30_001), "on a side"),
        (gif, "on a side"),
        (progressive(8000, 4), "too much memory"),
        (with_groups(65_536), "too much memory"),
    ] {
        let reply = site.admin.upload("a", &bytes);
        assert!(reply.status == 422 && reply.body.contains(cause), "{cause}: {} {}", reply.status, reply.body);
    }
}

#[test]
fn shrinking_row_by_row_gives_what_shrinking_at_once_does() {
    let site = Site::new();
    let wave = |at: u32, length: f32| (128.0 + 100.0 * (at as f32 / length).sin()) as u8;
    for (width, height) in [(1, 1), (3, 5), (161, 333), (555, 1001)] {
        let image =
            RgbaImage::from_fn(width, height, |x, y| [wave(x, 5.0), wave(y, 3.0), wave(x + y, 9.0), 255].into());
        let small = size(&site, &encoded(image.clone(), ImageFormat::Png), "PNG");
        let expected = imageops::resize(&image, small.width(), small.height(), imageops::Lanczos3);
        assert!(small.iter().zip(expected.iter()).all(|(a, b)| a.abs_diff(*b) <= 2), "{width} by {height}");
        assert!(size(&site, &interlaced(&image), "PNG") == small, "{width} by {height}, interlaced");
    }
}

#[test]
fn a_progressive_photo_of_64_megapixels_is_resized() {
    let small = largest(&Site::new().admin, &progressive(8000, 3));
    assert_eq!(small.dimensions(), (2048, 2048));
    assert_near(&small, (2047, 2047), &[188, 188, 188, 255]);
}

#[test]
fn a_large_webp_is_shrunk_as_it_is_decoded() {
    let small = largest(&Site::new().admin, &fixture("large.webp"));
    assert_eq!(small.dimensions(), (2048, 1365));
    assert_near(&small, (8, 8), &[220, 20, 20, 255]);
    assert_near(&small, (2040, 1360), &[20, 20, 220, 255]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_largest_pictures_stay_within_the_budget() {
    let mut deep = Vec::new();
    let mut encoder = png::Encoder::new(&mut deep, 8000, 8000);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    let mut rows = encoder.write_header().unwrap();
    let mut stream = rows.stream_writer().unwrap();
    (0..8000).for_each(|_| stream.write_all(&[200; 8 * 8000]).unwrap());
    stream.finish().unwrap();
    rows.finish().unwrap();
    for bytes in [deep, progressive(8000, 3)] {
        let database = Database::sqlite();
        let server = Process::start(&database);
        let mebibytes = |field: &str| {
            let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
            status.split_once(field).unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
        };
        let (admin, before) = (server.admin(), mebibytes("VmRSS:"));
        assert_eq!(largest(&admin, &bytes).dimensions(), (2048, 2048));
        let grown = mebibytes("VmHWM:") - before;
        assert!(grown < 256, "{grown} MiB");
    }
}
