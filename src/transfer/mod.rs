//! Formats for moving in and out. Each parses, then calls a feature.

mod dates;
pub mod links;
pub mod markdown;
mod report;
pub mod wordpress;

use std::{fs::File, io::Read, path::Path};

use anyhow::Context;
pub use dates::DateOrder;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use report::Report;

use crate::{
    domain::Locale,
    features::{App, accounts::Owner},
};

/// A body may not be blank, yet an empty page's address has to answer. This renders as nothing.
const EMPTY_BODY: &str = "<!-- empty -->\n";

/// One run of an importer.
pub struct Import<'a> {
    pub app: &'a App,
    pub owner: Owner,
    pub dry_run: bool,
    /// For what does not say its own language.
    pub locale: Locale,
    pub date_order: Option<DateOrder>,
    pub report: Report,
}

fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("{} cannot be read", path.display()))
}

/// UTF-8, or what a byte-order mark says.
fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// What an old address ends with, as a slug or a code: `/a/b/`, `https://c.example/b?d` and `/b/index.html` give `b`.
fn last_segment(address: &str) -> String {
    let path = address.trim().split(['?', '#']).next().unwrap_or_default();
    let path = path.split_once("://").map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let segment = path.trim_end_matches("/index.html").trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into()
}
