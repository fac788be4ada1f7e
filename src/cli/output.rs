//! Keeps a mistyped path from overwriting a file, such as the database.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use anyhow::ensure;

/// A command replaces only an empty file, or one that it wrote before, as `is_ours` tells from the first line.
pub fn ensure_replaceable(path: &Path, what: &str, is_ours: fn(&str) -> bool) -> anyhow::Result<()> {
    if path.is_file() {
        let first_line = BufReader::new(File::open(path)?.take(4096)).lines().next();
        let may_replace = first_line.is_none_or(|line| line.is_ok_and(|line| is_ours(&line)));
        ensure!(may_replace, "{} exists and is not {what}. Choose another name", path.display());
    }
    Ok(())
}
