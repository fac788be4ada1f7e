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
use crate::domain::{Kind, Locale, Time};

pub struct Site {
    /// With a page's key, it names an article across runs.
    pub prefix: String,
    pub default_locale: Locale,
    /// Whether an article that is here already makes a page take another slug. Otherwise it may be that very page.
    pub gives_way: bool,
    /// Whether an earlier run's article that is not among the pages has left the site.
    pub is_whole: bool,
    /// Where it was, for links that name its host.
    pub url: Option<url::Url>,
    /// Nothing outside this folder is read.
    pub folder: Option<PathBuf>,
    /// The folder that was served under each path.
    pub mounts: Vec<(String, PathBuf)>,
    pub pages: Vec<Page>,
    /// Public files that no text need refer to, with their addresses.
    pub files: Vec<(PathBuf, String)>,
    /// The texts wait here, so that memory does not hold the whole site.
    spool: File,
    spooled: u64,
}

/// One language of one page.
pub struct Page {
    pub file: Arc<Path>,
    pub line: u64,
    /// Pages with the same one are translations.
    pub group: Box<str>,
    /// Its key in this run, and then those that an earlier release gave it.
    pub keys: Vec<Box<str>>,
    pub locale: Locale,
    pub kind: Kind,
    /// What its slug is derived from.
    pub name: String,
    pub state: State,
    pub date: Option<Time>,
    /// Paths on the old site, its own first.
    pub addresses: Vec<String>,
    pub has_text: bool,
    /// Whether its source says that the others were made from it.
    pub is_original: bool,
    /// Where its [`Content`] is in the spool, which [`Site::add`] sets.
    pub content: (u64, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// From its date.
    Public,
    Draft,
    /// A draft, because the source does not say enough; with why.
    Unsure(&'static str),
    /// No page of the site; with why.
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
    /// Its address and its description.
    pub cover: Option<(String, Option<String>)>,
    pub updated_at: Option<i64>,
    /// An e-mail address and a name.
    pub author: Option<(String, String)>,
    /// The names of markup that was not converted.
    pub left: Vec<String>,
    /// Where a refused field is, by its name.
    pub lines: Vec<(String, u64)>,
    /// For a file that Perene exported.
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
            spooled: 0,
        })
    }

    pub fn add(&mut self, page: Page, content: &Content) -> std::io::Result<()> {
        let bytes = serde_json::to_vec(content)?;
        self.spool.write_all(&bytes)?;
        self.pages.push(Page { content: (self.spooled, bytes.len()), ..page });
        self.spooled += bytes.len() as u64;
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
