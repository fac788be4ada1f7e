//! Finds the header of another shortener's CSV, and reads the rows under it.

use super::columns::Columns;
use crate::{
    features::links::IncomingLink,
    transfer::{
        Dates,
        lines::{Row, rows},
    },
};

const ROWS_BEFORE_HEADER: usize = 1000;

pub struct Record {
    pub line: u64,
    /// How much of the text is read after it.
    pub end: usize,
    pub links: Result<Vec<IncomingLink>, String>,
}

/// `None` where there is no header. The delimiter is the one under which some row names the columns.
pub fn records(text: &[u8], dates: Dates) -> Option<impl Iterator<Item = Record>> {
    let header = |row: &Row| Columns::find(row.cells.as_ref().ok()?);
    let (columns, rest) = [b',', b';', b'\t'].into_iter().find_map(|delimiter| {
        let mut rows = rows(text, delimiter);
        let columns = rows.by_ref().take(ROWS_BEFORE_HEADER).find_map(|row| header(&row))?;
        Some((columns, rows))
    })?;
    Some(rest.filter(move |row| header(row).is_none()).map(move |Row { line, end, cells }| Record {
        line,
        end,
        links: cells.and_then(|cells| columns.read(&cells, dates)),
    }))
}
