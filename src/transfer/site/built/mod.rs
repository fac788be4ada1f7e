//! A site as it was built, which decides what is public, at which address, and with which words.

mod cleaning;
mod finding;
mod judging;
mod leftovers;
mod matching;
mod page;
mod words;

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use url::Url;
use walkdir::WalkDir;

pub use judging::judge;
use page::BuiltPage;

use super::path_of;
use crate::domain::{SiteUrl, site_url::decode, web_url};

/// How many segments a site's base may have.
const MAX_BASE_DEPTH: usize = 4;

pub struct Built {
    /// The canonical path of the folder.
    pub folder: PathBuf,
    /// The path under which the folder was served, without a last slash.
    base: String,
    url: Option<Url>,
    pages: Vec<BuiltPage>,
    /// The index of each page, by its folded addresses.
    by_address: HashMap<String, usize>,
    /// The paths of the other files, by their name and length.
    files: HashMap<(OsString, u64), Vec<String>>,
}

impl Built {
    /// `base` is what the site's configuration says. The addresses that the pages give themselves go before it.
    pub fn read(folder: &Path, base: &str) -> anyhow::Result<Self> {
        let canonical = folder.canonicalize().with_context(|| format!("{} cannot be read", folder.display()))?;
        let (mut pages, mut files) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let path = path_of(&[&entry
                .path()
                .strip_prefix(folder)?
                .to_string_lossy()
                .replace('\\', "/")
                .replace('%', "%25")]);
            if !entry.file_type().is_file() {
                continue;
            } else if pattern!(r"(?i)\.html?$").is_match(&path) {
                pages.push(BuiltPage::read(entry.path(), &path)?);
            } else {
                files.entry((entry.file_name().into(), entry.metadata()?.len())).or_default().push(path);
            }
        }
        ensure!(
            !pages.is_empty(),
            "{} holds no built page. Build the site, or name its output with --built",
            folder.display()
        );
        let mut built =
            Self { folder: canonical, base: String::new(), url: None, pages, by_address: HashMap::new(), files };
        built.index();
        // A mirror may hold the base as a folder.
        let is_within = built.at(base).is_some() && built.at("/").is_none();
        built.url = built.own_url();
        let base = built.url.as_ref().map_or(if is_within { "" } else { base }, Url::path);
        built.base = base.trim_end_matches('/').into();
        built.pages.iter_mut().for_each(|page| page.serve_under(&built.base));
        built.index();
        Ok(built)
    }

    pub fn page_count(&self) -> u64 {
        self.pages.len() as u64
    }

    pub fn serves(&self, address: &str) -> bool {
        self.at(address).is_some()
    }

    /// Whether `address` is a page's own, and no other spelling of it.
    pub fn is_address_of_a_page(&self, address: &str) -> bool {
        self.at(address).is_some_and(|at| folded(&self.pages[at].address) == folded(address))
    }

    /// Where the site served a copy of `file`: at `expected` if it did there, or else at the first place that it did.
    pub fn address_of_file(&self, file: &Path, expected: &str) -> Option<String> {
        let copies = self.files.get(&(file.file_name()?.into(), file.metadata().ok()?.len()))?;
        let addresses = copies.iter().map(|path| format!("{}{path}", self.base));
        let expected = decode(expected);
        addresses.clone().find(|address| decode(address) == expected).or(addresses.into_iter().next())
    }

    fn at(&self, address: &str) -> Option<usize> {
        self.by_address.get(&folded(address)?).copied()
    }

    fn index(&mut self) {
        let (pages, mut index) = (self.pages.iter().zip(0..), HashMap::new());
        let others = pages.clone().filter_map(|(page, at)| Some((page.other_address.as_ref()?, at)));
        for (address, at) in pages.map(|(page, at)| (&page.address, at)).chain(others) {
            index.entry(folded(address).unwrap_or_default()).or_insert(at);
        }
        self.by_address = index;
    }

    /// The address of the folder, by which most of the pages' canonical links and the sitemap's lead into it.
    fn own_url(&self) -> Option<Url> {
        let sitemap = page::read_text(&self.folder.join("sitemap.xml")).unwrap_or_default();
        let listed = pattern!("<loc>([^<]+)").captures_iter(&sitemap).map(|found| found.extract::<1>().1[0]);
        let mut votes = BTreeMap::<Url, usize>::new();
        for url in self.pages.iter().filter_map(|page| page.canonical.as_deref()).chain(listed).filter_map(web_url) {
            let ends = url.path().match_indices('/').map(|(end, _)| end).take(MAX_BASE_DEPTH + 1);
            for end in ends.filter(|&end| self.serves(&url.path()[end..])) {
                *votes.entry(url.join(&url.path()[..=end]).ok()?).or_default() += 1;
            }
        }
        votes.into_iter().rev().max_by_key(|(_, count)| *count).map(|(url, _)| url)
    }
}

fn folded(address: &str) -> Option<String> {
    SiteUrl::parse(address).map(|url| url.folded)
}
