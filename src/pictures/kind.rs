//! The types of file that are taken, told by their first bytes.

use crate::{Fault, others};

/// Enough for any licence that stands before an SVG's first element.
pub const HEAD_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Jpeg,
    Png,
    Webp,
    Gif,
    Avif,
    Svg,
    Pdf,
    Mp4,
    Webm,
    Mp3,
    Ogg,
}

/// Each with its content type, which is stored, and its extensions, the usual one first.
const KINDS: &[(Kind, &str, &[&str])] = &[
    (Kind::Jpeg, "image/jpeg", &["jpg", "jpeg"]),
    (Kind::Png, "image/png", &["png", "apng"]),
    (Kind::Webp, "image/webp", &["webp"]),
    (Kind::Gif, "image/gif", &["gif"]),
    (Kind::Avif, "image/avif", &["avif"]),
    (Kind::Svg, "image/svg+xml", &["svg"]),
    (Kind::Pdf, "application/pdf", &["pdf"]),
    (Kind::Mp4, "video/mp4", &["mp4", "m4v", "m4a"]),
    (Kind::Webm, "video/webm", &["webm"]),
    (Kind::Mp3, "audio/mpeg", &["mp3"]),
    (Kind::Ogg, "audio/ogg", &["ogg", "oga", "ogv", "opus"]),
];

impl Kind {
    pub fn of(head: &[u8]) -> Result<Self, Fault> {
        if others::is_svg(head) {
            return Ok(Self::Svg);
        }
        match (infer::get(head).map(|found| found.extension()), head) {
            (Some(extension), _) => Self::of_extension(extension).ok_or(Fault::Unsupported(Some(extension))),
            // Layer III without a tag, of which the crate knows one version.
            (None, [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa, ..]) => Ok(Self::Mp3),
            (None, _) => Err(Fault::Unsupported(None)),
        }
    }

    pub fn of_extension(extension: &str) -> Option<Self> {
        KINDS.iter().find(|(_, _, own)| own.iter().any(|own| own.eq_ignore_ascii_case(extension))).map(|row| row.0)
    }

    pub fn of_content_type(content_type: &str) -> Option<Self> {
        KINDS.iter().find(|(_, own, _)| *own == content_type).map(|row| row.0)
    }

    pub fn content_type(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub fn extension(self) -> &'static str {
        KINDS[self as usize].2[0]
    }

    pub fn is_image(self) -> bool {
        self.content_type().starts_with("image/")
    }
}
