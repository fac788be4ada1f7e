//! Formats for moving in and out. Each parses, then calls a feature.

/// A pattern that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

mod dates;
pub mod links;
pub mod markdown;
pub mod redirects;
mod report;
mod site;
pub mod url_list;
pub mod wordpress;

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, ensure};
pub use dates::{DateOrder, Dates};
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use report::Report;

use crate::{
    domain::Locale,
    features::{App, accounts::Owner},
};

/// A body may not be blank, yet an empty page's address has to answer. This renders as nothing.
const EMPTY_BODY: &str = "<!-- empty -->\n";

const MAX_WHOLE_FILE_BYTES: u64 = 256 << 20;

/// One run of an importer.
pub struct Import<'a> {
    pub app: &'a App,
    pub owner: Owner,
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
}

fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("{} cannot be read", path.display()))
}

/// UTF-8, or what a byte-order mark says.
fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// All of a file, with plain line ends. Bytes that are no UTF-8 become U+FFFD, so that only their own line is lost.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let (file, name, mut bytes) = (open(path)?, path.display(), Vec::new());
    ensure!(
        file.metadata()?.len() <= MAX_WHOLE_FILE_BYTES,
        "{name} is larger than {} MiB. Split it",
        MAX_WHOLE_FILE_BYTES >> 20
    );
    decoded(file).read_to_end(&mut bytes).with_context(|| format!("{name} cannot be read"))?;
    ensure!(!bytes.contains(&0), "{name} is no text. Unpack it, or save it as UTF-8");
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

fn is_address(text: &str) -> bool {
    let starts_with = |start: &str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    ["/", "^/", "http://", "https://"].into_iter().any(starts_with)
}

/// People leave out the first slash of a path, and the scheme before `www.`.
fn with_slash(address: &str) -> String {
    match address {
        _ if is_address(address) || address.split(['/', '?']).next().is_some_and(|first| first.contains(':')) => {
            address.into()
        }
        _ if address.starts_with("www.") => format!("https://{address}"),
        _ => format!("/{address}"),
    }
}

/// What an old address ends with, as a slug or a code: `/a/b/`, `https://c.example/b?d` and `/b/index.html` give `b`.
fn last_segment(address: &str) -> String {
    let path = address.trim().split(['?', '#']).next().unwrap_or_default();
    let path = path.split_once("://").map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let segment = path.trim_end_matches("/index.html").trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into()
}
