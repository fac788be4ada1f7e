//! The boxes of MP4, QuickTime and AVIF. QuickTime's word for one is atom.

use std::{io, ops::Range};

use super::{
    Soundness,
    tape::{Fields, Tape, malformed},
};

const HEADER_BYTES: u64 = 8;

pub type Name = [u8; 4];

pub struct Atom {
    pub name: Name,
    pub start: u64,
    /// No further than its parent goes.
    pub content: Range<u64>,
    /// Whether its length is impossible, or longer than its parent's.
    pub is_broken: bool,
}

/// What is left of a row of boxes.
pub struct Atoms(pub Range<u64>);

impl Atoms {
    /// A broken one makes the film damaged.
    pub fn next(&mut self, tape: &mut Tape) -> io::Result<Option<Atom>> {
        let atom = self.next_even_if_broken(tape)?;
        if atom.as_ref().is_some_and(|atom| atom.is_broken) {
            tape.soundness = Soundness::Damaged;
        }
        Ok(atom)
    }

    pub fn next_even_if_broken(&mut self, tape: &mut Tape) -> io::Result<Option<Atom>> {
        let (start, room) = (self.0.start, self.0.end.saturating_sub(self.0.start));
        if room < HEADER_BYTES {
            return Ok(None);
        }
        let [a, b, c, d, name @ ..] = tape.array::<8>(start)?;
        let (header, length) = match u32::from_be_bytes([a, b, c, d]) {
            0 => (HEADER_BYTES, room),
            1 if room >= 2 * HEADER_BYTES => (2 * HEADER_BYTES, u64::from_be_bytes(tape.array(start + HEADER_BYTES)?)),
            length => (HEADER_BYTES, length.into()),
        };
        let is_broken = !(header..=room).contains(&length);
        self.0.start += if is_broken { room } else { length };
        Ok(Some(Atom { name, start, content: start + header..self.0.start, is_broken }))
    }
}

impl Atom {
    /// Those of a `meta` follow its version and flags, which QuickTime leaves out.
    pub fn children(&self, tape: &mut Tape) -> io::Result<Atoms> {
        let has_version = &self.name == b"meta" && tape.head(&self.content, 4)? == [0; 4];
        Ok(Atoms(self.content.start + if has_version { 4 } else { 0 }..self.content.end))
    }

    pub fn child(&self, tape: &mut Tape, name: &Name) -> io::Result<Option<Self>> {
        let mut children = self.children(tape)?;
        while let Some(child) = children.next(tape)? {
            if &child.name == name {
                return Ok(Some(child));
            }
        }
        Ok(None)
    }

    pub fn needed_child(&self, tape: &mut Tape, name: &Name) -> io::Result<Self> {
        self.child(tape, name)?.ok_or_else(malformed)
    }

    /// Its version, its flags, and the fields after them.
    pub fn fields(&self, tape: &mut Tape) -> io::Result<(u64, u64, Fields)> {
        let mut fields = Fields::of(&self.content);
        Ok((fields.next(tape, 1)?, fields.next(tape, 3)?, fields))
    }

    /// Makes it padding. Padding itself is blanked, since editors leave old metadata there.
    pub fn erase(&self, tape: &mut Tape) -> io::Result<()> {
        if !matches!(&self.name, b"skip" | b"wide") {
            tape.write(self.start + 4, b"free")?;
        }
        tape.blank(self.content.clone())
    }
}
