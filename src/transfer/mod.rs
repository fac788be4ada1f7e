//! Formats for moving in and out. Each parses, then calls a feature.

#[macro_use]
mod pattern;

mod address;
mod dates;
mod html;
mod lines;
pub mod links;
pub mod markdown;
pub mod redirects;
mod report;
mod site;
pub mod url_list;
pub mod wordpress;

use std::{fs::File, io::Read, path::Path};

use address::{is_address, last_segment, with_slash};
use anyhow::{Context, ensure};
pub use dates::{DateOrder, Dates};
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use report::Report;

use crate::{
    domain::{Actor, Locale},
    features::{App, accounts::ImportAuthor},
};

/// A body may not be blank, yet an empty page's address has to answer. This renders as nothing.
const EMPTY_BODY: &str = "<!-- empty -->\n";

const MAX_WHOLE_FILE_BYTES: u64 = 256 << 20;
/// For front matter and markup, on top of the longest body.
const SPARE_BYTES: usize = 1 << 20;

/// One run of an importer.
pub struct Import<'a> {
    pub app: &'a App,
    pub author: ImportAuthor,
    /// A command in the author's name, or in nobody's where a dry run finds no account.
    pub actor: Actor,
    pub dry_run: bool,
    /// For what does not say its own language.
    pub locale: Option<Locale>,
    pub dates: Dates,
    pub report: Report,
}

impl Import<'_> {
    /// `--locale`, else what the source says, else English.
    fn locale_or(&self, own: Option<Locale>) -> Locale {
        self.locale.clone().or(own).unwrap_or_else(|| Locale::from_stored("en".into()))
    }

    /// A page with more than this is refused before it is converted.
    fn max_page_bytes(&self) -> usize {
        self.app.config.max_body_chars as usize * 4 + SPARE_BYTES
    }
}

fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("{} cannot be read", path.display()))
}

/// UTF-8, or what a byte-order mark says.
fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// All of a file, decoded.
fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let (mut file, name, mut bytes) = (open(path)?.take(MAX_WHOLE_FILE_BYTES + 1), path.display(), Vec::new());
    // A pipe tells its length only as it is read.
    let is_small = file.get_ref().metadata()?.len() <= MAX_WHOLE_FILE_BYTES;
    if is_small {
        decoded(&mut file).read_to_end(&mut bytes).with_context(|| format!("{name} cannot be read"))?;
    }
    ensure!(is_small && file.limit() > 0, "{name} is larger than {} MiB. Split it", MAX_WHOLE_FILE_BYTES >> 20);
    Ok(bytes)
}

/// All of a file, with plain line ends. Bytes that are no UTF-8 become U+FFFD, so that only their own line is lost.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let (bytes, name) = (read_bytes(path)?, path.display());
    ensure!(!bytes.contains(&0), "{name} is no text. Unpack it, or save it as UTF-8");
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
