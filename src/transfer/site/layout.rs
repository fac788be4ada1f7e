//! Places each page by its old address: its slug is that path, and its parent is the page at a path above it.

use std::collections::{HashMap, HashSet};

use super::{Page, Site, State};
use crate::domain::{Addresses, Kind, Locale, SiteUrl, Slug, site_url::fold};

pub fn place_by_addresses(site: &mut Site, addresses: &Addresses) {
    let is_page = |page: &&Page| !matches!(page.state, State::Unbuilt(_));
    let path_of = |page: &Page| site.path_within(Some(page).filter(is_page)?.addresses.first()?, &page.locale);
    let paths = Vec::from_iter(site.pages.iter().map(path_of));
    let mut at_path = HashMap::<&str, Vec<usize>>::new();
    for (at, path) in paths.iter().enumerate() {
        path.iter().for_each(|path| at_path.entry(path).or_default().push(at));
    }
    if site.is_whole {
        join_translations(&mut site.pages, &at_path);
    }
    let mut sections = HashSet::from([""]);
    for (at, path) in paths.iter().enumerate().filter_map(|(at, path)| Some((at, path.as_deref()?))) {
        let above = path
            .rmatch_indices('/')
            .filter(|&(end, _)| end > 0)
            .find_map(|(end, _)| at_path.get_key_value(&path[..end]));
        let parent = above.map(|(&section, others)| {
            sections.insert(section);
            let same_language = others.iter().find(|&&other| site.pages[other].locale == site.pages[at].locale);
            site.pages[*same_language.unwrap_or(&others[0])].group.clone()
        });
        let page = &mut site.pages[at];
        page.placing.parent = page.placing.parent.take().or(parent).filter(|parent| *parent != page.group);
        if path.is_empty() {
            (page.kind, page.placing.is_home) = (Kind::Page, page.is_public());
        } else if let Some(slug) = slug_at(addresses, page, path) {
            (page.placing.prefix, page.placing.segment) = (slug.prefix().into(), Some(slug.segment()));
        }
    }
    for (section, &at) in
        sections.into_iter().filter_map(|path| Some(at_path.get(path)?.iter().map(move |at| (path, at)))).flatten()
    {
        // A section is a page in each of its languages, with or without a text, and whichever file it comes from.
        site.pages[at].has_text = true;
        site.pages[at].keys.extend(site.is_whole.then(|| section_key(section)));
    }
    // Where no language has a text, an empty one is no stub that waits for its translation.
    let with_text =
        HashSet::<_>::from_iter(site.pages.iter().filter(|page| page.has_text).map(|page| page.group.clone()));
    site.pages.iter_mut().for_each(|page| page.has_text |= !with_text.contains(&page.group));
    follow_parents(&mut site.pages);
}

pub fn section_key(path: &str) -> Box<str> {
    format!("section {path}").into()
}

impl Site {
    /// An address without the site's base and the prefix of `locale`, folded. It is empty for a home page.
    pub(super) fn path_within(&self, address: &str, locale: &Locale) -> Option<String> {
        let url = SiteUrl::parse(address).filter(|url| url.extras.parameters.iter().all(|one| one.name == "lang"))?;
        let within = url.folded.strip_prefix(&fold(&self.base)).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let within = within.unwrap_or(&url.folded);
        let first = within.split('/').nth(1).unwrap_or_default();
        // Sites also put a country's letters, such as `jp`, before their other languages.
        let is_language = self.languages.contains_key(first)
            || Locale::parse_leniently(first).is_ok_and(|named| named.language() == locale.language())
            || pattern!("^[a-z]{2}$").is_match(first) && locale.language() != self.default_locale.language();
        Some(within[if is_language { 1 + first.len() } else { 0 }..].into())
    }
}

/// The slug with which the page's template gives its old address, or else all of `path`.
fn slug_at(addresses: &Addresses, page: &Page, path: &str) -> Option<Slug> {
    let (url, as_file) = (SiteUrl::parse(&page.addresses[0])?, format!("{path}/index"));
    let fitting = addresses.fits(&url).into_iter().map(|fit| fit.slug).find(|slug| {
        as_file.contains(slug.as_str())
            && addresses.compare(&url, &addresses.article(page.kind, &page.locale, slug)).is_some()
    });
    Slug::parse_old(fitting.as_ref().map_or(path, Slug::as_str)).ok()
}

/// Makes one article of the pages that have one path in several languages, unless their sources group them otherwise.
fn join_translations(pages: &mut [Page], at_path: &HashMap<&str, Vec<usize>>) {
    let mut locales = HashMap::<Box<str>, HashSet<Locale>>::new();
    for page in pages.iter() {
        locales.entry(page.group.clone()).or_default().insert(page.locale.clone());
    }
    for together in at_path.values() {
        let Some(&first) = together.iter().rev().max_by_key(|&&at| locales[&pages[at].group].len()) else { continue };
        for &at in together {
            let (group, is_alone) = (pages[first].group.clone(), locales[&pages[at].group].len() == 1);
            if is_alone && locales.entry(group.clone()).or_default().insert(pages[at].locale.clone()) {
                pages[at].group = group;
            }
        }
    }
}

/// Gives a page that had no path, such as a draft, the prefix of its parent.
fn follow_parents(pages: &mut [Page]) {
    let slug = |page: &Page| page.placing.segment.as_ref()?.under(&page.placing.prefix).ok();
    let slugs: HashMap<_, _> =
        pages.iter().filter_map(|page| Some(((page.group.clone(), page.locale.clone()), slug(page)?))).collect();
    for Page { placing, locale, .. } in pages.iter_mut().filter(|page| page.placing.segment.is_none()) {
        if let Some(above) = placing.parent.clone().and_then(|parent| slugs.get(&(parent, locale.clone()))) {
            placing.prefix = above.to_string();
        }
    }
}
