//! No picture or film tells where it was taken.

use std::{fs, path::Path, process::Command};

use base64::{Engine, engine::general_purpose::STANDARD};
use image::ImageFormat;

use super::{encoded, formats::fixture, halves, stored};
use crate::support::*;

/// Uploading what is served gives the same file, so cleaning twice changes nothing.
#[track_caller]
pub(super) fn served(site: &Site, bytes: &[u8]) -> Vec<u8> {
    let file = stored(&site.admin, "a", bytes);
    let served = site.anyone.fetch(&file["url"]).bytes.to_vec();
    assert_eq!(stored(&site.admin, "a", &served), file);
    served
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn a_gif_keeps_only_its_frames_and_its_looping() {
    let once = fixture("animated.gif");
    let gif = [&once[..25], b"\x21\xff\x0bNETSCAPE2.0\x03\x01\0\0\0", &once[25..]].concat();
    let xmp = [&b"\x21\xff\x0bXMP DataXMP<x>48.85</x>\x01"[..], &Vec::from_iter((0..=255).rev()), b"\0"].concat();
    let tagged = [&gif[..gif.len() - 1], b"\x21\xfe\x0548.85\0", &xmp, b";48.85"].concat();
    assert_eq!(served(&Site::new(), &tagged), gif);
}

#[test]
fn an_avif_loses_its_exif_and_xmp() {
    let tagged = fixture("located.avif");
    let cleaned = served(&Site::new(), &tagged);
    for secret in [&b"Cameramaker"[..], b"48.85", b"Exif", b"rdf+xml"] {
        assert_eq!([holds(&tagged, secret), holds(&cleaned, secret)], [true, false]);
    }
    // The coded picture comes last.
    assert_eq!((cleaned.len(), cleaned.last_chunk::<30>()), (tagged.len(), tagged.last_chunk()));
}

#[test]
fn a_jpeg_loses_its_jfif_thumbnail() {
    let jpeg = encoded(halves(48, 32), ImageFormat::Jpeg);
    let with_thumbnail = [&jpeg[..4], &[0, 22], &jpeg[6..18], &[2, 1], b"thumbs", &jpeg[20..]].concat();
    assert_eq!(served(&Site::new(), &with_thumbnail), jpeg);
}

#[test]
fn an_svg_loses_its_metadata_and_that_of_its_photos() {
    let drawing = |metadata: &str, photo: &str| {
        let image = format!("<image href='data:image/jpeg;base64,{photo}'/>");
        [b"<svg><title>Caf\xe9</title>", metadata.as_bytes(), image.as_bytes(), b"</svg>\n"].concat()
    };
    let jpeg = encoded(halves(48, 32), ImageFormat::Jpeg);
    let mut located = STANDARD.encode([&jpeg[..2], b"\xff\xfe\0\x0748.85", &jpeg[2..]].concat());
    located.insert_str(76, "&#10;");
    let metadata = "<metadata><metadata/>48.85</metadata><x:xmpmeta>48.85</x:xmpmeta>";
    assert_eq!(served(&Site::new(), &drawing(metadata, &located)), drawing("", &STANDARD.encode(&jpeg)));
}

fn run(folder: &Path, line: &str) -> String {
    let mut words = line.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

#[test]
#[ignore = "needs ffmpeg and exiftool"]
fn exiftool_finds_no_place_and_ffmpeg_decodes_the_same_frames() {
    let site = Site::new();
    let folder = site.database.folder.path();
    let ffmpeg = |arguments: &str| run(folder, &format!("ffmpeg -v error {arguments}"));
    let (video, sound) = ("-f lavfi -i testsrc=d=1:s=64x48:r=5", "-f lavfi -i sine=d=1");
    let (film, place) = (format!("{video} {sound}"), "-metadata location=+48.8550+002.2900/");
    fs::write(folder.join("drone.srt"), "1\n00:00:00,000 --> 00:00:00,400\nF/2.8, GPS (2.2900, 48.8550, 19)\n")
        .unwrap();
    let fragments = "-frag_duration 300000 -movflags empty_moov";
    for (name, arguments) in [
        ("a.mp4", format!("{film} {place}")),
        ("turned.mp4", format!("-i a.mp4 -c copy -metadata:s:v rotate=90 {place} -movflags faststart")),
        ("fragments.mp4", format!("-i a.mp4 -c copy {place} {fragments}")),
        ("drone.mp4", "-i a.mp4 -i drone.srt -map_metadata -1 -c copy -c:s mov_text".into()),
        ("a.3gp", format!("-i a.mp4 -c copy {place}")),
        ("a.mov", format!("{film} {place}")),
        ("keys.mov", format!("{film} {place} -movflags use_metadata_tags")),
        ("a.m4a", format!("{sound} {place}")),
        ("a.webm", format!("{film} {place}")),
        ("a.ogv", format!("{film} -metadata filler={} {place}", "x".repeat(70_000))),
        ("xmp.mp4", film.clone()),
        ("xmp.gif", video.into()),
        ("xmp.avif", format!("{video} -frames:v 1 -cpu-used 8")),
    ] {
        ffmpeg(&format!("{arguments} {name}"));
        if name.starts_with("xmp") {
            run(folder, &format!("exiftool -GPSLatitude=48.855 -XMP:GPSLatitude=48.855 {name}"));
        }
        let both = [name.to_owned(), format!("served-{name}")];
        fs::write(folder.join(&both[1]), served(&site, &fs::read(folder.join(name)).unwrap())).unwrap();
        let tags = both.each_ref().map(|name| run(folder, &format!("exiftool -ee -a -u -n --System:all {name}")));
        assert_eq!(tags.each_ref().map(|tags| tags.contains("48.85")), [true, false], "{name}: {}", tags[1]);
        let [before, after] = both.map(|name| ffmpeg(&format!("-i {name} -f framemd5 -")));
        assert_eq!(before, after, "{name}");
    }
}
