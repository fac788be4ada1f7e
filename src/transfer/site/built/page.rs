//! One built page: what its head says, and its document.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use anyhow::Context;
use scraper::Html;

use super::{folded, words};
use crate::{
    domain::SiteUrl,
    transfer::{
        BadUtf8, decoded, html,
        site::markup::{Arguments, replace_each},
    },
};

const MAX_BYTES: u64 = 32 << 20;
/// A page that is larger, without its scripts, does more than redirect.
const MAX_REDIRECT_BYTES: usize = 4000;

pub struct BuiltPage {
    pub file: Arc<Path>,
    pub address: String,
    /// Hosts serve `a.html` as `a` too. This is whichever of the two is not `address`.
    pub other_address: Option<String>,
    pub canonical: Option<String>,
    pub language: Option<String>,
    pub title: String,
    /// The text of the window's title and of the main headings.
    pub headlines: String,
    /// The target, if the page only redirects.
    pub leads_to: Option<String>,
    pub noindex: bool,
}

impl BuiltPage {
    /// `path` is the file's within the built folder, with a first slash.
    pub fn read(file: &Path, path: &str) -> anyhow::Result<Self> {
        let markup = without_ballast(&read_text(file).with_context(|| format!("{} cannot be read", file.display()))?);
        let folder = path.strip_suffix("index.html").filter(|folder| folder.ends_with('/'));
        let (title, headlines) = titles(&markup);
        let mut page = Self {
            file: file.into(),
            address: folder.unwrap_or(path).into(),
            other_address: path.strip_suffix(".html").filter(|_| folder.is_none()).map(String::from),
            canonical: None,
            language: None,
            title,
            headlines,
            leads_to: None,
            noindex: false,
        };
        let head = pattern!("(?i)<body").find(&markup).map_or(&*markup, |body| &markup[..body.start()]);
        for tag in pattern!(r"(?i)<(html|meta|link)\b([^<>]*)>").captures_iter(head) {
            let attributes = Arguments::parse(&tag[2]);
            let get =
                |name| attributes.get(&[name]).map(html::decode_entities).filter(|value| !value.trim().is_empty());
            let role = attributes.get(&["http-equiv", "rel", "name"]).unwrap_or_default().to_lowercase();
            match (&*tag[1].to_lowercase(), &*role) {
                ("html", _) => page.language = page.language.or(get("lang")),
                ("link", "canonical") => page.canonical = get("href"),
                ("meta", "robots") => page.noindex = get("content").is_some_and(|rules| rules.contains("noindex")),
                ("meta", "refresh") if markup.len() <= MAX_REDIRECT_BYTES || !head.contains("<noscript") => {
                    let target = |rule: String| {
                        Some(pattern!(r#"(?i)^\s*\d\s*;\s*url\s*=\s*['"]?([^'"]+)"#).captures(&rule)?[1].into())
                    };
                    page.leads_to = get("content").and_then(target);
                }
                _ => {}
            }
        }
        Ok(page)
    }

    /// Puts `base` before the addresses, and spells the page's own as its canonical link does.
    pub fn serve_under(&mut self, base: &str) {
        [Some(&mut self.address), self.other_address.as_mut()]
            .into_iter()
            .flatten()
            .for_each(|own| own.insert_str(0, base));
        if let Some(canonical) = self.canonical.take().and_then(|url| SiteUrl::parse(&url)) {
            self.prefer(&canonical.path);
        }
    }

    /// Makes `spelling` the page's address, if it is one of its two.
    pub fn prefer(&mut self, spelling: &str) {
        if self.other_address.as_deref().and_then(folded) == folded(spelling) {
            self.other_address = Some(std::mem::replace(&mut self.address, spelling.into()));
        } else if self.address.strip_suffix('/') == Some(spelling) {
            self.address.pop();
        }
    }

    pub fn is_error_page(&self) -> bool {
        pattern!(r"/(404|500)(/|\.html)?$").is_match(&self.address)
    }

    pub fn document(&self) -> Result<Html, String> {
        let markup =
            read_text(&self.file).map_err(|cause| format!("{} cannot be read: {cause}.", self.file.display()))?;
        Ok(Html::parse_document(&html::affordable(&without_ballast(&markup))?))
    }
}

pub fn read_text(file: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    decoded(File::open(file)?.take(MAX_BYTES), BadUtf8::Replaced).read_to_string(&mut text).map(|_| text)
}

/// Takes out scripts, styles, comments and navigation before the page is parsed, since they are often most of it.
fn without_ballast(markup: &str) -> String {
    replace_each(markup, pattern!(r#"(?i-u)<(script|style|nav)[\s>]|<!--|="(?u:[^"<]*<[^"]*)""#), |found, rest| {
        match found.get(1).map(|name| name.as_str().to_lowercase()).as_deref() {
            Some("script") => _ = rest.through(pattern!(r"(?i)</script\s*>"))?,
            Some("style") => _ = rest.through(pattern!(r"(?i)</style\s*>"))?,
            Some(_) => {
                let mut depth = 1;
                while depth > 0 {
                    depth +=
                        if rest.through(pattern!(r"(?i)</?nav(\s[^<>]*)?>"))?.1.starts_with("</") { -1 } else { 1 };
                }
            }
            None if &found[0] == "<!--" => _ = rest.through(pattern!("-->"))?,
            None => return None,
        }
        Some(String::new())
    })
}

/// The page's own title, and all its headlines. A window's title also names the site, and so may a heading.
fn titles(markup: &str) -> (String, String) {
    let text = |found: regex::Captures| {
        let plain = html::decode_entities(&pattern!(r"<[^<>]*>|[¶\u{200b}\p{Co}]").replace_all(&found[1], ""));
        Vec::from_iter(plain.trim_matches([' ', '\n', '#']).split_whitespace()).join(" ")
    };
    let window = pattern!(r"(?is)<title\b[^<>]*>([^<]*)").captures(markup).map(text).unwrap_or_default();
    let headings = Vec::from_iter(pattern!(r"(?is)<h1\b[^<>]*>(.*?)</h1>").captures_iter(markup).take(3).map(text));
    let own = headings
        .iter()
        .find(|heading| !heading.is_empty() && words::plain(&window).starts_with(&words::plain(heading)));
    let first_part = pattern!(" [-|–—·•»] | :: ").split(&window).next().filter(|part| !part.is_empty());
    let title = own.map(String::as_str).or(first_part).or(headings.first().map(String::as_str)).unwrap_or_default();
    (title.into(), format!("{window} {}", headings.join(" ")))
}
