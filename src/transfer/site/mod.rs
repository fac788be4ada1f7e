//! A site as any source describes it. One planner settles its groups and slugs, and one writer stores it.

mod addresses;
mod compose;
mod files;
mod links;
pub mod markup;
mod mounts;
mod names;
mod plan;
mod write;

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Import, markdown::Own, report::Place};
use crate::domain::{Kind, Locale, Slug, Time};

pub struct Site {
    /// This prefix and a page's key together identify an article across runs.
    pub prefix: String,
    pub default_locale: Locale,
    /// Whether a page takes another slug if an existing article has it. Otherwise that article may be the same page.
    pub gives_way: bool,
    /// Whether an earlier run's article that is not among the pages has left the site.
    pub is_whole: bool,
    /// The old site's address, for recognising links that name its host.
    pub url: Option<url::Url>,
    /// Nothing outside this folder is read.
    pub folder: Option<PathBuf>,
    /// The folder that was served under each path.
    pub mounts: Vec<(String, PathBuf)>,
    pub pages: Vec<Page>,
    /// Public files that no text need refer to, with their addresses.
    pub files: Vec<(PathBuf, String)>,
    /// A temporary file for the texts, so that memory does not hold the whole site.
    spool: File,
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
    /// The name that the page's slug is derived from.
    pub name: String,
    pub placing: Placing,
    pub state: State,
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
}

#[derive(Default, Serialize, Deserialize)]
pub struct Content {
    pub title: String,
    pub summary: Option<String>,
    /// Markdown, whose links are still the old site's.
    pub body: String,
    pub metadata: Option<Value>,
    pub tags: Vec<String>,
    pub old_slugs: Vec<String>,
    /// The cover's address and description.
    pub cover: Option<(String, Option<String>)>,
    pub updated_at: Option<i64>,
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
            url: None,
            folder: None,
            mounts: Vec::new(),
            pages: Vec::new(),
            files: Vec::new(),
            spool: tempfile::tempfile()?,
        })
    }

    pub fn add(&mut self, page: Page, content: &Content) -> std::io::Result<()> {
        let bytes = serde_json::to_vec(content)?;
        let start = self.spool.stream_position()?;
        self.spool.write_all(&bytes)?;
        self.pages.push(Page { content: (start, bytes.len()), ..page });
        Ok(())
    }

    pub async fn import(self, run: &mut Import<'_>) -> anyhow::Result<()> {
        let plan = plan::make(run, &self).await?;
        write::all(run, &self, &plan).await
    }

    fn content(&self, page: &Page) -> std::io::Result<Content> {
        let (mut spool, mut bytes) = (&self.spool, vec![0; page.content.1]);
        spool.seek(SeekFrom::Start(page.content.0))?;
        spool.read_exact(&mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }
}

impl Page {
    fn place(&self) -> Place<'_> {
        Place { file: &self.file, line: self.line }
    }

    fn is_public(&self) -> bool {
        self.state == State::Public
    }
}
