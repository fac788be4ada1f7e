//! Takes camera data out of a film in place. Nothing moves, so every offset within the file stays right.

mod boxes;
mod items;
mod mp4;
mod ogg;
mod samples;
mod tape;
mod webm;

use std::io;

use tape::{Medium, Tape};

use crate::Kind;

/// The most bytes that cleaning a film of any length holds.
pub const FILM_MEMORY: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub enum Soundness {
    Whole,
    /// It was cleaned as far as it could be read.
    Damaged,
}

/// An error is the disk's, and says nothing of the film.
pub fn clean_film(kind: Kind, file: &mut dyn Medium) -> io::Result<Soundness> {
    let mut tape = Tape::new(file)?;
    tape.attempt(|tape| match kind {
        Kind::Mp4 | Kind::Mov | Kind::M4a | Kind::Avif => mp4::clean(tape, kind),
        Kind::Webm => webm::clean(tape),
        Kind::Ogg => ogg::clean(tape),
        _ => Ok(()),
    })?;
    Ok(tape.soundness)
}
