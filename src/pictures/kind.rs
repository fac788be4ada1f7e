//! The types of file that are taken, told by their first bytes, and by their names where bytes cannot tell.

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
    Mov,
    M4a,
    Zip,
    Text,
    Csv,
}

/// Each with its content type, which is stored, and its extensions, the usual one first.
const KINDS: [(Kind, &str, &[&str]); 16] = [
    (Kind::Jpeg, "image/jpeg", &["jpg", "jpeg"]),
    (Kind::Png, "image/png", &["png", "apng"]),
    (Kind::Webp, "image/webp", &["webp"]),
    (Kind::Gif, "image/gif", &["gif"]),
    (Kind::Avif, "image/avif", &["avif"]),
    (Kind::Svg, "image/svg+xml", &["svg"]),
    (Kind::Pdf, "application/pdf", &["pdf"]),
    (Kind::Mp4, "video/mp4", &["mp4", "m4v"]),
    (Kind::Webm, "video/webm", &["webm"]),
    (Kind::Mp3, "audio/mpeg", &["mp3"]),
    (Kind::Ogg, "audio/ogg", &["ogg", "oga", "ogv", "opus"]),
    (Kind::Mov, "video/quicktime", &["mov"]),
    (Kind::M4a, "audio/mp4", &["m4a", "m4b"]),
    (Kind::Zip, "application/zip", &["zip"]),
    (Kind::Text, "text/plain", &["txt"]),
    (Kind::Csv, "text/csv", &["csv"]),
];

/// These are ZIP inside, and would open in no program under a name that ends in `.zip`.
const ZIPPED_FORMATS: &[&str] = &[
    "docx", "docm", "dotx", "xlsx", "xlsm", "xlsb", "xltx", "pptx", "pptm", "ppsx", "potx", "vsdx", "odt", "ods",
    "odp", "odg", "pages", "numbers", "key", "epub", "xps", "kmz", "jar", "apk",
];
const HEIF_BRANDS: &[&[u8; 4]] = &[b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"];

impl Kind {
    pub const ALL: [Self; KINDS.len()] = {
        let (mut all, mut at) = ([Self::Jpeg; KINDS.len()], 0);
        while at < all.len() {
            all[at] = KINDS[at].0;
            at += 1;
        }
        all
    };

    /// A text can begin like any other format, so its name decides.
    pub fn of(name: &str, head: &[u8]) -> Result<Self, Fault> {
        let extension = name.trim().rsplit_once('.').map_or("", |(_, last)| last);
        let named = Self::of_extension(extension);
        if let Some(text) = named.filter(|kind| kind.is_text() && !head.is_empty()) {
            return Ok(text);
        }
        if infer::archive::is_zip(head) {
            if named == Some(Self::Zip) {
                return Ok(Self::Zip);
            }
            if let Some(format) = ZIPPED_FORMATS.iter().find(|format| format.eq_ignore_ascii_case(extension)) {
                return Err(Fault::Unsupported(Some(format)));
            }
        }
        match Self::of_bytes(head)? {
            // Many recorders give sound the brand of a film.
            Self::Mp4 if named == Some(Self::M4a) => Ok(Self::M4a),
            kind => Ok(kind),
        }
    }

    fn of_bytes(head: &[u8]) -> Result<Self, Fault> {
        if others::is_svg(head) {
            return Ok(Self::Svg);
        }
        if let [0, 0, high, low, b'f', b't', b'y', b'p', rest @ ..] = head {
            let length = usize::from(u16::from_be_bytes([*high, *low])).saturating_sub(8);
            return Self::of_brands(rest[..length.min(rest.len())].as_chunks().0);
        }
        match (infer::get(head).map(|found| found.extension()), head) {
            (Some(extension), _) => Self::of_extension(extension).ok_or(Fault::Unsupported(Some(extension))),
            // Layer III without a tag, of which the crate knows one version.
            (None, [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa, ..]) => Ok(Self::Mp3),
            (None, _) => Err(Fault::Unsupported(None)),
        }
    }

    /// Each camera maker has a brand of its own, so whatever is no still picture is a film.
    fn of_brands(brands: &[[u8; 4]]) -> Result<Self, Fault> {
        match brands.first().ok_or(Fault::Unsupported(None))? {
            _ if brands.iter().any(|brand| matches!(brand, b"avif" | b"avis")) => Ok(Self::Avif),
            main if HEIF_BRANDS.contains(&main) || brands.contains(b"mif1") => Err(Fault::Unsupported(Some("heif"))),
            b"crx " => Err(Fault::Unsupported(Some("cr3"))),
            b"qt  " => Ok(Self::Mov),
            b"M4A " | b"M4B " | b"F4A " => Ok(Self::M4a),
            _ => Ok(Self::Mp4),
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

    /// Whether it is in a container that can hold a film, and so goes through [`crate::clean_film`].
    pub fn may_be_film(self) -> bool {
        matches!(self, Self::Mp4 | Self::Mov | Self::M4a | Self::Webm | Self::Ogg)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Csv)
    }

    /// Whether a browser should save it rather than show it.
    pub fn is_download(self) -> bool {
        self.is_text() || self == Self::Zip
    }
}
