//! Which built page each source became: the one at its expected address, or else the one with its path, title and words.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{
    Built,
    page::BuiltPage,
    words::{self, Word},
};
use crate::{
    domain::{Locale, markdown, site_url::decode},
    transfer::site::{Page, Site, State},
};

/// A name or a title that more pages have tells nothing.
const MAX_NAMESAKES: usize = 64;
/// Shares are counted in twentieths, so that nearly equal texts are told apart by their titles and paths.
const WHOLE: usize = 20;
/// A source with fewer pairs of words has too few to judge it by.
const FEW_PAIRS: usize = 3;

/// How well a source fits a built page. Its fields are in the order of their weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    by_address: bool,
    /// Whether the generator is expected to build the source at all.
    is_expected: bool,
    /// The share of the source's words that the page has.
    share: usize,
    has_title: bool,
    has_language: bool,
    /// How many parts the two paths share, less those that the page's has besides.
    path: isize,
}

/// What a source is known by.
struct Source {
    title: Vec<Word>,
    pairs: HashSet<Word>,
    path: Vec<Word>,
}

/// The index of each source's built page, if it has one.
pub fn all(site: &Site, built: &Built) -> std::io::Result<Vec<Option<usize>>> {
    let (mut matches, mut open) = (vec![None; site.pages.len()], Vec::from_iter(built.pages.iter().map(can_match)));
    let mut texts = Texts { built, pairs: HashMap::new() };
    let expected = |page: &Page| built.at(page.addresses.first()?);
    let mut claims = HashMap::<usize, usize>::new();
    site.pages.iter().filter_map(expected).for_each(|at| *claims.entry(at).or_default() += 1);

    let mut fits = Vec::new();
    for (source, page) in site.pages.iter().enumerate() {
        let Some(at) = expected(page).filter(|&at| open[at]) else { continue };
        let own = Source::of(site, page)?;
        let has_title = !own.title.is_empty() && words::includes(&words::plain(&built.pages[at].headlines), &own.title);
        let share = if has_title && claims[&at] == 1 { WHOLE } else { texts.share(at, &own) };
        // Another file, which is not among the sources, may be what was built there.
        if has_title || share >= WHOLE / 4 || own.pairs.len() < FEW_PAIRS {
            fits.push((
                Fit { by_address: true, is_expected: is_expected(page), share, has_title, has_language: true, path: 0 },
                source,
                at,
            ));
        }
    }
    settle(fits, &mut matches, &mut open);

    let (index, mut fits) = (Index::of(built, &open), Vec::new());
    for (source, page) in site.pages.iter().enumerate().filter(|(source, _)| matches[*source].is_none()) {
        let own = Source::of(site, page)?;
        for (at, has_name) in index.candidates(&own) {
            let (other, path, share) = (&built.pages[at], &index.paths[&at], texts.share(at, &own));
            let has_title = !own.title.is_empty() && words::plain(&other.title) == own.title;
            let language = other.language.as_deref().and_then(|tag| Locale::parse_leniently(tag).ok());
            let has_language = language.is_none_or(|named| named.language() == page.locale.language());
            let shared = path.iter().filter(|part| own.path.contains(part)).count() as isize;
            // A source that only includes another file has neither words nor a title of its own.
            let is_bare = own.title.is_empty() && own.pairs.len() < 2 * FEW_PAIRS;
            if share >= WHOLE / 2
                || has_name && is_expected(page) && is_bare
                || has_name && has_title && (is_expected(page) || own.pairs.len() < FEW_PAIRS)
            {
                let path = 2 * shared - path.len() as isize;
                fits.push((
                    Fit { by_address: false, is_expected: is_expected(page), share, has_title, has_language, path },
                    source,
                    at,
                ));
            }
        }
    }
    settle(fits, &mut matches, &mut open);
    Ok(matches)
}

/// Takes the best fits first. A page that two sources fit equally matches neither, nor any other.
fn settle(mut fits: Vec<(Fit, usize, usize)>, matches: &mut [Option<usize>], open: &mut [bool]) {
    fits.sort_by_key(|&(fit, source, at)| (Reverse(fit), at, source));
    for rivals in fits.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)) {
        let (at, free) =
            (rivals[0].2, Vec::from_iter(rivals.iter().filter(|(_, source, _)| matches[*source].is_none())));
        if let (&[&(_, source, _)], true) = (&free[..], open[at]) {
            matches[source] = Some(at);
        }
        open[at] &= free.is_empty();
    }
}

fn can_match(page: &BuiltPage) -> bool {
    page.leads_to.is_none() && !page.is_error_page()
}

fn is_expected(page: &Page) -> bool {
    !matches!(page.state, State::Unbuilt(_) | State::Stray)
}

impl Source {
    fn of(site: &Site, page: &Page) -> std::io::Result<Self> {
        let content = site.content(page)?;
        let path = parts(&page.file.with_extension(""));
        Ok(Self { title: words::plain(&content.title), pairs: words::pairs(&markdown::to_text(&content.body)), path })
    }
}

/// A path's parts without what only sorts them, and without languages and a last `index`.
fn parts(path: &Path) -> Vec<Word> {
    let parts = path.iter().map(|part| part.to_string_lossy()).filter_map(|part| {
        let name = part
            .rsplit_once('.')
            .filter(|(_, last)| *last == "html" || Locale::named_by(last).is_some())
            .map_or(&*part, |(name, _)| name);
        let is_telling = !pattern!("(?i)^(_?index|readme|/|)$").is_match(name)
            && (name.len() > 5 || Locale::named_by(name).is_none());
        is_telling.then(|| words::hash(words::plain(&pattern!(r"^(\d+[-_. ])+(\D)").replace(name, "$2"))))
    });
    parts.collect()
}

/// The built pages that are still to be matched.
#[derive(Default)]
struct Index {
    paths: HashMap<usize, Vec<Word>>,
    by_path: HashMap<Vec<Word>, Vec<usize>>,
    by_name: HashMap<Option<Word>, Vec<usize>>,
    by_title: HashMap<Vec<Word>, Vec<usize>>,
}

impl Index {
    fn of(built: &Built, open: &[bool]) -> Self {
        let mut index = Self::default();
        for (at, page) in built.pages.iter().enumerate().filter(|(at, _)| open[*at]) {
            let path = parts(decode(page.address.strip_prefix(&built.base).unwrap_or(&page.address)).as_ref());
            index.by_path.entry(path.clone()).or_default().push(at);
            index.by_name.entry(path.last().copied()).or_default().push(at);
            index.by_title.entry(words::plain(&page.title)).or_default().push(at);
            index.paths.insert(at, path);
        }
        index
    }

    /// The pages whose path the source's ends in, or that have its name or its title; each with whether its path fits.
    fn candidates(&self, Source { path, title, .. }: &Source) -> HashMap<usize, bool> {
        let by_path = (0..=path.len()).map(|start| (self.by_path.get(&path[start..]), start < path.len()));
        let lists = [(self.by_title.get(title), false)]
            .into_iter()
            .chain(by_path)
            .chain([(self.by_name.get(&path.last().copied()), true)]);
        let lists =
            lists.filter_map(|(list, has_name)| Some((list.filter(|list| list.len() <= MAX_NAMESAKES)?, has_name)));
        lists.flat_map(|(list, has_name)| list.iter().map(move |&at| (at, has_name))).collect()
    }
}

/// The words of the built pages, each read when it is first compared.
struct Texts<'a> {
    built: &'a Built,
    /// Each page's pairs of words, shortened and sorted, since a large site has millions.
    pairs: HashMap<usize, Box<[u32]>>,
}

impl Texts<'_> {
    fn share(&mut self, at: usize, source: &Source) -> usize {
        let theirs = self.pairs.entry(at).or_insert_with(|| {
            let text =
                self.built.pages[at].document().map(|page| words::text_of(page.root_element())).unwrap_or_default();
            let mut pairs: Box<[u32]> = words::pairs(&text).into_iter().map(|pair| pair as u32).collect();
            pairs.sort_unstable();
            pairs
        });
        let found = source.pairs.iter().filter(|&&pair| theirs.binary_search(&(pair as u32)).is_ok());
        found.count() * WHOLE / source.pairs.len().max(FEW_PAIRS)
    }
}
