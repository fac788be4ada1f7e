//! A WebM loses its tags and attachments. Their elements stay, filled with padding, since its index points at them.

use std::{io, ops::Range};

use super::{
    Soundness,
    tape::{Tape, malformed},
};

const HEADER: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const CLUSTER: u64 = 0x1f43_b675;
const TAGS: u64 = 0x1254_c367;
const ATTACHMENTS: u64 = 0x1941_a469;
const VOID: u64 = 0xec;

/// Recorders write segments and clusters of unknown length, so their children are read as if they followed them.
pub fn clean(tape: &mut Tape) -> io::Result<()> {
    let (mut at, mut end_of_segment) = (0, None);
    while at < tape.length {
        if end_of_segment == Some(at) && !tape.head(&(at..tape.length), 4)?.eq(&HEADER.to_be_bytes()[4..]) {
            return pad(tape, at..tape.length);
        }
        let (id, id_bytes) = number(tape, at)?;
        let (marked_length, length_bytes) = number(tape, at + id_bytes)?;
        let (start, unknown) = (at + id_bytes + length_bytes, (1 << (7 * length_bytes)) - 1);
        let end = Some(marked_length & unknown).filter(|&length| length != unknown).map(|length| start + length);
        if end.is_some_and(|end| end > tape.length) {
            tape.soundness = Soundness::Damaged;
        }
        at = match (id, end.map(|end| end.min(tape.length))) {
            (SEGMENT, _) => {
                end_of_segment = end;
                start
            }
            (CLUSTER, None) => start,
            (TAGS | ATTACHMENTS, Some(end)) => pad(tape, start..end).map(|()| end)?,
            (VOID, Some(end)) => tape.blank(start..end).map(|()| end)?,
            (_, end) => end.ok_or_else(malformed)?,
        };
    }
    Ok(())
}

/// With the bit that marks its length, and that length.
fn number(tape: &mut Tape, at: u64) -> io::Result<(u64, u64)> {
    let [first @ 1..=0xff] = tape.array(at)? else { return Err(malformed()) };
    let length = u64::from(first.leading_zeros()) + 1;
    Ok((tape.head(&(at..at + length), length)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)), length))
}

/// Fills `range` with one void element.
fn pad(tape: &mut Tape, range: Range<u64>) -> io::Result<()> {
    let header = match range.end - range.start {
        0..2 => Vec::new(),
        length @ 2..9 => vec![VOID as u8, 0x80 | (length - 2) as u8],
        length => [&[VOID as u8][..], &(1 << 56 | (length - 9)).to_be_bytes()].concat(),
    };
    tape.write(range.start, &header)?;
    tape.blank(range.start + header.len() as u64..range.end)
}
