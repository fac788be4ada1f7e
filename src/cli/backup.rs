//! `perene backup` and `perene restore`.

use std::{
    fs::File,
    io::{BufReader, BufWriter},
    path::Path,
};

use anyhow::Context;
use tempfile::NamedTempFile;

use super::output;
use crate::features::{App, backup};

/// The file appears whole or not at all, and only its owner can read it.
pub async fn backup(app: &App, path: &Path) -> anyhow::Result<()> {
    output::ensure_replaceable(path, "a backup", backup::is_backup)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let file = NamedTempFile::new_in(folder).with_context(|| format!("No file can be made in {}", folder.display()))?;
    let rows = backup::dump(app, BufWriter::new(file.as_file())).await?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    println!("Wrote {rows} rows to {}.", path.display());
    Ok(())
}

pub async fn restore(app: &App, path: &Path) -> anyhow::Result<()> {
    let file = File::open(path).with_context(|| format!("{} cannot be read", path.display()))?;
    let rows = backup::load(app, BufReader::new(file)).await.context("Nothing was restored")?;
    println!("Restored {rows} rows from {}.", path.display());
    Ok(())
}
