//! What a link in a page leads to: another page's new address, or a file of the site.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{Page, Site, State, mounts::Mounts, names::Names, plan::Plan};
use crate::domain::{Addresses, Locale, SiteUrl};

pub struct Links<'a> {
    site: &'a Site,
    plan: &'a Plan,
    addresses: &'a Addresses,
    /// For each page: the page whose address links to it should use, and its article's original.
    targets: Vec<Option<(u32, u32)>>,
    by_address: HashMap<i64, u32>,
    /// The files that the site lists, by each of their addresses.
    files: HashMap<&'a str, &'a PathBuf>,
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
        let files =
            site.files.iter().flat_map(|(file, own)| own.iter().map(move |address| (address.as_str(), file))).collect();
        let mut links =
            Self { site, plan, addresses, targets, by_address, files, names, mounts: Mounts::new(&site.mounts) };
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

    /// The new target of a redirect that led from `from` to `href`, and whether that is the home page.
    pub fn redirect_target(&self, from: &str, href: &str, locale: Option<&Locale>) -> Option<(String, bool)> {
        let (url, is_ours) = self.resolve(from, href)?;
        let Some(&at) =
            SiteUrl::parse(url.as_str()).filter(|_| is_ours).and_then(|own| self.by_address.get(&own.key()))
        else {
            return Some((if is_ours { url[Position::BeforePath..].into() } else { url.into() }, false));
        };
        let (target, original) =
            self.targets[at as usize].map(|(page, original)| (page as usize, &self.site.pages[original as usize]))?;
        let (locale, is_home) = (locale.unwrap_or(&self.site.pages[target].locale), original.placing.is_home);
        let address = self.addresses.article_or_home(original.kind, is_home, locale, &self.plan.slugs[target]);
        original.is_public().then(|| (address + &url[Position::AfterQuery..], is_home))
    }

    /// The whole address of `href` on the page at `from`, and whether that is on the old site.
    fn resolve(&self, from: &str, href: &str) -> Option<(Url, bool)> {
        let own = self.site.url.clone().or_else(|| Url::parse("http://old.invalid").ok())?;
        // Jetpack serves a site's pictures from its own hosts, with the site's in the path.
        let url = own.join(from).ok()?.join(&pattern!(r"^(https?:)?//i\d\.wp\.com/").replace(href, "https://")).ok()?;
        let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
        let mut ours = self.site.file_hosts.iter().map(String::as_str).chain(own.host_str());
        let is_ours = ours.any(|own| own.trim_start_matches("www.") == host);
        Some((url, is_ours))
    }

    /// Returns the new address of the page whose file `name` stands for.
    pub fn page_named(&self, from: &Page, name: &str) -> Option<String> {
        let (name, fragment) = name.split_at(name.find('#').unwrap_or(name.len()));
        if name.is_empty() {
            return Some(fragment.into());
        }
        Some(self.address_of(self.names.find(from, name.trim_start_matches("@/"))?)? + fragment)
    }

    /// Resolves a link. Returns `None` if it leads outside the site, or to neither a page nor a file.
    pub fn target(&self, from: &Page, href: &str) -> Option<Target> {
        let (url, is_ours) = self.resolve(from.addresses.first().map_or("/", String::as_str), href)?;
        if href.starts_with('#') || !is_ours {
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
        // A relative link to a listing must lead there from the page's new address too.
        if is_relative && self.site.built.as_ref().is_some_and(|built| built.serves(url.path())) {
            return Some(Target::Page(url[Position::BeforePath..].into()));
        }
        if ["", "html", "htm", "php", "xml"].contains(&extension.as_str()) || !extension.contains(char::is_alphabetic) {
            return None;
        }
        let (served, aliased) =
            (decoded(url.path()), path.strip_prefix(['@', '~']).and_then(|rest| rest.split_once('/')));
        let mut places: Vec<_> =
            (is_relative && self.site.is_whole).then(|| from.file.with_file_name(&path)).into_iter().collect();
        if let Some(&listed) = self.files.get(served.as_str()) {
            return Some(Target::File(vec![listed.clone()], Some(url.path().into())));
        }
        for (prefix, folder) in self.mounts.worth_trying(&served) {
            let rests = [served.strip_prefix(prefix), is_relative.then_some(&path[..]), aliased.map(|(_, rest)| rest)];
            places.extend(rests.into_iter().flatten().map(|rest| folder.join(rest.trim_start_matches('/'))));
        }
        // WordPress names resized copies like `a-300x200.jpg`. The original is tried first: the library makes its own.
        let originals = places
            .iter()
            .filter_map(|path| Some(pattern!(r"-\d+x\d+(\.\w+)$").replace(path.to_str()?, "$1").as_ref().into()));
        places.splice(..0, originals.filter(|_| !self.site.is_whole).collect::<Vec<_>>());
        Some(Target::File(places, on_site.filter(|_| aliased.is_none()).map(|url| url.path)))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}
