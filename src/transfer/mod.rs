//! Import and export formats. Each importer parses its input, then calls a feature.

#[macro_use]
mod pattern;

mod address;
mod dates;
mod html;
mod lines;
pub mod links;
mod loose_values;
pub mod markdown;
pub mod redirects;
mod report;
mod site;
pub mod url_list;
pub mod wordpress;
pub mod xliff;

use std::{fs::File, io::Read, path::Path};

use address::{is_address, last_segment, with_slash};
use anyhow::{Context, ensure};
pub use dates::{DateOrder, Dates};
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use report::Report;

use crate::{
    domain::{Actor, Locale},
    features::{App, accounts::ImportAuthor, articles::IMPORT_ALLOWANCE},
};

/// A post's body may not be blank, yet an empty post's address has to answer. This renders as nothing.
const EMPTY_BODY: &str = "<!-- empty -->\n";

const MAX_WHOLE_FILE_BYTES: u64 = 256 << 20;
/// The bytes allowed for front matter and markup, on top of the longest body.
const SPARE_BYTES: usize = 1 << 20;

/// One run of an importer.
pub struct Import<'a> {
    pub app: &'a App,
    pub author: ImportAuthor,
    /// The actor of a command in the author's name, or in nobody's if a dry run finds no account.
    pub actor: Actor,
    pub dry_run: bool,
    /// The locale of content that does not name its own.
    pub locale: Option<Locale>,
    pub dates: Dates,
    pub report: Report,
}

impl Import<'_> {
    /// `--locale`, else what the source says, else English.
    fn locale_or(&self, own: Option<Locale>) -> Locale {
        self.locale.clone().or(own).unwrap_or_else(|| Locale::from_stored("en".into()))
    }

    /// A page with more bytes than this is refused before it is converted.
    fn max_page_bytes(&self) -> usize {
        self.app.config.max_body_chars as usize * IMPORT_ALLOWANCE * 4 + SPARE_BYTES
    }
}

fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("{} cannot be read", path.display()))
}

/// What becomes of bytes that should be UTF-8 and are not.
enum BadUtf8 {
    /// The bytes pass through, so that the caller can tell them from a real U+FFFD.
    Kept,
    /// The bytes become U+FFFD, so that a parser can read on.
    Replaced,
}

/// Decodes bytes as UTF-8, or as the encoding that a byte-order mark names.
fn decoded(bytes: impl Read, bad: BadUtf8) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    match bad {
        BadUtf8::Kept => builder.utf8_passthru(true),
        BadUtf8::Replaced => builder.encoding(Some(encoding_rs::UTF_8)).bom_override(true),
    };
    builder.strip_bom(true).build(bytes)
}

/// Reads and decodes a whole file.
fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let (mut file, name, mut bytes) = (open(path)?.take(MAX_WHOLE_FILE_BYTES + 1), path.display(), Vec::new());
    // A pipe's length is known only once it is read, so the size is checked again afterwards.
    let is_small = file.get_ref().metadata()?.len() <= MAX_WHOLE_FILE_BYTES;
    if is_small {
        decoded(&mut file, BadUtf8::Kept).read_to_end(&mut bytes).with_context(|| format!("{name} cannot be read"))?;
    }
    ensure!(is_small && file.limit() > 0, "{name} is larger than {} MiB. Split it", MAX_WHOLE_FILE_BYTES >> 20);
    Ok(bytes)
}

/// Reads a whole file that must be text, with its line ends as they are.
pub fn read_exactly(path: &Path) -> anyhow::Result<String> {
    String::from_utf8(read_bytes(path)?).with_context(|| format!("{} is not UTF-8 or UTF-16 text", path.display()))
}

/// Reads a whole file with LF line ends. Invalid UTF-8 becomes U+FFFD, so that only the line that holds it is lost.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let (bytes, name) = (read_bytes(path)?, path.display());
    ensure!(!bytes.contains(&0), "{name} is no text. Unpack it, or save it as UTF-8");
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
