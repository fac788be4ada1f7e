//! Which files of a site are pages, and what their paths say about them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{
    domain::{Locale, Time},
    transfer::dates,
};

const EXTENSIONS: &[&str] = &["md", "markdown", "mdown", "mkd", "mdx"];
/// Folders at the top of a site that hold its machinery or its output.
const NOT_CONTENT: &[&str] = &["_site", "_includes", "_layouts", "archetypes", "dist", "layouts", "themes", "vendor"];

/// What the files that mark the top of a site start with. Elsewhere, `themes` is a folder like any other.
const SITE_FILES: &[&str] = &["_config.", "hugo.", "config.", "astro.config."];

pub struct PathFacts {
    /// The file's name, or its folder's for `index.md`, without locale, date and extension.
    pub name: String,
    pub locale: Option<Locale>,
    pub date: Option<Time>,
    pub is_draft: bool,
    /// The whole path without its locale, which tells apart pages of one name.
    pub place: String,
}

/// In the order of their names. Links to folders are not followed.
pub fn pages_under(root: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    let mut top = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_site = top.any(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == "_layouts" || !is_page(&path) && SITE_FILES.iter().any(|start| name.starts_with(start))
    });
    let wanted = move |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || name == "node_modules"
                || is_site && entry.depth() == 1 && NOT_CONTENT.contains(&&*name))
    };

    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(wanted);
    entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).filter(|path| path.as_deref().map_or(true, is_page))
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known))) && !path.is_dir()
}

/// `relative` is the path under the folder that is imported.
pub fn facts(relative: &Path) -> PathFacts {
    let stem = relative.file_stem().unwrap_or_default().to_string_lossy();
    let (stem, suffix_locale) =
        match stem.rsplit_once('.').and_then(|(rest, suffix)| Some((rest, Locale::named_by(suffix)?))) {
            Some((rest, locale)) => (rest, Some(locale)),
            None => (&*stem, None),
        };
    let mut parts: Vec<String> =
        relative.parent().into_iter().flatten().map(|part| part.to_string_lossy().into()).collect();
    // Where a whole site is given, its content starts further down.
    let top = match parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["src", "content", ..] => 3,
        ["src", "pages", ..] => 2,
        ["content" | "_posts" | "_drafts", ..] => 1,
        _ => 0,
    };
    // The folder of an index.md is that page's name, unless it is at the very top.
    let is_index = stem == "index";
    let folder_locale = parts
        .get(top)
        .filter(|_| top == 0 || !is_index || top + 1 < parts.len())
        .and_then(|part| Locale::named_by(part));
    if folder_locale.is_some() {
        parts.remove(top);
    }
    let is_draft = parts.iter().any(|part| part == "_drafts");
    if !is_index || parts.is_empty() {
        parts.push(stem.into());
    }
    let whole_name = parts.last().map_or("", String::as_str);
    let dated = whole_name.split_at_checked(10).and_then(|(day, rest)| {
        Some((dates::parse(day, None).ok().filter(|_| day.as_bytes()[4] == b'-')?, rest.strip_prefix(['-', '_', ' '])?))
    });
    PathFacts {
        name: dated.map_or(whole_name, |(_, name)| name).into(),
        locale: suffix_locale.or(folder_locale),
        date: dated.map(|(date, _)| date),
        is_draft,
        place: parts.join("/"),
    }
}
