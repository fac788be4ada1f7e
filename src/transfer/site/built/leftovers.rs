//! The built pages that no source became: redirects, copies in other languages, sections, listings, and what is lost.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use scraper::Selector;

use super::{Built, finding, page::BuiltPage, words};
use crate::{
    domain::Kind,
    transfer::{
        Import,
        report::Place,
        site::{Content, Moved, Page, Site, layout::section_key},
    },
};

/// A page with fewer words outside its links has no text of its own.
const FEW_WORDS: usize = 25;
static LINKS: LazyLock<Selector> = LazyLock::new(|| words::selector("a"));
static ENTRIES: LazyLock<Selector> =
    LazyLock::new(|| words::selector("h2 a:not([href^='#']), h3 a:not([href^='#']), a h2, a h3"));

pub fn account_for(run: &Import, site: &mut Site, built: &Built, matched: HashSet<usize>) -> std::io::Result<()> {
    let path_of = |site: &Site, page: &BuiltPage| {
        let locale = site.language_of(page).unwrap_or(site.default_locale.clone());
        (site.path_within(&page.address, &locale).unwrap_or_default(), locale)
    };
    let (mut originals, mut sections) = (HashMap::new(), HashSet::new());
    for page in site.pages.iter().filter(|page| page.is_public()) {
        let Some(own) = page.addresses.first().and_then(|address| built.at(address)).map(|at| &built.pages[at]) else {
            continue;
        };
        let (path, _) = path_of(site, own);
        sections.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
        originals.extend(page.has_text.then_some(((path, &own.title), &own.address)));
    }
    for (_, page) in built.pages.iter().enumerate().filter(|(at, _)| !matched.contains(at)) {
        let ((path, locale), file, from) = (path_of(site, page), page.file.clone(), page.address.clone());
        if let Some(to) = page.leads_to.clone() {
            site.moved.push(Moved { file, from, to, locale: None });
        } else if let Some(&original) = originals.get(&(path.clone(), &page.title)) {
            // Some generators fill a language's missing translations with copies of the originals.
            site.moved.push(Moved { file, from, to: original.clone(), locale: Some(locale) });
        } else if sections.contains(&path) && !site.is_flat {
            let name = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("home");
            let section = Page {
                group: format!("section {from}").into(),
                keys: vec![section_key(&path)],
                addresses: vec![from],
                noindex: page.noindex,
                ..Page::new(file, locale, Kind::Page, name.into())
            };
            site.add(section, &Content { title: page.title.clone(), ..Content::default() })?;
        } else if is_listing(page) {
            site.listings += 1;
        } else {
            run.report
                .note(Place { file: &file, line: 1 }, format!("No source gives `{from}`, so that address is lost."));
        }
    }
    Ok(())
}

fn is_listing(page: &BuiltPage) -> bool {
    let by_name = pattern!(r"(?i)/(page/?\d+|tags?|categor(y|ies)|archives?|authors?|series|search)(/|\.html|$)");
    page.is_error_page()
        || by_name.is_match(&page.address)
        || page.document().is_ok_and(|document| {
            let (content, count) = (finding::usual(&document), |element| words::plain(&words::text_of(element)).len());
            let (all, linked) = (count(content), content.select(&LINKS).map(count).sum::<usize>());
            linked > 0 && all.saturating_sub(linked) < FEW_WORDS.max(linked) || content.select(&ENTRIES).count() > 1
        })
}
