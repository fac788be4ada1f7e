//! What the posts of an export have in common, which a first reading of its files gathers.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use anyhow::{anyhow, ensure};

use super::{post, reader, text::Shared, wxr::Element};
use crate::domain::model::Id;
use crate::{
    domain::{Locale, Problem, SiteUrl},
    transfer::{html, last_segment, open},
};

#[derive(Default)]
pub struct Blog {
    /// The type that the posts of each post type get.
    pub types: Vec<(String, Id)>,
    /// The blog's address, without its scheme.
    pub address: String,
    pub locale: Option<Locale>,
    /// The locale of each of Polylang's languages, by its slug.
    pub languages: HashMap<String, Locale>,
    /// Each author's e-mail address and name, by login.
    pub authors: HashMap<String, (String, String)>,
    pub shared: Shared,
    pub uploads: Vec<Upload>,
    /// The hosts that served the uploads.
    pub hosts: BTreeSet<String>,
    /// The ids of the attachments that covers and galleries name.
    pub wanted: BTreeSet<String>,
    /// The group of translations that each page is in, by id.
    pub groups: HashMap<String, String>,
    /// The slugs of pages, which at the start of an address name no language.
    pub page_names: HashSet<String>,
}

pub struct Upload {
    /// The file's path under the uploads.
    pub path: String,
    /// The addresses of the file and of its sizes.
    pub addresses: Vec<String>,
    /// The addresses of its page.
    pub pages: Vec<String>,
    /// The id of the post that it was uploaded to.
    pub post_id: String,
}

impl Blog {
    pub fn survey(&mut self, file: &Path, needs_locale: bool) -> anyhow::Result<()> {
        let (mut wxr, mut is_wxr) = (reader(open(file)?), false);
        // A fault further on is reported by the second reading, after the posts before it.
        while let Ok(Some(element)) = wxr.next() {
            let (text, id) = (element.text.trim(), element.get("wp:post_id"));
            is_wxr |= element.name.starts_with("wp:") || !element.get("wp:post_type").is_empty();
            match (element.name.as_str(), element.get("wp:post_type")) {
                ("link" | "wp:base_blog_url", _) => self.address = without_scheme(text).into(),
                ("wp:base_site_url", _) => self.hosts.extend(without_scheme(text).split('/').next().map(String::from)),
                ("language", _) if needs_locale && !text.is_empty() => {
                    let unknown =
                        |problem| anyhow!("{}:{}: `{text}` is no language. {problem}", file.display(), element.line);
                    self.locale = Some(locale(text).map_err(unknown)?);
                }
                ("wp:term", _) if element.get("wp:term_taxonomy") == "language" => {
                    let named =
                        serialised(element.get("wp:term_description"), &["locale"]).find_map(|tag| locale(tag).ok());
                    self.languages.extend(named.map(|locale| (element.get("wp:term_slug").into(), locale)));
                }
                ("wp:author", _) => _ = self.authors.insert(element.get("wp:author_login").into(), author(&element)),
                ("item", "wp_block") if element.get("wp:status") == "publish" && post::is_public(&element) => {
                    self.shared.patterns.insert(id.into(), element.get("content:encoded").into());
                }
                ("item", "attachment") => self.add_attachment(&element),
                ("item", kind) if post::is_article(self, &element) => {
                    let galleries = pattern!(r#"\[gallery\s[^\[\]]*?\b(?:ids|include)=["']?([\d, ]+)"#)
                        .captures_iter(element.get("content:encoded"));
                    let named = galleries
                        .flat_map(|found| found.extract::<1>().1[0].split(','))
                        .chain(element.meta("_thumbnail_id"));
                    self.wanted.extend(named.map(|id| id.trim().into()));
                    self.groups.extend(
                        post::translations_of(&element).filter(|_| kind == "page").map(|group| (id.into(), group)),
                    );
                    self.page_names.extend((kind == "page").then(|| element.get("wp:post_name").into()));
                }
                _ => {}
            }
        }
        ensure!(
            is_wxr,
            "{}:{}: this is not a WordPress export in UTF-8. Make one under Tools, Export",
            file.display(),
            wxr.line
        );
        Ok(())
    }

    /// The path that the blog's addresses begin with.
    pub fn path(&self) -> &str {
        self.address.find('/').map_or("", |at| &self.address[at..])
    }

    /// The address by which WordPress finds an attachment.
    pub fn attachment_address(&self, id: &str) -> String {
        format!("{}/?attachment_id={id}", self.path())
    }

    fn add_attachment(&mut self, item: &Element) {
        let Some(url) = SiteUrl::parse(item.get("wp:attachment_url")) else { return };
        let (id, post_id, alt) =
            (item.get("wp:post_id"), item.get("wp:post_parent"), item.meta("_wp_attachment_image_alt").next());
        self.shared.attachments.insert(id.into(), (url.path.clone(), alt.map(String::from)));
        if matches!(item.get("wp:status"), "private" | "trash") {
            return;
        }
        if pattern!(r"(?i)\.(avif|gif|jpe?g|png|webp)$").is_match(&url.path) {
            self.shared.uploads_of.entry(post_id.into()).or_default().push(id.into());
        }
        // WordPress.com serves the uploads from the root of a host of their own.
        let within = url.spelled.split_once("/uploads/").map_or(url.spelled.trim_start_matches('/'), |(_, path)| path);
        let path = item.meta("_wp_attached_file").next().unwrap_or(within);
        let folder = &url.spelled[..url.spelled.rfind('/').map_or(0, |slash| slash + 1)];
        let sizes = item.meta("_wp_attachment_metadata").flat_map(|all| serialised(all, &["file", "original_image"]));
        let sizes = sizes.map(|name| format!("{folder}{}", name.rsplit('/').next().unwrap_or_default()));
        let addresses = [url.spelled.clone()].into_iter().chain(sizes).collect();
        let pages =
            post::link(item).map(|link| link.to_string()).into_iter().chain([self.attachment_address(id)]).collect();
        self.hosts.extend(url.host().map(String::from));
        self.uploads.push(Upload { path: path.into(), addresses, pages, post_id: post_id.into() });
    }
}

fn without_scheme(address: &str) -> &str {
    address.split("://").last().unwrap_or_default().trim_end_matches('/')
}

/// The texts under any of `keys` in a value that PHP has serialised, at any depth.
fn serialised<'a>(value: &'a str, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let entries = pattern!(r#""(locale|file|original_image)";s:\d+:"([^"]*)""#)
        .captures_iter(value)
        .map(|found| found.extract().1);
    entries.filter(|[key, _]| keys.contains(key)).map(|[_, text]| text)
}

/// WordPress has locales such as de_DE_formal, whose last part is about tone alone.
pub fn locale(text: &str) -> Result<Locale, Problem> {
    Ok(Locale::parse_leniently(
        text.trim_end_matches("informal").trim_end_matches("formal").trim_end_matches(['-', '_']),
    )?)
}

fn author(element: &Element) -> (String, String) {
    let login = element.get("wp:author_login");
    let name = Some(element.get("wp:author_display_name")).filter(|name| !name.is_empty()).unwrap_or(login);
    let email = Some(element.get("wp:author_email")).filter(|email| email.contains('@'));
    (email.map_or_else(|| placeholder_email(login), String::from), html::decode_entities(name))
}

/// Makes an e-mail address that can be nobody's, for an author who has none in the file.
pub fn placeholder_email(login: &str) -> String {
    format!("{}@wordpress.invalid", last_segment(login).replace(|c: char| c == '@' || c.is_whitespace(), "."))
}
