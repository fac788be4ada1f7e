//! The lines of a backup as they are written, with their checksum.

use std::{
    fs::File,
    io::{BufWriter, Seek, SeekFrom, Write},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Line;

pub(super) struct Output<'a> {
    file: BufWriter<&'a File>,
    checksum: Sha256,
}

/// A place in the output to which it can be cut back.
pub(super) struct Mark(u64, Sha256);

impl<'a> Output<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        Self { file: BufWriter::new(file), checksum: Sha256::new() }
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.line(&Line::End { sha256: STANDARD.encode(self.checksum.clone().finalize()) })?;
        Ok(self.file.flush()?)
    }

    pub(super) fn mark(&mut self) -> anyhow::Result<Mark> {
        Ok(Mark(self.file.stream_position()?, self.checksum.clone()))
    }

    pub(super) fn cut_back(&mut self, Mark(position, checksum): Mark) -> anyhow::Result<()> {
        self.checksum = checksum;
        self.file.seek(SeekFrom::Start(position))?;
        Ok(self.file.get_ref().set_len(position)?)
    }

    pub(super) fn line(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.checksum.update(&line);
        Ok(self.file.write_all(&line)?)
    }
}
