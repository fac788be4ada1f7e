//! What a file's path says by the conventions that generators share. Earlier releases keyed every page by it.

use std::path::Path;

use chrono::{Datelike, NaiveDate};

use crate::domain::Locale;

const MARKDOWN: &[&str] = &["md", "markdown", "mdown", "mdwn", "mkd", "mkdn", "mdx", "mdoc"];
/// The extensions besides Markdown's that site generators accept for a post.
const OTHER_MARKUP: &[&str] = &["html", "htm", "textile", "adoc", "asciidoc", "org", "rst"];

pub struct PathFacts {
    /// The file's name, or its folder's for `index.md`, without locale, date and extension.
    pub name: String,
    pub locale: Option<Locale>,
    pub date: Option<NaiveDate>,
    /// The name with its date, which Hugo and Astro keep in the address.
    pub dated_slug: Option<String>,
    /// For Jekyll, the folders above `_posts`.
    pub categories: Vec<String>,
    pub is_draft: bool,
    /// The whole path without its locale, which tells apart pages of one name.
    pub place: String,
}

pub fn is_markdown_extension(extension: &str) -> bool {
    MARKDOWN.contains(&extension)
}

pub fn is_other_markup(path: &Path) -> bool {
    is_file_in(path, OTHER_MARKUP)
}

pub fn is_html(path: &Path) -> bool {
    is_file_in(path, &["html", "htm"])
}

pub fn is_markdown(path: &Path) -> bool {
    is_file_in(path, MARKDOWN)
}

fn is_file_in(path: &Path, formats: &[&str]) -> bool {
    path.extension().is_some_and(|own| formats.iter().any(|known| own.eq_ignore_ascii_case(known)))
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
    // If the folder is a whole site, its content starts further down.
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
    // Jekyll and Astro build no file whose name starts with an underscore, and Astro no such folder.
    let is_astro = relative.starts_with("src");
    let is_draft =
        stem.starts_with('_') || parts.iter().any(|part| part == "_drafts" || is_astro && part.starts_with('_'));
    let posts_at = parts.iter().position(|part| part == "_posts" || part == "_drafts");
    let categories = parts[..posts_at.unwrap_or(0)].to_vec();
    let keeps_date = posts_at.is_none() && (is_astro || relative.starts_with("content"));
    if !is_index || parts.is_empty() {
        parts.push(stem.into());
    }
    let whole_name = parts.last().map_or("", String::as_str);
    let dated = without_date(whole_name);
    PathFacts {
        name: dated.map_or(whole_name, |(_, name)| name).into(),
        locale: suffix_locale.or(folder_locale),
        date: dated.map(|(date, _)| date),
        dated_slug: dated.filter(|_| keeps_date).map(|_| whole_name.into()),
        categories,
        is_draft,
        place: parts.join("/"),
    }
}

/// Splits a leading date from a name. As in Jekyll, the month and the day may have one digit.
pub fn without_date(name: &str) -> Option<(NaiveDate, &str)> {
    let (day, rest) = NaiveDate::parse_and_remainder(name, "%Y-%m-%d").ok().filter(|(day, _)| day.year() >= 1000)?;

    Some((day, rest.strip_prefix(['-', '_', ' '])?))
}

/// Whether `path` is below `folder`, which may leave out the folders above it, as `recipes` does for `content/recipes`.
pub fn lies_in(path: &Path, folder: &str) -> bool {
    matches!(folder, "" | ".") || path.ancestors().skip(1).any(|above| above.ends_with(folder))
}
