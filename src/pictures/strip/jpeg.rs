//! The segments of a JPEG. Crates keep all that follows the first scan, and phones put further pictures and video there.

use image::metadata::Orientation;

use super::{EXIF_PREFIX, exif_of, jpeg_end, orientation};

pub const START_OF_SCAN: u8 = 0xda;
const START: &[u8] = b"\xff\xd8";
const END: &[u8] = b"\xff\xd9";
/// The name, the version and the density. A thumbnail's width, height and pixels follow.
const JFIF_BYTES: usize = 12;

pub struct Segment<'a> {
    pub marker: u8,
    pub content: &'a [u8],
    /// What follows a scan's header, up to the next marker that is no restart.
    pub scan: &'a [u8],
    /// The offset in the file of what follows `content`.
    pub scan_start: usize,
}

/// They stop at the end marker, or at a segment that is cut short.
pub struct Segments<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Segments<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, at: START.len() }
    }

    fn is_at_end_marker(&self) -> bool {
        self.bytes[self.at..].starts_with(END)
    }
}

impl<'a> Iterator for Segments<'a> {
    type Item = Segment<'a>;

    fn next(&mut self) -> Option<Segment<'a>> {
        self.at +=
            self.bytes[self.at..].windows(2).position(|pair| matches!(pair, [0xff, 0xc0..=0xcf | 0xd9..=0xfe]))?;
        let rest = &self.bytes[self.at..];
        let &[_, marker, high, low] = rest.first_chunk().filter(|_| !self.is_at_end_marker())?;
        let length = 2 + usize::from(u16::from_be_bytes([high, low]));
        let (content, after) = (rest.get(4..length)?, &rest[length..]);
        let next_marker = || after.windows(2).position(|pair| matches!(pair, [0xff, 0x01..=0xcf | 0xd8..=0xfe]));
        let scan = if marker == START_OF_SCAN { &after[..next_marker().unwrap_or(after.len())] } else { &[] };
        let scan_start = self.at + length;
        self.at = scan_start + scan.len();
        Some(Segment { marker, content, scan, scan_start })
    }
}

pub fn strip(bytes: &[u8]) -> Option<(Vec<u8>, Orientation)> {
    let picture = bytes.starts_with(START).then(|| without_trailer(bytes))??;
    let (mut kept, mut found) = (Vec::with_capacity(picture.len() + END.len()), None);
    kept.extend(START);
    for Segment { marker, content, scan, .. } in Segments::of(picture) {
        match marker {
            0xe0 if content.starts_with(b"JFIF\0") && content.len() > JFIF_BYTES + 2 => {
                append(&mut kept, marker, &[&content[..JFIF_BYTES], &[0, 0]].concat());
            }
            0xe0 if content.starts_with(b"JFIF\0") => append(&mut kept, marker, content),
            0xe1 if content.starts_with(EXIF_PREFIX) && found.is_none() => {
                if let Some(exif) = exif_of(*found.insert(orientation(Some(content)))) {
                    append(&mut kept, marker, &[EXIF_PREFIX, &exif].concat());
                }
            }
            0xe2 if content.starts_with(b"ICC_PROFILE\0") => append(&mut kept, marker, content),
            0xee if content.starts_with(b"Adobe") => append(&mut kept, marker, content),
            ..0xe0 => append(&mut kept, marker, content),
            _ => {}
        }
        kept.extend(scan);
    }
    kept.extend(END);
    Some((kept, found.unwrap_or(Orientation::NoTransforms)))
}

/// Some phones write no end marker before their trailer, which may hold another picture that has one.
fn without_trailer(bytes: &[u8]) -> Option<&[u8]> {
    let (mut segments, mut frames, mut end_of_scans) = (Segments::of(bytes), 0, None);
    for Segment { marker, scan, scan_start, .. } in &mut segments {
        frames += usize::from(matches!(marker, 0xc0..=0xc2));
        if marker == START_OF_SCAN {
            end_of_scans = Some(scan_start + scan.len());
        }
    }
    let marked_end = segments.is_at_end_marker().then_some(segments.at);
    let is_plain = frames == 1 && marked_end.is_some() && marked_end == end_of_scans;
    let end = if is_plain { marked_end } else { jpeg_end::find(Segments::of(bytes)).or(marked_end) };
    bytes.get(..end?)
}

fn append(file: &mut Vec<u8>, marker: u8, content: &[u8]) {
    file.extend([0xff, marker]);
    file.extend((content.len() as u16 + 2).to_be_bytes());
    file.extend(content);
}
