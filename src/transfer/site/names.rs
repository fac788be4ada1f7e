//! Finds a page by the name of its file, without going through all of its namesakes for each link.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    path::{Component, Path, PathBuf},
};

use super::Page;
use crate::domain::Locale;

pub struct Names<'a> {
    pages: &'a [Page],
    /// Each page's path, reversed so that paths with the same ending sort together, and the page's index.
    by_ending: BTreeSet<(String, usize)>,
    /// The page that an ending was found to stand for, in each language.
    nearest: RefCell<HashMap<(String, Locale), Option<usize>>>,
}

impl<'a> Names<'a> {
    /// Only the `named` pages can be found.
    pub fn new(pages: &'a [Page], named: impl Iterator<Item = usize>) -> Self {
        let by_ending = named.map(|at| (backwards(&pages[at].file, &pages[at].locale), at)).collect();
        Self { pages, by_ending, nearest: RefCell::default() }
    }

    /// Finds the page beside `from`, or else the shallowest whose path ends in `name`. The language of `from` wins.
    pub fn find(&self, from: &Page, name: &str) -> Option<usize> {
        let rank =
            |(path, at): &&(String, usize)| (self.pages[*at].locale != from.locale, path.matches('/').count(), *at);
        let beside = backwards(&from.file.with_file_name(name.trim_end_matches('/')), &from.locale);
        if let Some((_, at)) = self.by_ending.range((beside.clone(), 0)..=(beside, usize::MAX)).min_by_key(rank) {
            return Some(*at);
        }
        let ending = Some(backwards(name.trim_matches('/').as_ref(), &from.locale)).filter(|own| !own.is_empty())?;
        *self.nearest.borrow_mut().entry((ending.clone(), from.locale.clone())).or_insert_with(|| {
            let all = self.by_ending.range((ending.clone(), 0)..).take_while(|(path, _)| path.starts_with(&ending));
            all.min_by_key(rank).map(|(_, at)| *at)
        })
    }
}

/// The parts of the file's plain path from the last to the first, each with a slash after it.
fn backwards(file: &Path, locale: &Locale) -> String {
    plain_path(file, locale).iter().rev().map(|part| part.to_string_lossy().into_owned() + "/").collect()
}

/// Resolves `.` and `..` in a path.
fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            Component::CurDir => {}
            other => tidy.push(other),
        }
        tidy
    })
}

/// Returns the path in lower case, and without an extension, a language, or a last `index`.
fn plain_path(file: &Path, locale: &Locale) -> PathBuf {
    let path = tidy(file).to_string_lossy().to_lowercase();
    let path = path
        .rsplit_once('.')
        .filter(|(_, last)| *last == "html" || crate::transfer::markdown::is_markdown_extension(last))
        .map_or(&*path, |(stem, _)| stem);
    let path = Path::new(path.strip_suffix(&format!(".{}", locale.as_str().to_lowercase())).unwrap_or(path));
    path.parent().filter(|_| path.ends_with("index") || path.ends_with("_index")).unwrap_or(path).into()
}
