//! `perene backup`, `perene restore` and `perene take-over`.

use std::{
    fs::{self, File},
    io::BufReader,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use tempfile::NamedTempFile;

use super::output;
use crate::features::{
    App,
    backup::{self, Contents},
    media::ownership,
};

/// The prefix of a backup's file name while it is being written.
const UNFINISHED: &str = ".perene-backup-";

#[derive(clap::Args)]
pub struct Restore {
    file: PathBuf,
    /// Own the media store even though it holds files, since the database that had it is out of use
    #[arg(long)]
    take_over: bool,
    /// Make a copy for testing: its webhooks are paused, and no token of the original works
    #[arg(long, conflicts_with = "take_over")]
    as_copy: bool,
}

/// Writes a backup atomically, readable only by its owner. If it lacks a media file, it replaces no earlier backup.
pub async fn backup(app: &App, path: &Path, with_media: bool) -> anyhow::Result<ExitCode> {
    output::ensure_replaceable(path, "a backup", backup::is_backup)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let file = begin_file(folder).with_context(|| format!("No file can be made in {}", folder.display()))?;
    let contents = backup::dump(app, file.as_file(), with_media).await?;
    file.as_file().sync_all()?;

    let is_whole = contents.lost.is_empty();
    let path = if is_whole || !path.exists() { path.into() } else { path.with_added_extension("incomplete") };
    output::ensure_replaceable(&path, "a backup", backup::is_backup)?;
    file.persist(&path)?;
    println!("Wrote {} to {}.", describe(&contents), path.display());
    report_lost("This backup lacks", &contents);
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Removes what interrupted backups have left in `folder`. A backup that still runs holds a lock on its file.
fn begin_file(folder: &Path) -> std::io::Result<NamedTempFile> {
    // The folder's lock keeps another backup from finding the new file before that is locked.
    let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_abandoned = || File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) && is_abandoned() {
            fs::remove_file(entry.path()).ok();
        }
    }
    let file = NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
    // Where a file system has no locks, no other backup takes the file for abandoned either.
    file.as_file().lock().ok();
    Ok(file)
}

pub async fn restore(app: &App, Restore { file: path, take_over, as_copy }: Restore) -> anyhow::Result<()> {
    let file = File::open(&path).with_context(|| format!("{} cannot be read", path.display()))?;
    let was_vacant = ownership::is_vacant(app).await;
    let contents = backup::load(app, BufReader::new(file), as_copy).await.context("Nothing was restored")?;
    println!("Restored {} from {}.", describe(&contents), path.display());
    report_lost("The backup lacks", &contents);
    if was_vacant || take_over && app.has_media_store() {
        ownership::take_over(app).await.context("The media store was not claimed. Run `perene take-over`")?;
    } else if app.has_media_store() {
        eprintln!("{}", ownership::NOT_THE_OWNER);
    }
    Ok(())
}

pub async fn take_over(app: &App) -> anyhow::Result<()> {
    ownership::take_over(app).await?;
    println!("This database owns its media store. No other erases files from it.");
    Ok(())
}

fn describe(Contents { rows, files, .. }: &Contents) -> String {
    if *files == 0 { format!("{rows} rows") } else { format!("{rows} rows and {files} files") }
}

fn report_lost(opening: &str, contents: &Contents) {
    for file in &contents.lost {
        // A backup's text must not be able to drive the terminal.
        eprintln!("{opening} {}. Uploading the file again mends it.", file.replace(char::is_control, " "));
    }
}
