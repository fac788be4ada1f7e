//! An Ogg film loses the comments of all its streams. A sound keeps its title and artist, as an MP3 does.

use std::{collections::HashMap, io};

use crc::{Algorithm, CRC_32_CKSUM, Crc};

use super::tape::{Tape, malformed};

const CHECKSUM: Crc<u32> = Crc::<u32>::new(&Algorithm { xorout: 0, ..CRC_32_CKSUM });
const HEADER_BYTES: usize = 27;
const BEGINS_STREAM: u8 = 2;
/// A shorter segment ends its packet.
const FULL_SEGMENT: usize = 255;
const MAX_STREAMS: usize = 1 << 12;

struct Codec {
    /// How a stream's first packet begins. The second has the comments.
    signature: &'static [u8],
    bytes_before_vendor: usize,
    is_video: bool,
    has_framing_bit: bool,
}

const CODECS: &[Codec] = &[
    Codec { signature: b"\x80theora", bytes_before_vendor: 7, is_video: true, has_framing_bit: false },
    Codec { signature: b"OVP80", bytes_before_vendor: 7, is_video: true, has_framing_bit: false },
    Codec { signature: b"\x01vorbis", bytes_before_vendor: 7, is_video: false, has_framing_bit: true },
    Codec { signature: b"OpusHead", bytes_before_vendor: 8, is_video: false, has_framing_bit: false },
    Codec { signature: b"\x7fFLAC", bytes_before_vendor: 4, is_video: false, has_framing_bit: false },
    Codec { signature: b"Speex   ", bytes_before_vendor: 0, is_video: false, has_framing_bit: false },
];

/// A stream's packet of comments, which may span many pages.
struct Comments {
    codec: &'static Codec,
    bytes_read: u64,
    end_of_vendor: u64,
}

pub fn clean(tape: &mut Tape) -> io::Result<()> {
    let (mut at, mut is_film, mut awaited) = (0, false, HashMap::new());
    // Streams begin, each on a page of its own, before any goes on.
    while at < tape.length {
        let mut page = match read_page(tape, at) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData && !is_film => break,
            page => page?,
        };
        let (header, rest) = page.split_at_mut(HEADER_BYTES);
        let (lengths, mut body) = rest.split_at_mut(header[26].into());
        let stream = [header[14], header[15], header[16], header[17]];
        if header[5] & BEGINS_STREAM != 0 {
            if let Some(codec) = CODECS.iter().find(|codec| body.starts_with(codec.signature)) {
                is_film |= codec.is_video;
                awaited.insert(stream, Comments { codec, bytes_read: 0, end_of_vendor: 0 });
            }
            if awaited.len() > MAX_STREAMS {
                return Err(malformed());
            }
        } else if !is_film {
            break;
        } else if let Some(comments) = awaited.get_mut(&stream) {
            for length in lengths.iter().map(|&length| usize::from(length)) {
                let segment = body.split_off_mut(..length).ok_or_else(malformed)?;
                if !comments.blank(segment) || length < FULL_SEGMENT {
                    awaited.remove(&stream);
                    break;
                }
            }
            page[22..26].fill(0);
            let checksum = CHECKSUM.checksum(&page);
            page[22..26].copy_from_slice(&checksum.to_le_bytes());
            tape.write(at, &page)?;
        }
        at += page.len() as u64;
    }
    Ok(())
}

fn read_page(tape: &mut Tape, at: u64) -> io::Result<Vec<u8>> {
    let [b'O', b'g', b'g', b'S', .., segments] = tape.array::<HEADER_BYTES>(at)? else { return Err(malformed()) };
    let lengths = tape.head(&(at + HEADER_BYTES as u64..u64::MAX), segments.into())?;
    let body_bytes: u64 = lengths.iter().map(|&length| u64::from(length)).sum();
    tape.head(&(at..u64::MAX), (HEADER_BYTES + lengths.len()) as u64 + body_bytes)
}

impl Comments {
    /// Leaves the vendor's name, and a count of no comments. False where the packet is no comments after all.
    fn blank(&mut self, segment: &mut [u8]) -> bool {
        if self.bytes_read == 0 {
            // VP8 may go straight on to its frames.
            let is_frame = self.codec.signature == b"OVP80" && !segment.starts_with(b"OVP80");
            let vendor = segment.get(self.codec.bytes_before_vendor..).and_then(<[u8]>::first_chunk);
            let Some(&vendor_bytes) = vendor.filter(|_| !is_frame) else { return false };
            self.end_of_vendor =
                self.codec.bytes_before_vendor as u64 + 4 + u64::from(u32::from_le_bytes(vendor_bytes));
        }
        for byte in segment {
            if self.bytes_read >= self.end_of_vendor {
                *byte = u8::from(self.codec.has_framing_bit && self.bytes_read == self.end_of_vendor + 4);
            }
            self.bytes_read += 1;
        }
        true
    }
}
