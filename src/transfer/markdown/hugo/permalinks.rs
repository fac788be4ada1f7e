//! Where Hugo writes a page.

use chrono::Datelike;
use regex::Captures;
use serde_json::Value;

use super::Entry;
use crate::transfer::{
    address::check_derived,
    dates::Dated,
    markdown::{front_matter::Fault, sheet::Sheet, tree::MAX_PLACEHOLDERS},
    site::path_of,
};

/// Returns a page's address, then its aliases, or `None` for an unsupported pattern. `sections` lie above the page.
pub fn addresses(
    config: &Value,
    [base, language]: [&str; 2],
    entry: &Entry,
    sections: &[&str],
    sheet: &Sheet,
    date: Option<Dated>,
) -> Result<Option<Vec<String>>, Fault> {
    let (section, slug) = (
        entry.path.first().filter(|_| entry.path.len() > 1 || entry.is_list).map_or("/", String::as_str),
        sheet.front.peek("slug"),
    );
    let (all, kind) = (&config["permalinks"], if entry.is_list { "section" } else { "page" });
    let pattern = [&all[kind][section], if entry.is_list { &Value::Null } else { &all[section] }]
        .into_iter()
        .find_map(Value::as_str)
        .filter(|_| !entry.path.is_empty());
    let (name, title) = (entry.name(), sheet.front.peek("title").unwrap_or_default());
    let mut is_known = true;
    let mut expand = |pattern: &str| {
        let date = date.unwrap_or_else(|| Dated::default().with_year(1).unwrap_or_default());
        let token = |found: &Captures| match &found[1] {
            "section" => section.into(),
            "sections" => slice(sections, found.get(2).map_or(":", |range| range.as_str())).join("/"),
            "title" => title.replace('/', "-"),
            "slug" => slug.clone().unwrap_or(title.replace('/', "-")),
            "filename" | "contentbasename" => name.into(),
            "slugorfilename" | "slugorcontentbasename" => slug.clone().unwrap_or(name.into()),
            token => DATE_TOKENS
                .iter()
                .find(|(own, _)| *own == token)
                .map(|(_, format)| date.format(format).to_string())
                .unwrap_or_else(|| {
                    is_known = false;
                    String::new()
                }),
        };
        pattern!(r":(\w+)(?:\[([^\]]*)\])?").replacen(pattern, MAX_PLACEHOLDERS, token).into_owned()
    };
    let is_ugly = !entry.is_list && [&config["uglyurls"], &config["uglyurls"][section]].contains(&&Value::Bool(true));
    let own = if let Some(url) = sheet.front.peek("url") {
        path_of(&[base, if url.starts_with('/') { "" } else { language }, &expand(&url)])
    } else {
        let folders = entry.path[..entry.path.len().saturating_sub(1)].join("/");
        let path = pattern.map_or_else(
            || format!("{folders}/{}", slug.as_deref().filter(|_| !entry.is_list).unwrap_or(name)),
            |pattern| expand(pattern).replace('+', " "),
        );
        let path = sanitised(path.trim_end_matches('/'), config["removepathaccents"] == true);
        let end = if is_ugly { ".html" } else { "/" };
        path_of(&[base, language, &format!("{path}{}", if path.ends_with(".html") { "" } else { end })])
    };
    let folder = own.trim_end_matches('/').rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
    let aliases = sheet.aliases();
    check_derived(&own, aliases.len()).map_err(|cause| Fault(1, cause))?;
    let aliases = aliases.into_iter().flat_map(|alias| match alias.starts_with('/') {
        // Some versions of Hugo put such an alias under the language and others do not, so both are kept.
        true if !language.is_empty() && !alias.starts_with(&format!("/{language}/")) => {
            vec![path_of(&[base, language, &alias]), path_of(&[base, &alias])]
        }
        true => vec![path_of(&[base, &alias])],
        false => vec![path_of(&[&folder, &alias])],
    });
    Ok(is_known.then(|| [own].into_iter().chain(aliases).collect()))
}

/// Hugo's date tokens and the parts of Go's time layout, each with its `strftime` format.
const DATE_TOKENS: &[(&str, &str)] = &[
    ("year", "%Y"),
    ("month", "%m"),
    ("monthname", "%B"),
    ("day", "%d"),
    ("weekday", "%w"),
    ("weekdayname", "%A"),
    ("yearday", "%-j"),
    ("2006", "%Y"),
    ("06", "%y"),
    ("01", "%m"),
    ("1", "%-m"),
    ("02", "%d"),
    ("2", "%-d"),
    ("Jan", "%b"),
    ("January", "%B"),
];

fn slice<'a>(sections: &'a [&'a str], range: &str) -> &'a [&'a str] {
    let index = |text: &str| if text == "last" { sections.len().checked_sub(1) } else { text.parse().ok() };
    let (from, to) = match range.split_once(':') {
        Some((from, to)) => (index(from).unwrap_or(0), index(to).unwrap_or(sections.len())),
        None => (index(range).unwrap_or(0), index(range).unwrap_or(0).saturating_add(1)),
    };
    sections.get(from..to.min(sections.len())).unwrap_or_default()
}

/// Cleans a path as Hugo does: spaces become hyphens, and most punctuation is dropped.
pub fn sanitised(path: &str, drops_accents: bool) -> String {
    let unmarked = if drops_accents {
        let decomposed = icu_normalizer::DecomposingNormalizerBorrowed::new_nfd().normalize(path);
        pattern!(r"\p{Mn}").replace_all(&decomposed, "").into_owned()
    } else {
        path.to_owned()
    };
    let kept = pattern!(r"[^\p{L}\p{Nd}\p{M}\s./_#+~@-]").replace_all(&unmarked, "");
    pattern!(r"\s*(-+)\s*|\s+")
        .replace_all(kept.trim(), |found: &Captures| found.get(1).map_or("-", |own| own.as_str()).to_owned())
        .to_lowercase()
}
