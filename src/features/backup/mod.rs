//! One consistent, engine-neutral snapshot of everything, as lines of JSON.
//!
//! A header comes first. Each table is a heading and then its rows, as arrays. Each original follows, in parts.
//! A checksum ends the file.

mod dump;
mod files;
mod load;
mod output;
mod tables;

pub use dump::dump;
pub use load::load;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "perene-backup";
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    /// The last migration that the backed-up database had.
    migration: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Row(Vec<serde_json::Value>),
    /// `last_id` may be past the last row's, because the ids of deleted rows are never used again.
    Heading {
        table: String,
        columns: Vec<String>,
        last_id: Option<i64>,
    },
    /// Starts an original, and gives its key.
    File {
        file: String,
    },
    /// A piece of the current original, in base64.
    Part {
        part: String,
    },
    /// The id of a file that was deleted after the snapshot, and so could not be read.
    Deleted {
        deleted: i64,
    },
    /// The name of a file that the store could not give, and why.
    Lost {
        lost: String,
    },
    /// The last line, with the checksum of all bytes before it, in base64.
    End {
        sha256: String,
    },
}

#[derive(Default)]
pub struct Contents {
    pub rows: u64,
    pub files: u64,
    /// Each file that the backup lacks, by its name and the cause.
    pub lost: Vec<String>,
}

pub fn is_backup(first_line: &str) -> bool {
    serde_json::from_str::<Header>(first_line).is_ok_and(|header| header.format == FORMAT)
}
