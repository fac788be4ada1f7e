//! A file that is read and overwritten at any offset, a little at a time.

use std::{
    io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write},
    ops::Range,
};

use super::Soundness;

const BLANKED_AT_ONCE: u64 = 64 << 10;
const FIELDS_AT_ONCE: u64 = 4 << 10;

pub trait Medium: Read + Write + Seek {}

impl<T: Read + Write + Seek> Medium for T {}

pub struct Tape<'a> {
    file: BufReader<&'a mut dyn Medium>,
    position: u64,
    pub length: u64,
    pub soundness: Soundness,
}

/// Big-endian numbers in a row. Each has its own buffer, so that several tables can be read side by side.
pub struct Fields {
    unread: Range<u64>,
    ahead: std::vec::IntoIter<u8>,
}

pub fn malformed() -> io::Error {
    ErrorKind::InvalidData.into()
}

impl<'a> Tape<'a> {
    pub fn new(file: &'a mut dyn Medium) -> io::Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        Ok(Self { file: BufReader::new(file), position: length, length, soundness: Soundness::Whole })
    }

    /// Notes a part that is [`malformed`] and goes on, so that the other parts are still cleaned.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        match work(self) {
            Err(error) if error.kind() == ErrorKind::InvalidData => self.soundness = Soundness::Damaged,
            other => other?,
        }
        Ok(())
    }

    /// Runs `work` on a part that is about to go, and whose damage is therefore none of the film's.
    pub fn leniently(&mut self, work: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let before = self.soundness;
        self.attempt(work).map(|()| self.soundness = before)
    }

    /// The first bytes of `range`, and no more than `most`.
    pub fn head(&mut self, range: &Range<u64>, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.saturating_sub(range.start).min(most) as usize];
        self.read_into(range.start, &mut bytes).map(|()| bytes)
    }

    pub fn array<const N: usize>(&mut self, at: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_into(at, &mut bytes).map(|()| bytes)
    }

    pub fn write(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        if self.head(&(at..at + bytes.len() as u64), u64::MAX)? != bytes {
            self.file.seek(SeekFrom::Start(at))?;
            self.file.get_mut().write_all(bytes)?;
        }
        Ok(())
    }

    pub fn blank(&mut self, range: Range<u64>) -> io::Result<()> {
        let zeros = vec![0; range.end.saturating_sub(range.start).min(BLANKED_AT_ONCE) as usize];
        for at in range.clone().step_by(BLANKED_AT_ONCE as usize) {
            self.write(at, &zeros[..(range.end - at).min(BLANKED_AT_ONCE) as usize])?;
        }
        Ok(())
    }

    fn read_into(&mut self, at: u64, bytes: &mut [u8]) -> io::Result<()> {
        let end = at.checked_add(bytes.len() as u64).filter(|&end| end <= self.length).ok_or_else(malformed)?;
        self.file.seek_relative(at as i64 - self.position as i64)?;
        self.position = end;
        self.file.read_exact(bytes)
    }
}

impl Fields {
    pub fn of(range: &Range<u64>) -> Self {
        Self { unread: range.clone(), ahead: Vec::new().into_iter() }
    }

    pub fn position(&self) -> u64 {
        self.unread.start - self.ahead.len() as u64
    }

    /// Of a field that is longer than eight bytes, the last eight.
    pub fn next(&mut self, tape: &mut Tape, bytes: u64) -> io::Result<u64> {
        let mut number = 0;
        for _ in 0..bytes {
            if self.ahead.len() == 0 {
                self.ahead = tape.head(&self.unread, FIELDS_AT_ONCE)?.into_iter();
                self.unread.start += self.ahead.len() as u64;
            }
            number = number << 8 | u64::from(self.ahead.next().ok_or_else(malformed)?);
        }
        Ok(number)
    }

    pub fn next_if(&mut self, tape: &mut Tape, is_there: bool, bytes: u64) -> io::Result<Option<u64>> {
        is_there.then(|| self.next(tape, bytes)).transpose()
    }
}
