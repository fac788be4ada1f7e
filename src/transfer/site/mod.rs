//! A site as any source describes it. One planner settles its groups and slugs, and one writer stores it.

mod addresses;
pub mod built;
mod compose;
mod files;
mod layout;
mod links;
pub mod markup;
mod mounts;
mod names;
mod plan;
mod shapes;
mod summary;
mod typed;
mod write;

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use summary::{Summary, Tally};

use super::{Import, markdown::Own, report::Place};
use crate::domain::{
    Kind, Locale, SiteUrl, Slug, Time,
    model::{Id, Object},
};

pub struct Site {
    /// This prefix and a page's key together identify an article across runs.
    pub prefix: String,
    pub default_locale: Locale,
    /// Whether a page takes another slug if an existing article has it. Otherwise that article may be the same page.
    pub gives_way: bool,
    /// Whether an earlier run's article that is not among the pages has left the site.
    pub is_whole: bool,
    /// Whether its pages get slugs of one segment, and no tree and no home page.
    pub is_flat: bool,
    /// Whether it is a plain folder, whose pages are at the slugs that they name, also in a later run.
    pub is_plain: bool,
    /// The keys of a page's metadata that come along. `all` stands for any.
    pub metadata: Vec<String>,
    /// The type that the pages of each folder or post type get. An export lists its types here without a source.
    pub types: Vec<(String, Id)>,
    /// The old site's address, for recognising links that name its host.
    pub url: Option<url::Url>,
    /// Other hosts that served its files.
    pub file_hosts: Vec<String>,
    /// The path that all its addresses begin with, without a last slash.
    pub base: String,
    /// The languages that it is configured for, by the names that they have in addresses.
    pub languages: HashMap<String, Locale>,
    pub built: Option<built::Built>,
    pub moved: Vec<Moved>,
    /// How many of its built pages only list others.
    pub listings: u64,
    /// What made pages drafts, since it may hide text from readers.
    pub doubts: Tally,
    /// Nothing outside this folder is read.
    pub folder: Option<PathBuf>,
    /// The folder that was served under each path.
    pub mounts: Vec<(String, PathBuf)>,
    pub pages: Vec<Page>,
    /// Public files that no text need refer to, with their addresses.
    pub files: Vec<(PathBuf, Vec<String>)>,
    /// A temporary file for the texts, so that memory does not hold the whole site.
    spool: File,
}

/// An address of the old site that led to another.
pub struct Moved {
    pub file: Arc<Path>,
    pub from: String,
    pub to: String,
    /// The language in which the target is wanted, where it has no such translation yet.
    pub locale: Option<Locale>,
}

/// One language of one page.
pub struct Page {
    pub file: Arc<Path>,
    pub line: u64,
    /// Pages with the same group are translations of one another.
    pub group: Box<str>,
    /// The page's key in this run, and then the keys that earlier releases gave it.
    pub keys: Vec<Box<str>>,
    pub locale: Locale,
    pub kind: Kind,
    pub type_id: Option<Id>,
    /// The name that the page's slug is derived from.
    pub name: String,
    pub placing: Placing,
    pub state: State,
    /// Whether the source itself says that the page is hidden, which holds even where it was built.
    pub is_withheld: bool,
    pub noindex: bool,
    pub date: Option<Time>,
    /// The page's paths on the old site, the main one first.
    pub addresses: Vec<String>,
    pub has_text: bool,
    /// Whether the source marks this page as the one that its translations were made from.
    pub is_original: bool,
    /// The offset and length of the page's [`Content`] in the spool, which [`Site::add`] sets.
    pub content: (u64, usize),
}

/// Where a page goes in the tree. The default is a flat slug at the top.
#[derive(Clone, Default)]
pub struct Placing {
    /// What comes before the last segment of the slug.
    pub prefix: String,
    /// The last segment, where it is not derived from the page's name.
    pub segment: Option<Slug>,
    /// The group of the parent page.
    pub parent: Option<Box<str>>,
    /// Orders the page among its siblings.
    pub order: i64,
    pub is_home: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// The page is public from its date on.
    Public,
    Draft,
    /// The page becomes a draft because the source does not say enough. Holds the reason.
    Unsure(&'static str),
    /// The old site did not build this page. Holds the reason.
    Unbuilt(&'static str),
    /// The file is a page only if the built site has it, and is otherwise passed over in silence.
    Stray,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Content {
    /// The title, which is empty where the source has none.
    pub title: String,
    pub summary: Option<String>,
    /// Markdown, whose links are still the old site's.
    pub body: String,
    pub metadata: Option<Value>,
    /// The values for its type, as the source has them.
    pub values: Object,
    pub tags: Vec<String>,
    pub old_slugs: Vec<String>,
    /// The cover's address and description.
    pub cover: Option<(String, Option<String>)>,
    pub updated_at: Option<i64>,
    pub expires_at: Option<i64>,
    /// The id that the page had in feeds.
    pub feed_id: Option<String>,
    /// The author's e-mail address and name.
    pub author: Option<(String, String)>,
    /// The names of markup that was not converted.
    pub left: Vec<String>,
    /// The line of each field by its name, for reporting a field that is refused.
    pub lines: Vec<(String, u64)>,
    /// Perene's own fields, if Perene exported the file.
    pub own: Option<Own>,
}

impl Site {
    pub fn new(prefix: String, default_locale: Locale) -> std::io::Result<Self> {
        Ok(Self {
            prefix,
            default_locale,
            gives_way: false,
            is_whole: false,
            is_flat: false,
            is_plain: false,
            metadata: Vec::new(),
            types: Vec::new(),
            url: None,
            file_hosts: Vec::new(),
            base: String::new(),
            languages: HashMap::new(),
            built: None,
            moved: Vec::new(),
            listings: 0,
            doubts: Tally::default(),
            folder: None,
            mounts: Vec::new(),
            pages: Vec::new(),
            files: Vec::new(),
            spool: tempfile::tempfile()?,
        })
    }

    pub fn add(&mut self, page: Page, content: &Content) -> std::io::Result<()> {
        let content = self.spool(content)?;
        self.pages.push(Page { content, ..page });
        Ok(())
    }

    pub async fn import(mut self, run: &mut Import<'_>) -> anyhow::Result<()> {
        if self.is_flat {
            self.pages.iter_mut().for_each(|page| page.placing = Placing::default());
        } else if !self.is_plain {
            layout::place_by_addresses(&mut self, &run.app.addresses);
        }
        typed::place(&mut self, &run.app.model());
        let plan = plan::make(run, &mut self).await?;
        write::all(run, &self, &plan).await
    }

    fn has_types(&self) -> bool {
        !self.types.is_empty()
    }

    fn spool(&mut self, content: &Content) -> std::io::Result<(u64, usize)> {
        let (bytes, start) = (serde_json::to_vec(content)?, self.spool.seek(SeekFrom::End(0))?);
        self.spool.write_all(&bytes).map(|()| (start, bytes.len()))
    }

    fn content(&self, page: &Page) -> std::io::Result<Content> {
        let (mut spool, mut bytes) = (&self.spool, vec![0; page.content.1]);
        spool.seek(SeekFrom::Start(page.content.0))?;
        spool.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}

impl Page {
    /// A public page without a text, a date, an address or a key.
    pub fn new(file: Arc<Path>, locale: Locale, kind: Kind, name: String) -> Self {
        Self {
            file,
            line: 1,
            group: "".into(),
            keys: Vec::new(),
            locale,
            kind,
            type_id: None,
            name,
            placing: Placing::default(),
            state: State::Public,
            is_withheld: false,
            noindex: false,
            date: None,
            addresses: Vec::new(),
            has_text: false,
            is_original: false,
            content: (0, 0),
        }
    }

    fn place(&self) -> Place<'_> {
        Place { file: &self.file, line: self.line }
    }

    pub fn is_public(&self) -> bool {
        self.state == State::Public
    }
}

/// Joins a path from pieces that may be empty, or have slashes of their own. A trailing slash stays.
pub fn path_of(pieces: &[&str]) -> String {
    let joined =
        pattern!("/+").replace_all(&format!("/{}", pieces.join("/")), "/").replace('?', "%3F").replace('#', "%23");
    SiteUrl::parse(&joined).map_or(joined, |url| url.path)
}
