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
pub async fn backup(app: &App, path: &Path, with_media: bool) -> anyhow::Result<()> {
    output::ensure_replaceable(path, "a backup", backup::is_backup)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let file = NamedTempFile::new_in(folder).with_context(|| format!("No file can be made in {}", folder.display()))?;
    let contents = backup::dump(app, BufWriter::new(file.as_file()), with_media).await?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    println!("Wrote {} to {}.", describe(contents), path.display());
    Ok(())
}

pub async fn restore(app: &App, path: &Path) -> anyhow::Result<()> {
    let file = File::open(path).with_context(|| format!("{} cannot be read", path.display()))?;
    let contents = backup::load(app, BufReader::new(file)).await.context("Nothing was restored")?;
    println!("Restored {} from {}.", describe(contents), path.display());
    Ok(())
}

fn describe(backup::Contents { rows, files }: backup::Contents) -> String {
    if files == 0 { format!("{rows} rows") } else { format!("{rows} rows and {files} files") }
}
