//! What a link in a page leads to: another page's new address, or a file of the site.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Page, Site, State, mounts::Mounts, names::Names, plan::Plan};
use crate::domain::{Addresses, SiteUrl};

pub struct Links<'a> {
    site: &'a Site,
    plan: &'a Plan,
    addresses: &'a Addresses,
    /// For each page: the page whose address links to it should use, and its article's original.
    targets: Vec<Option<(u32, u32)>>,
    by_address: HashMap<i64, u32>,
    names: Names<'a>,
    mounts: Mounts<'a>,
}

pub enum Target {
    Page(String),
    /// The paths where the file may be, the likeliest first, and its address on the old site.
    File(Vec<PathBuf>, Option<String>),
}

impl<'a> Links<'a> {
    pub fn new(site: &'a Site, plan: &'a Plan, addresses: &'a Addresses) -> Self {
        let named = plan.articles.iter().flat_map(|article| article.pages.iter().chain(&article.stubs));
        let names = Names::new(&site.pages, named.copied().filter(|_| site.is_whole));
        let (targets, by_address) = (vec![None; site.pages.len()], HashMap::new());
        let mut links = Self { site, plan, addresses, targets, by_address, names, mounts: Mounts::new(&site.mounts) };
        for article in &plan.articles {
            let original = article.pages[0];
            for (at, page) in article.pages.iter().chain(&article.stubs).map(|&at| (at, &site.pages[at])) {
                let target = if page.has_text && page.state == State::Public { at } else { original };
                links.targets[at] = Some((target as u32, original as u32));
                for url in page.addresses.iter().filter_map(|address| SiteUrl::parse(address)) {
                    links.by_address.entry(url.key()).or_insert(at as u32);
                }
            }
        }
        links
    }

    pub fn address_of(&self, at: usize) -> Option<String> {
        let (page, original) = self.targets[at].map(|(page, original)| (page as usize, original as usize))?;
        Some(self.addresses.article_or_home(
            self.site.pages[original].kind,
            self.site.pages[original].placing.is_home,
            &self.site.pages[page].locale,
            &self.plan.slugs[page],
        ))
    }

    /// Returns the new address of the page whose file `name` stands for.
    pub fn page_named(&self, from: &Page, name: &str) -> Option<String> {
        let (name, fragment) = name.split_at(name.find('#').unwrap_or(name.len()));
        if name.is_empty() {
            return Some(fragment.into());
        }
        Some(self.address_of(self.names.find(from, name)?)? + fragment)
    }

    /// Resolves a link. Returns `None` if it leads outside the site, or to neither a page nor a file.
    pub fn target(&self, from: &Page, href: &str) -> Option<Target> {
        let own = self.site.url.clone().or_else(|| Url::parse("http://old.invalid").ok())?;
        let url = own.join(from.addresses.first().map_or("/", String::as_str)).ok()?.join(href).ok()?;
        let host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
        if href.starts_with('#') || host(&url) != host(&own) {
            return None;
        }
        let (path, fragment) =
            (decoded(href.split(['?', '#']).next()?), url.fragment().map(|id| format!("#{id}")).unwrap_or_default());
        let is_relative = !href.starts_with('/') && Url::parse(href).is_err();
        let extension = Path::new(&path).extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
        if crate::transfer::markdown::is_markdown_extension(&extension)
            && let Some(page) = self.page_named(from, &path)
        {
            return Some(Target::Page(page + &fragment));
        }
        let on_site = SiteUrl::parse(url.as_str()).filter(|_| !is_relative || !from.addresses.is_empty());
        if let Some(&at) = on_site.as_ref().and_then(|url| self.by_address.get(&url.key())) {
            return Some(Target::Page(self.address_of(at as usize)? + &fragment));
        }
        if ["", "html", "htm", "php", "xml"].contains(&extension.as_str()) || !extension.contains(char::is_alphabetic) {
            return None;
        }
        let (served, aliased) =
            (decoded(url.path()), path.strip_prefix(['@', '~']).and_then(|rest| rest.split_once('/')));
        let mut places: Vec<_> =
            (is_relative && self.site.is_whole).then(|| from.file.with_file_name(&path)).into_iter().collect();
        for (prefix, folder) in self.mounts.worth_trying(&served) {
            let rests = [served.strip_prefix(prefix), is_relative.then_some(&path[..]), aliased.map(|(_, rest)| rest)];
            places.extend(rests.into_iter().flatten().map(|rest| folder.join(rest.trim_start_matches('/'))));
        }
        Some(Target::File(places, on_site.filter(|_| aliased.is_none()).map(|url| url.path)))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}
