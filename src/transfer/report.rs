//! Progress, what needs attention, and the summary.

use std::{cell::RefCell, collections::HashMap, fmt, io::Write, path::Path};

use indicatif::{ProgressBar, ProgressStyle};

use super::site::Summary;
use crate::{domain::Error, features::Imported};

/// How many notes with one cause are printed.
const EXAMPLES: usize = 3;

pub struct Report {
    /// The progress bar, which is drawn only on a terminal.
    pub progress: ProgressBar,
    created: u64,
    updated: u64,
    unchanged: u64,
    skipped: u64,
    pub failed: u64,
    /// Present only when a whole site is imported.
    pub site: Option<Summary>,
    causes: RefCell<HashMap<String, Cause>>,
    /// Every failure, skip and note as a row of CSV, where those are asked for.
    rows: Option<RefCell<Vec<[String; 4]>>>,
}

/// The notes that differ only in their names and numbers.
struct Cause {
    /// How many causes were met before this one.
    rank: usize,
    count: usize,
    examples: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a Path,
    pub line: u64,
}

impl Report {
    pub const HEADER: [&str; 4] = ["file", "line", "kind", "message"];

    pub fn new(keeps_rows: bool) -> Self {
        let (progress, rows) = (progress_bar(0), keeps_rows.then(|| vec![Self::HEADER.map(String::from)].into()));
        Self {
            progress,
            created: 0,
            updated: 0,
            unchanged: 0,
            skipped: 0,
            failed: 0,
            site: None,
            causes: RefCell::default(),
            rows,
        }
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
        self.gather(place, "skipped", why.to_string());
    }

    /// Counts a skipped record without a message, for what nobody expects to be imported, such as a menu item.
    pub fn skip_silently(&mut self) {
        self.skipped += 1;
    }

    /// A failure is printed at once, and is never left out.
    pub fn fail(&mut self, place: Place, why: impl fmt::Display) {
        self.failed += 1;
        let line = self.record(place, "failed", why.to_string());
        self.progress.suspend(|| eprintln!("{line}"));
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
        self.gather(place, "note", what.to_string());
    }

    /// Prints a line of a dry run's plan.
    pub fn plan(&self, cells: &[&str]) {
        let cells: Vec<_> = cells.iter().map(|cell| printable(cell)).collect();
        self.progress.suspend(|| writeln!(std::io::stdout(), "{}", cells.join("\t")).ok());
    }

    /// Prints a few notes of each cause, and returns the rows if they were kept.
    pub fn finish(&mut self) -> Vec<[String; 4]> {
        self.progress.finish_and_clear();
        let mut causes = Vec::from_iter(self.causes.take().into_values());
        causes.sort_by_key(|cause| cause.rank);
        for Cause { count, examples, .. } in causes {
            examples.iter().for_each(|line| eprintln!("{line}"));
            if count > EXAMPLES {
                eprintln!("  {count} with this cause in all. --report FILE lists them.");
            }
        }
        self.rows.take().unwrap_or_default().into_inner()
    }

    fn gather(&self, place: Place, kind: &str, text: String) {
        let (mut causes, key) =
            (self.causes.borrow_mut(), pattern!(r"`[^`]*`(, `[^`]*`)*|\S*/\S*|\d+").replace_all(&text, "").into());
        let (rank, line) = (causes.len(), self.record(place, kind, text));
        let cause = causes.entry(key).or_insert(Cause { rank, count: 0, examples: Vec::new() });
        cause.count += 1;
        cause.examples.extend((cause.count <= EXAMPLES).then_some(line));
    }

    /// Keeps a row, and returns it as a line to print.
    fn record(&self, Place { file, line }: Place, kind: &str, text: String) -> String {
        let printed = printable(&format!("{}:{line}: {kind}: {text}", file.display()));
        if let Some(rows) = &self.rows {
            rows.borrow_mut().push([file.display().to_string(), line.to_string(), kind.into(), text]);
        }
        printed
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { created, updated, unchanged, skipped, failed, .. } = self;
        let records =
            format!("{created} created, {updated} updated, {unchanged} unchanged, {skipped} skipped, {failed} failed");
        let lines = self.site.as_ref().map_or(vec![records.clone()], |site| site.lines(&records));
        f.write_str(&Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n"))
    }
}

/// A file's text must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
