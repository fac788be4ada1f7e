//! The folder of a site, with the helpers that each generator's module uses to read it.

use std::{
    collections::HashSet,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{anyhow, ensure};
use globset::{GlobBuilder, GlobSet};
use serde_json::Value;
use walkdir::WalkDir;

use super::front_matter::{self, Fault};
use crate::transfer::{BadUtf8, Dates, Import, decoded, report::Place, site::Site};

/// The size limit of a configuration or data file.
const MAX_DATA_BYTES: u64 = 16 << 20;

pub struct Tree<'a, 'b> {
    pub run: &'a mut Import<'b>,
    pub root: &'a Path,
    pub site: Site,
    pub dates: Dates,
    /// The canonical path of the built site, whose files are no sources.
    pub output: Option<PathBuf>,
    /// Whether the built site will decide what is public.
    pub is_judged: bool,
    /// The files that were read as pages, by their paths in the site.
    pub opened: HashSet<PathBuf>,
}

impl Tree<'_, '_> {
    /// The first of `names` that is there with one of these extensions.
    pub fn find(&self, names: &[&str], extensions: &[&str]) -> Option<PathBuf> {
        let mut all = names
            .iter()
            .flat_map(|name| extensions.iter().map(move |extension| PathBuf::from(format!("{name}.{extension}"))));
        all.find(|path| self.holds(path))
    }

    /// Whether `path` exists inside the site. A symbolic link that leads outside does not count.
    pub fn holds(&self, path: impl AsRef<Path>) -> bool {
        self.root
            .join(path)
            .canonicalize()
            .is_ok_and(|real| self.site.folder.as_ref().is_some_and(|folder| real.starts_with(folder)))
    }

    /// Returns a file's text, or an empty string if it cannot be read.
    pub fn text(&self, path: impl AsRef<Path>) -> String {
        let mut text = String::new();
        if let Some(file) = self.holds(&path).then(|| fs::File::open(self.root.join(path)).ok()).flatten() {
            decoded(file, BadUtf8::Kept).take(MAX_DATA_BYTES).read_to_string(&mut text).ok();
        }
        text
    }

    /// Parses a YAML, TOML or JSON file. Such files decide what is public, so a fault ends the run.
    pub fn data(&self, path: &Path) -> anyhow::Result<Value> {
        let file = self.root.join(path);
        ensure!(
            file.metadata()?.len() <= MAX_DATA_BYTES,
            "{} is larger than {} MiB",
            file.display(),
            MAX_DATA_BYTES >> 20
        );
        let parse =
            if path.extension().is_some_and(|own| own == "toml") { front_matter::toml } else { front_matter::yaml };
        parse(&self.text(path))
            .map_err(|Fault(line, cause)| anyhow!("{}:{line}: it cannot be read: {cause}", file.display()))
    }

    /// The files under `folder`, by their paths in it, in the order of their names. Links to folders are not followed.
    pub fn files(&self, folder: impl AsRef<Path>) -> anyhow::Result<Vec<String>> {
        let (top, mut found) = (self.root.join(&folder), Vec::new());
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_output = || {
                entry.file_type().is_dir() && self.output.is_some() && entry.path().canonicalize().ok() == self.output
            };
            entry.depth() == 0
                || entry.file_name() != "node_modules"
                    && !entry.file_name().as_encoded_bytes().starts_with(b".")
                    && !is_output()
        };
        for entry in
            WalkDir::new(&top).sort_by_file_name().into_iter().filter_entry(is_wanted).filter(|_| self.holds(&folder))
        {
            let entry = entry?;
            if entry.path().is_file() {
                found.push(entry.path().strip_prefix(&top)?.to_string_lossy().replace('\\', "/"));
            }
        }
        Ok(found)
    }

    pub fn skip<T>(&mut self, path: impl AsRef<Path>, why: &str) -> Option<T> {
        self.run.report.skip(Place { file: &self.root.join(path), line: 1 }, why);
        None
    }

    pub fn note(&self, path: impl AsRef<Path>, what: &str) {
        self.run.report.note(Place { file: &self.root.join(path), line: 1 }, what);
    }

    /// Records that the files under `folder` were served at `prefix`.
    pub fn mount(&mut self, prefix: &str, folder: impl AsRef<Path>) {
        self.site.mounts.push((prefix.into(), self.root.join(folder)));
    }

    /// Notes where the site was, and returns the path that all its addresses begin with, without a last slash.
    pub fn was_at(&mut self, address: &str) -> String {
        self.site.url = url::Url::parse(address).ok().filter(url::Url::has_host);
        let path = self.site.url.as_ref().map_or(address, |url| url.path()).trim_matches('/');
        self.site.base = if path.is_empty() { String::new() } else { format!("/{path}") };
        self.site.base.clone()
    }

    /// Finds the string literal that a JavaScript configuration assigns to `name`.
    pub fn setting(&self, file: &Path, name: &str) -> Option<String> {
        let text = self.text(file);
        let mut all = pattern!(r#"(?m)(?:^\s*|[{,]\s*)["']?(\w+)["']?\s*:\s*["']([^"'\n]*)["']"#).captures_iter(&text);
        all.find(|found| found[1] == *name).map(|found| found[2].into())
    }
}

pub const SCRIPTS: &[&str] = &["js", "mjs", "cjs", "ts", "mts"];
/// How many of a permalink's placeholders are filled in. Each may stand for a long title.
pub const MAX_PLACEHOLDERS: usize = 32;
/// A longer glob can take seconds to compile, for each page.
const MAX_GLOB_BYTES: usize = 1000;

/// Compiles a glob. With `within_folder`, a single star stops at a slash.
pub fn glob(pattern: &str, within_folder: bool) -> Option<GlobSet> {
    let pattern = Some(pattern).filter(|pattern| pattern.len() <= MAX_GLOB_BYTES)?;
    // A set is used because a single matcher panics if its pattern cannot be compiled.
    GlobSet::new([GlobBuilder::new(pattern).literal_separator(within_folder).case_insensitive(true).build().ok()?]).ok()
}

/// A path's folders, and its file's name without the extension.
pub fn parts(path: &str) -> (Vec<&str>, &str) {
    let mut folders: Vec<_> = path.split('/').collect();
    let name = folders.pop().unwrap_or_default();
    (folders, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}
