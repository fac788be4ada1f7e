//! Progress, a line for each record that needs attention, and the summary.

use std::{collections::BTreeMap, fmt, io::Write, path::Path};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{domain::Error, features::Imported};

pub struct Report {
    /// The progress bar, which is drawn only on a terminal.
    pub progress: ProgressBar,
    created: u64,
    updated: u64,
    unchanged: u64,
    skipped: u64,
    pub failed: u64,
    /// Further counts, present only when a whole site is imported.
    pub site: Option<SiteCounts>,
}

#[derive(Default)]
pub struct SiteCounts {
    pub files: u64,
    pub files_left: u64,
    /// How often each piece of markup was not converted.
    pub left: BTreeMap<String, u64>,
    pub addresses: u64,
    pub resolving: u64,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a Path,
    pub line: u64,
}

impl Report {
    pub fn new() -> Self {
        Self { progress: progress_bar(0), created: 0, updated: 0, unchanged: 0, skipped: 0, failed: 0, site: None }
    }

    pub fn imported(&mut self, place: Place, outcome: Imported) {
        match outcome {
            Imported::Created => self.created += 1,
            Imported::Updated => self.updated += 1,
            Imported::Unchanged => self.unchanged += 1,
            Imported::EditedSince => self.skip(place, "It was edited in Perene, and stays as it is."),
        }
    }

    pub fn skip(&mut self, place: Place, why: impl fmt::Display) {
        self.skipped += 1;
        self.say(place, "skipped", why);
    }

    /// Counts a skipped record without a message, for what nobody expects to be imported, such as a menu item.
    pub fn skip_silently(&mut self) {
        self.skipped += 1;
    }

    pub fn fail(&mut self, place: Place, why: impl fmt::Display) {
        self.failed += 1;
        self.say(place, "failed", why);
    }

    /// A record's own fault is reported, and the run goes on. A failure of the database or of a service ends it.
    pub fn refuse(&mut self, place: Place, error: Error) -> Result<(), Error> {
        if error.cause().is_some() {
            return Err(error);
        }
        self.fail(place, error);
        Ok(())
    }

    pub fn note(&self, place: Place, what: impl fmt::Display) {
        self.say(place, "note", what);
    }

    /// Prints a line of a dry run's plan.
    pub fn plan(&self, cells: &[&str]) {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace(char::is_control, " ")).collect();
        self.progress.suspend(|| writeln!(std::io::stdout(), "{}", cells.join("\t")).ok());
    }

    fn say(&self, place: Place, kind: &str, text: impl fmt::Display) {
        // A file's text must not be able to drive the terminal.
        let line = format!("{}:{}: {kind}: {text}", place.file.display(), place.line).replace(char::is_control, " ");
        self.progress.suspend(|| eprintln!("{line}"));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { created, updated, unchanged, skipped, failed, .. } = self;
        write!(f, "{created} created, {updated} updated, {unchanged} unchanged, {skipped} skipped, {failed} failed")?;
        let Some(SiteCounts { files, files_left, left, addresses, resolving }) = &self.site else { return Ok(()) };
        write!(f, "; {files} files carried, {files_left} not")?;
        if !left.is_empty() {
            let each: Vec<_> = left.iter().map(|(name, count)| format!("{name} ({count})")).collect();
            write!(f, "; left unconverted: {}", each.join(", "))?;
        }
        write!(f, "; {resolving} of {addresses} old addresses resolve")
    }
}

pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
