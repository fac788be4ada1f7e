//! One Markdown file, read as one translation.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{
    Own,
    front_matter::{self, Fault, FrontMatter},
    paths,
};
use crate::{
    domain::{Locale, Problem, Time, markdown},
    features::articles::TextInput,
    transfer::{EMPTY_BODY, Import, dates, decoded, last_segment},
};

/// The keys that mean something here, and so cannot stand for metadata in an export.
pub const KEYS: &[&str] = &[
    "expiryDate",
    "title",
    "slug",
    "lang",
    "locale",
    "language",
    "translationKey",
    "date",
    "pubDate",
    "publishDate",
    "draft",
    "published",
    "tags",
    "tag",
    "categories",
    "category",
    "summary",
    "description",
    "aliases",
    "redirect_from",
    "permalink",
    "url",
    "perene",
];
const PROJECT_FILES: &[&str] = &["README", "CHANGELOG", "CONTRIBUTING", "CODE_OF_CONDUCT", "LICENSE"];
/// For front matter, on top of the longest body.
const SPARE_BYTES: u64 = 1 << 20;

pub struct Page {
    pub file: PathBuf,
    /// Pages with the same one are translations of one article.
    pub name: String,
    pub place: String,
    pub locale: Locale,
    pub slug: String,
    pub text: TextInput,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    pub date: Option<Time>,
    pub is_draft: bool,
    pub own: Option<Own>,
    /// Where a refused field is, by its name.
    pub lines: Vec<(&'static str, u64)>,
}

/// `None` for a file that is part of a site but no article.
pub fn read(run: &Import, root: &Path, file: &Path) -> Result<Option<Page>, Fault> {
    let facts = paths::facts(file.strip_prefix(root).unwrap_or(file));
    let source = read_text(run, file)?;
    let (mut front, body) = front_matter::split(&source)?;
    let is_empty_home = facts.place == "index" && body.trim().is_empty();
    if facts.name == "_index" || is_empty_home || !front.is_present() && PROJECT_FILES.contains(&&*facts.name) {
        return Ok(None);
    }
    let body_line = source[..source.len() - body.len()].matches('\n').count() as u64 + 1;
    let lines = ["title", "slug", "summary", "tags"]
        .map(|key| (key, front.line_of(key)))
        .into_iter()
        .chain([("body", body_line)])
        .collect();
    let own = front.take("perene").map(serde_json::from_value::<Own>).transpose();
    let mut own = own.map_err(|cause| Fault(front.line_of("perene"), format!("`perene` cannot be read: {cause}.")))?;
    // An export is taken to the byte. Elsewhere, line ends are the editor's doing.
    let body = if own.is_some() { body.to_owned() } else { body.replace("\r\n", "\n") };

    let locale = front.text(&["lang", "locale", "language"])?.map(|(tag, line)| {
        Locale::parse_leniently(&tag)
            .map_err(|error| Fault(line, format!("`{tag}` is no language. {}", Problem::from(error))))
    });
    let (date, is_draft) = publication(run, &mut front)?;
    let mut plain = |keys: &[&str]| front.text(keys).map(|found| found.map(|(text, _)| text));
    let title = plain(&["title"])?.or_else(|| markdown::first_heading(&body)).filter(|title| !title.trim().is_empty());
    let (slug, summary, key) = (plain(&["slug"])?, plain(&["summary", "description"])?, plain(&["translationKey"])?);
    let (tags, mut aliases) = ([tags(&mut front)?, facts.categories].concat(), aliases(&mut front)?);
    let is_draft = is_draft || facts.is_draft;
    aliases.extend(facts.dated_slug.filter(|_| slug.is_none() && !is_draft));
    let metadata = own.as_mut().and_then(|own| own.metadata.take());
    let slug = slug.map_or(facts.name.clone(), |slug| last_segment(&slug));
    let text = TextInput {
        title: Some(title.unwrap_or(facts.name.clone())),
        body: Some(if body.trim().is_empty() { EMPTY_BODY.into() } else { body }),
        slug: Some(slug.clone()),
        summary: Some(summary),
        metadata: Some(metadata.or((!front.rest.is_empty()).then_some(Value::Object(front.rest)))),
        ..Default::default()
    };
    Ok(Some(Page {
        file: file.into(),
        name: key.unwrap_or(facts.name),
        place: facts.place,
        locale: locale.transpose()?.or(facts.locale).unwrap_or(run.locale.clone()),
        slug,
        text,
        aliases,
        tags,
        date: // An export says all in its front matter, and its file's name is only a slug.
        date.or(facts.date.filter(|_| own.is_none())),
        is_draft,
        own,
        lines,
    }))
}

fn read_text(run: &Import, file: &Path) -> Result<String, Fault> {
    let unreadable = |cause: std::io::Error| Fault(1, format!("This file cannot be read as UTF-8 text: {cause}."));
    let bytes = std::fs::File::open(file).map_err(unreadable)?;
    let max_chars = run.app.config.max_body_chars;
    if bytes.metadata().map_err(unreadable)?.len() > u64::from(max_chars) * 4 + SPARE_BYTES {
        return Err(Fault(
            1,
            format!("This file is far longer than {max_chars} characters. Raise PERENE_MAX_BODY_CHARS."),
        ));
    }
    let mut text = String::new();
    decoded(bytes).read_to_string(&mut text).map_err(unreadable)?;
    if text.trim().is_empty() {
        return Err(Fault(1, "This file is empty.".into()));
    }
    // Old Macs end a line with CR alone.
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// The date, and whether it is a draft. Jekyll's `published` is a switch, and Hugo's is a date.
fn publication(run: &Import, front: &mut FrontMatter) -> Result<(Option<Time>, bool), Fault> {
    let switch = |text: &str| match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    };
    let draft = front
        .text(&["draft"])?
        .map(|(text, line)| switch(&text).ok_or(Fault(line, "`draft` must be true or false.".into())));
    let published = front.text(&["published"])?;
    let is_published = published.as_ref().and_then(|(text, _)| switch(text));
    let date = front.text(&["publishDate", "pubDate", "date"])?.or(published.filter(|_| is_published.is_none()));
    let date = date.map(|(text, line)| dates::parse(&text, run.date_order).map_err(|cause| Fault(line, cause)));
    // It stays in the metadata, since nothing here expires.
    let expiry = front.rest.iter().find(|(key, _)| key.eq_ignore_ascii_case("expiryDate"));
    let expiry = expiry.and_then(|(_, text)| dates::parse(text.as_str()?, run.date_order).ok());
    let has_expired = expiry.is_some_and(|time| time <= run.app.clock.now());
    Ok((date.transpose()?, draft.transpose()? == Some(true) || is_published == Some(false) || has_expired))
}

/// Jekyll splits a plural key's text at spaces, and takes a singular one whole.
fn tags(front: &mut FrontMatter) -> Result<Vec<String>, Fault> {
    fn several(text: &str) -> Vec<&str> {
        if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() }
    }
    Ok([
        front.list("tags", several)?,
        front.list("tag", one)?,
        front.list("categories", several)?,
        front.list("category", one)?,
    ]
    .concat())
}

fn aliases(front: &mut FrontMatter) -> Result<Vec<String>, Fault> {
    let mut addresses = [front.list("aliases", one)?, front.list("redirect_from", one)?].concat();
    // The page's own address on the old site, unless it is a pattern or points to another site.
    let own = ["permalink", "url"].iter().filter_map(|&key| front.rest.get(key)?.as_str());
    addresses.extend(own.filter(|address| !address.contains(':')).map(String::from));
    Ok(addresses.iter().map(|address| last_segment(address)).filter(|slug| !slug.is_empty()).collect())
}

fn one(text: &str) -> Vec<&str> {
    vec![text]
}
