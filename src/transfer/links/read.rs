//! Finds the header of another shortener's CSV, and reads the rows under it.

use super::columns::Columns;
use crate::{
    features::links::IncomingLink,
    transfer::{
        Dates,
        lines::{Row, find_header},
    },
};

pub struct Record {
    pub line: u64,
    /// The offset in the text at which the record ends.
    pub end: usize,
    pub links: Result<Vec<IncomingLink>, String>,
}

/// Returns `None` if there is no header. The delimiter is the one under which some row names the columns.
pub fn records(text: &[u8], dates: Dates) -> Option<impl Iterator<Item = Record>> {
    let (columns, rows) = find_header(text, b",;\t", Columns::find)?;
    Some(rows.map(move |Row { line, end, cells }| Record {
        line,
        end,
        links: cells.and_then(|cells| columns.read(&cells, dates)),
    }))
}
