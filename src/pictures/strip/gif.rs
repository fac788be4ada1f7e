//! A GIF keeps its frames, their timing, its looping and its colour profile.

const IMAGE: u8 = 0x2c;
const EXTENSION: u8 = 0x21;
const TRAILER: u8 = 0x3b;
const GRAPHIC_CONTROL: u8 = 0xf9;
const APPLICATION: u8 = 0xff;
/// Each after its length.
const KEPT_APPLICATIONS: [&[u8]; 3] = [b"\x0bNETSCAPE2.0", b"\x0bANIMEXTS1.0", b"\x0bICCRGBG1012"];

pub fn strip(bytes: &[u8]) -> Option<Vec<u8>> {
    let (header, mut rest) = bytes.split_at_checked(13 + palette_bytes(*bytes.get(10)?))?;
    let mut kept = Vec::with_capacity(bytes.len());
    kept.extend(header);
    loop {
        let (mut end, is_needed) = match rest {
            [] => return Some(kept),
            [TRAILER, ..] => break,
            [IMAGE, ..] => (11 + palette_bytes(*rest.get(9)?), true),
            [EXTENSION, APPLICATION, data @ ..] => (2, KEPT_APPLICATIONS.iter().any(|name| data.starts_with(name))),
            [EXTENSION, label, ..] => (2, *label == GRAPHIC_CONTROL),
            _ => return None,
        };
        while let length @ 1.. = *rest.get(end)? {
            end += 1 + usize::from(length);
        }
        let block = rest.split_off(..=end)?;
        if is_needed {
            kept.extend(block);
        }
    }
    kept.push(TRAILER);
    Some(kept)
}

fn palette_bytes(flags: u8) -> usize {
    if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) }
}
