//! Where a JPEG without an end marker ends. Only counting its blocks tells a whole one from one that is cut short,
//! since decoders fill in what is missing.

use std::ops::RangeInclusive;

use super::jpeg::{START_OF_SCAN, Segment, Segments};
use crate::within_limit;

/// The decoder takes no more. A scan of a few bytes can pass over every block.
const MAX_SCANS: usize = 100;

#[derive(Default)]
struct Frame<'a> {
    is_progressive: bool,
    dimensions: (usize, usize),
    components: Vec<Component>,
    /// Four for DC, and then four for AC.
    tables: [Huffman<'a>; 8],
    restart_interval: usize,
}

struct Component {
    id: u8,
    sampling: (usize, usize),
    /// A bit for each coefficient that has come in full precision.
    finished: u64,
    /// For each block, a bit for each coefficient that is not zero. Refining scans cannot be read without them.
    nonzero: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Huffman<'a> {
    /// How many codes there are of each length.
    counts: &'a [u8],
    symbols: &'a [u8],
}

struct Scan<'a> {
    bytes: &'a [u8],
    at: usize,
    byte: u8,
    bits_left: u8,
    /// How many more blocks have no further coefficient.
    empty_blocks: u32,
}

/// The offset just after the last block, if every block is there.
pub fn find(segments: Segments) -> Option<usize> {
    let (mut frame, mut scans) = (Frame::default(), 0);
    for Segment { marker, content, scan, scan_start } in segments {
        match marker {
            0xc0..=0xc2 if frame.components.is_empty() => frame.read_header(marker == 0xc2, content)?,
            0xc4 => frame.read_tables(content)?,
            0xdd => frame.restart_interval = u16::from_be_bytes(*content.first_chunk()?).into(),
            START_OF_SCAN if scans < MAX_SCANS => {
                let length = frame.pass_scan(content, scan)?;
                if frame.components.iter().all(|component| component.finished == u64::MAX) {
                    return Some(scan_start + length);
                }
                scans += 1;
            }
            0xc0..=0xcf | START_OF_SCAN => return None,
            _ => {}
        }
    }
    None
}

impl<'a> Frame<'a> {
    fn read_header(&mut self, is_progressive: bool, content: &[u8]) -> Option<()> {
        let [_, a, b, c, d, count @ 1..=4, ref components @ ..] = *content else { return None };
        let (width, height) =
            within_limit((u16::from_be_bytes([c, d]).into(), u16::from_be_bytes([a, b]).into())).ok()?;
        (self.is_progressive, self.dimensions) = (is_progressive, (width as usize, height as usize));
        for &[id, sampling, _] in components.as_chunks().0.get(..count.into())? {
            let sampling @ (1..=4, 1..=4) = (usize::from(sampling >> 4), usize::from(sampling & 15)) else {
                return None;
            };
            self.components.push(Component { id, sampling, finished: 0, nonzero: Vec::new() });
        }
        Some(())
    }

    fn read_tables(&mut self, mut content: &'a [u8]) -> Option<()> {
        while let Some(&place) = content.split_off_first() {
            let counts = content.split_off(..16)?;
            let symbols = content.split_off(..counts.iter().map(|&count| usize::from(count)).sum::<usize>())?;
            *self.tables.get_mut(usize::from(4 * (place >> 4) + (place & 15)))? = Huffman { counts, symbols };
        }
        Some(())
    }

    /// How many of `bytes` the scan takes.
    fn pass_scan(&mut self, header: &[u8], bytes: &[u8]) -> Option<usize> {
        let [1..=4, ref members @ .., first, last, precision] = *header else { return None };
        let (first, last, precision) = if self.is_progressive { (first, last, precision) } else { (0, 63, 0) };
        let member = |&[id, tables]: &[u8; 2]| {
            let index = self.components.iter().position(|component| component.id == id)?;
            Some((
                index,
                *self.tables.get(usize::from(tables >> 4))?,
                *self.tables.get(usize::from(4 + (tables & 15)))?,
            ))
        };
        let members: Vec<_> = members.as_chunks().0.iter().take(4).map(member).collect::<Option<_>>()?;
        let (is_alone, is_refining, ac_band) = (members.len() == 1, precision >> 4 != 0, first.max(1)..=last);
        let units = self.units(if is_alone { self.components[members[0].0].sampling } else { (1, 1) })?;
        if members.is_empty() || first > last || last > 63 || (first > 0 && !is_alone) {
            return None;
        }
        if first > 0 {
            self.components[members[0].0].nonzero.resize(units, 0);
        }
        let mut scan = Scan { bytes, at: 0, byte: 0, bits_left: 0, empty_blocks: 0 };
        for unit in 0..units {
            if unit > 0 && unit.checked_rem(self.restart_interval) == Some(0) {
                scan.restart()?;
            }
            for &(index, dc_table, ac_table) in &members {
                let Component { sampling, nonzero, .. } = &mut self.components[index];
                for _ in 0..if is_alone { 1 } else { sampling.0 * sampling.1 } {
                    if first == 0 {
                        let length = if is_refining { 1 } else { scan.symbol(dc_table)? };
                        scan.number(length.into())?;
                    }
                    if last > 0 {
                        scan.pass_ac(ac_table, &ac_band, is_refining, nonzero.get_mut(unit).unwrap_or(&mut 0))?;
                    }
                }
            }
        }
        for (index, ..) in members.into_iter().filter(|_| precision & 15 == 0) {
            self.components[index].finished |= mask(first, last);
        }
        Some(scan.at)
    }

    /// How many blocks a component with this sampling has.
    fn units(&self, sampling: (usize, usize)) -> Option<usize> {
        let most_across = self.components.iter().map(|component| component.sampling.0).max()?;
        let most_down = self.components.iter().map(|component| component.sampling.1).max()?;
        let (width, height) = self.dimensions;
        Some((width * sampling.0).div_ceil(8 * most_across) * (height * sampling.1).div_ceil(8 * most_down))
    }
}

impl Scan<'_> {
    /// One block's AC coefficients. A refining scan has a bit for each that is not zero already.
    fn pass_ac(
        &mut self,
        table: Huffman,
        band: &RangeInclusive<u8>,
        is_refining: bool,
        nonzero: &mut u64,
    ) -> Option<()> {
        let (mut at, last) = (*band.start(), *band.end());
        while at <= last && self.empty_blocks == 0 {
            let symbol = self.symbol(table)?;
            let (mut zeros, length) = (symbol >> 4, symbol & 15);
            if length == 0 && zeros < 15 {
                self.empty_blocks = (1 << zeros) + self.number(zeros.into())?;
                break;
            }
            self.number(length.into())?;
            while at <= last {
                if is_refining && *nonzero >> at & 1 == 1 {
                    self.number(1)?;
                } else if zeros > 0 {
                    zeros -= 1;
                } else {
                    *nonzero |= u64::from(length > 0) << at;
                    break;
                }
                at += 1;
            }
            at += 1;
        }
        if self.empty_blocks > 0 {
            self.empty_blocks -= 1;
            self.number(if is_refining { (*nonzero & mask(at, last)).count_ones() } else { 0 })?;
        }
        Some(())
    }

    fn symbol(&mut self, table: Huffman) -> Option<u8> {
        let (mut offset, mut shorter) = (0, 0);
        for count in table.counts.iter().map(|&count| usize::from(count)) {
            offset = 2 * offset + self.number(1)? as usize;
            if offset < count {
                return table.symbols.get(shorter + offset).copied();
            }
            (offset, shorter) = (offset - count, shorter + count);
        }
        None
    }

    fn number(&mut self, bits: u32) -> Option<u32> {
        let mut number = 0;
        for _ in 0..bits {
            if self.bits_left == 0 {
                (self.byte, self.at) = match *self.bytes.get(self.at..)? {
                    [0xff, 0, ..] => (0xff, self.at + 2),
                    [byte @ ..=0xfe, ..] => (byte, self.at + 1),
                    _ => return None,
                };
                self.bits_left = 8;
            }
            self.bits_left -= 1;
            number = number << 1 | u32::from(self.byte >> self.bits_left & 1);
        }
        Some(number)
    }

    fn restart(&mut self) -> Option<()> {
        let fill = self.bytes.get(self.at..)?.iter().position(|&byte| byte != 0xff)?;
        (self.at, self.bits_left, self.empty_blocks) = (self.at + fill + 1, 0, 0);
        (fill > 0 && matches!(self.bytes[self.at - 1], 0xd0..=0xd7)).then_some(())
    }
}

/// The bits from `first` to `last`, neither of which is over 63.
fn mask(first: u8, last: u8) -> u64 {
    u64::MAX << first & u64::MAX >> (63 - last)
}
