//! Blanks the samples of an MP4's tracks that are neither seen nor heard, where cameras log their position.
//!
//! The tracks themselves stay, since other tracks refer to them and a fragment's offsets can rest on theirs.

use std::{collections::HashMap, io, ops::Range};

use super::{
    boxes::Atom,
    tape::{Fields, Tape, malformed},
};

const MAX_DATA_BOXES: usize = 1 << 20;
const MAX_TRACKS: usize = 1 << 12;
const CAPTION_HEAD_BYTES: u64 = 1 << 10;
/// How drones and dashboard cameras write a position into captions, in lower case and without spaces.
const POSITION_MARKS: [&[u8]; 7] = [b"gps(", b"gps:", b"latitude:", b"gprmc,", b"gnrmc,", b"gpgga,", b"gngga,"];

pub struct Samples {
    /// The contents of the `mdat` boxes, in order. Nothing else is blanked, whatever a table says.
    data: Vec<Range<u64>>,
    /// The file's length, less what was claimed. It bounds the work on tables that name the same bytes many times.
    unclaimed: u64,
    tracks: HashMap<u64, Track>,
}

#[derive(Clone, Copy, Default)]
struct Track {
    content: Content,
    /// In its fragments.
    default_size: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Played,
    Captions,
    Metadata,
}

impl Samples {
    pub fn new(file_length: u64) -> Self {
        Self { data: Vec::new(), unclaimed: file_length, tracks: HashMap::new() }
    }

    pub fn add_data(&mut self, range: Range<u64>) -> io::Result<()> {
        (self.data.len() < MAX_DATA_BOXES).then(|| self.data.push(range)).ok_or_else(malformed)
    }

    /// As much of these bytes as lies in the `mdat` where they start.
    pub fn claim(&mut self, start: u64, length: u64) -> io::Result<Range<u64>> {
        let data = self.data.get(self.data.partition_point(|data| data.end <= start)).cloned();
        self.claim_within(&data.unwrap_or_default(), start, length)
    }

    pub fn claim_within(&mut self, data: &Range<u64>, start: u64, length: u64) -> io::Result<Range<u64>> {
        let range = if data.contains(&start) { start..start.saturating_add(length).min(data.end) } else { 0..0 };
        self.unclaimed = self.unclaimed.checked_sub(range.end - range.start).ok_or_else(malformed)?;
        Ok(range)
    }

    pub fn clean_movie(&mut self, tape: &mut Tape, movie: &Atom) -> io::Result<()> {
        let mut children = movie.children(tape)?;
        while let Some(child) = children.next(tape)? {
            match &child.name {
                b"trak" => tape.attempt(|tape| self.clean_track(tape, &child))?,
                b"mvex" => tape.attempt(|tape| self.read_defaults(tape, &child))?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn clean_fragment(&mut self, tape: &mut Tape, fragment: &Atom) -> io::Result<()> {
        let (mut children, mut end_of_data) = (fragment.children(tape)?, fragment.start);
        while let Some(child) = children.next(tape)? {
            if &child.name == b"traf" {
                end_of_data = self.clean_track_fragment(tape, &child, fragment.start, end_of_data)?;
            }
        }
        Ok(())
    }

    /// Dashboard cameras put positions between the samples, and list them in a `gps ` box.
    pub fn blank_gps_log(&mut self, tape: &mut Tape, list: &Atom) -> io::Result<()> {
        let (.., mut fields) = list.fields(tape)?;
        for _ in 0..fields.next(tape, 4)? {
            let entry = self.claim(fields.next(tape, 4)?, fields.next(tape, 4)?)?;
            if tape.head(&entry, 12)?.ends_with(b"freeGPS ") {
                tape.blank(entry)?;
            }
        }
        Ok(())
    }

    fn track(&mut self, id: u64) -> io::Result<&mut Track> {
        (self.tracks.len() < MAX_TRACKS).then(|| self.tracks.entry(id).or_default()).ok_or_else(malformed)
    }

    fn read_defaults(&mut self, tape: &mut Tape, extends: &Atom) -> io::Result<()> {
        let mut children = extends.children(tape)?;
        while let Some(child) = children.next(tape)? {
            if &child.name == b"trex" {
                let (.., mut fields) = child.fields(tape)?;
                let (id, _description_and_duration) = (fields.next(tape, 4)?, fields.next(tape, 8)?);
                self.track(id)?.default_size = fields.next(tape, 4)?;
            }
        }
        Ok(())
    }

    fn clean_track(&mut self, tape: &mut Tape, track: &Atom) -> io::Result<()> {
        let Some(media) = track.child(tape, b"mdia")? else { return Ok(()) };
        let Some(handler) = media.child(tape, b"hdlr")? else { return Ok(()) };
        let content = match tape.head(&handler.content, 12)?.get(8..).ok_or_else(malformed)? {
            b"vide" | b"auxv" | b"pict" | b"soun" | b"tmcd" | b"clcp" | b"subp" | b"MPEG" | b"m1a " => return Ok(()),
            b"text" | b"sbtl" | b"subt" => Content::Captions,
            _ => Content::Metadata,
        };
        let (version, _, mut header) = track.needed_child(tape, b"tkhd")?.fields(tape)?;
        let _times = header.next(tape, if version == 0 { 8 } else { 16 })?;
        self.track(header.next(tape, 4)?)?.content = content;
        let tables = media.needed_child(tape, b"minf")?.needed_child(tape, b"stbl")?;
        self.clean_chunks(tape, &tables, content)
    }

    fn clean_chunks(&mut self, tape: &mut Tape, tables: &Atom, content: Content) -> io::Result<()> {
        let (offsets, offset_bytes) = match (tables.child(tape, b"stco")?, tables.child(tape, b"co64")?) {
            (Some(offsets), _) => (offsets, 4),
            (None, Some(offsets)) => (offsets, 8),
            (None, None) => return Ok(()),
        };
        let ((.., mut offsets), mut sizes) = (offsets.fields(tape)?, Sizes::of(tape, tables)?);
        // A run gives its first chunk, and how many samples each chunk has from there on.
        let (.., mut runs) = tables.needed_child(tape, b"stsc")?.fields(tape)?;
        let (mut runs_left, mut samples_in_chunk) = (runs.next(tape, 4)?, 0);
        let mut next_run = runs.next_if(tape, runs_left > 0, 4)?;
        for chunk in 1..=offsets.next(tape, 4)? {
            while next_run.is_some_and(|first| first <= chunk) {
                (samples_in_chunk, _, runs_left) = (runs.next(tape, 4)?, runs.next(tape, 4)?, runs_left - 1);
                next_run = runs.next_if(tape, runs_left > 0, 4)?;
            }
            let (mut at, count) = (offsets.next(tape, offset_bytes)?, samples_in_chunk.min(sizes.left));
            sizes.left -= count;
            if sizes.common > 0 {
                self.clean_samples(tape, content, at, sizes.common, count)?;
                continue;
            }
            for _ in 0..count {
                let size = sizes.each.next(tape, sizes.field_bytes)?;
                at = self.clean_samples(tape, content, at, size, 1)?;
            }
        }
        Ok(())
    }

    /// Gives the end of its data, where that of the next may begin.
    fn clean_track_fragment(&mut self, tape: &mut Tape, part: &Atom, fragment: u64, previous: u64) -> io::Result<u64> {
        let (_, flags, mut header) = part.needed_child(tape, b"tfhd")?.fields(tape)?;
        let track = self.tracks.get(&header.next(tape, 4)?).copied().unwrap_or_default();
        let counts_from_fragment = flags & 0x2_0000 != 0;
        let base = header.next_if(tape, flags & 0x1 != 0, 8)?;
        let base = base.unwrap_or(if counts_from_fragment { fragment } else { previous });
        let _description_and_duration = header.next(tape, bytes_of(flags & 0xa))?;
        let default_size = header.next_if(tape, flags & 0x10 != 0, 4)?.unwrap_or(track.default_size);
        let (mut runs, mut at) = (part.children(tape)?, base);
        while let Some(run) = runs.next(tape)? {
            if &run.name != b"trun" {
                continue;
            }
            let (_, flags, mut fields) = run.fields(tape)?;
            let (count, has_sizes) = (fields.next(tape, 4)?, flags & 0x200 != 0);
            if let Some(offset) = fields.next_if(tape, flags & 0x1 != 0, 4)? {
                at = base.saturating_add_signed((offset as i32).into());
            }
            let _first_flags = fields.next(tape, bytes_of(flags & 0x4))?;
            if !has_sizes {
                at = self.clean_samples(tape, track.content, at, default_size, count)?;
                continue;
            }
            for _ in 0..count {
                let (_duration, size) = (fields.next(tape, bytes_of(flags & 0x100))?, fields.next(tape, 4)?);
                let _flags_and_delay = fields.next(tape, bytes_of(flags & 0xc00))?;
                at = self.clean_samples(tape, track.content, at, size, 1)?;
            }
        }
        Ok(at)
    }

    /// Samples of one size in a row. Gives their end.
    fn clean_samples(
        &mut self,
        tape: &mut Tape,
        content: Content,
        start: u64,
        size: u64,
        count: u64,
    ) -> io::Result<u64> {
        match content {
            Content::Played => {}
            Content::Metadata => tape.blank(self.claim(start, size * count)?)?,
            Content::Captions => {
                let all = self.claim(start, size * count)?;
                for at in all.clone().step_by(size.max(1) as usize) {
                    let caption = at..(at + size).min(all.end);
                    if tells_position(tape.head(&caption, CAPTION_HEAD_BYTES)?) {
                        tape.blank(caption)?;
                    }
                }
            }
        }
        Ok(start.saturating_add(size * count))
    }
}

/// The sizes of a track's samples.
struct Sizes {
    /// Zero where each has its own.
    common: u64,
    left: u64,
    each: Fields,
    field_bytes: u64,
}

impl Sizes {
    fn of(tape: &mut Tape, tables: &Atom) -> io::Result<Self> {
        let table = tables.child(tape, b"stsz")?.map_or_else(|| tables.needed_child(tape, b"stz2"), Ok)?;
        let (.., mut each) = table.fields(tape)?;
        let (common, field_bytes) = match (&table.name, each.next(tape, 4)?) {
            (b"stsz", common) => (common, 4),
            (_, bits @ (8 | 16)) => (0, bits / 8),
            _ => return Err(malformed()),
        };
        Ok(Self { common, left: each.next(tape, 4)?, each, field_bytes })
    }
}

/// Each flag that is set stands for a field of four bytes.
fn bytes_of(flags: u64) -> u64 {
    4 * u64::from(flags.count_ones())
}

fn tells_position(mut caption: Vec<u8>) -> bool {
    caption.retain(|&byte| byte != b' ');
    caption.make_ascii_lowercase();
    let is_number = |byte: &u8| byte.is_ascii_digit() || b"+-".contains(byte);
    POSITION_MARKS.iter().any(|mark| {
        caption.windows(mark.len() + 1).any(|found| found.starts_with(mark) && found.last().is_some_and(is_number))
    })
}
