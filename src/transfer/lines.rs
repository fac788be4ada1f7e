//! The limit on a line of a file of links or redirects, and rows of CSV within that limit.

use csv::StringRecord;
use csv_core::{ReadRecordResult, ReaderBuilder};

/// The limit on a line is far above the longest link or redirect that can be stored.
const MAX_LINE_BYTES: usize = 256 << 10;
pub const ROWS_BEFORE_HEADER: usize = 1000;

pub struct Row {
    pub line: u64,
    /// The offset in the text at which the row ends.
    pub end: usize,
    /// The row's trimmed cells, or why they cannot be read.
    pub cells: Result<StringRecord, String>,
}

pub fn check_length(line: &[u8]) -> Result<(), String> {
    match line.len() {
        ..=MAX_LINE_BYTES => Ok(()),
        _ => Err(format!("It is longer than {} KiB.", MAX_LINE_BYTES >> 10)),
    }
}

/// Yields the rows that are not blank. The reader of `csv` would buffer a whole row, at eight bytes per separator.
pub fn rows(text: &[u8], delimiter: u8) -> impl Iterator<Item = Row> {
    let (mut reader, room) = (ReaderBuilder::new().delimiter(delimiter).build(), text.len().min(MAX_LINE_BYTES) + 1);
    let (mut bytes, mut ends) = (vec![0; room], vec![0; room]);
    let (mut at, mut start, mut line) = (0, 0, 1);
    let all = std::iter::from_fn(move || {
        at += text[at..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        line += line_ends(&text[std::mem::replace(&mut start, at)..at]);
        let (mut filled, mut count) = (0, 0);
        loop {
            let (result, read, written, ended) =
                reader.read_record(&text[at..], &mut bytes[filled..], &mut ends[count..]);
            (at, filled, count) = (at + read, filled + written, count + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                // The row is too long, and only its end is looked for.
                ReadRecordResult::OutputFull | ReadRecordResult::OutputEndsFull => (filled, count) = (0, 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return None,
            }
        }
        Some(Row { line, end: at, cells: check_row(&text[start..at]).and_then(|()| cells(&bytes, &ends[..count])) })
    });
    all.filter(|row| !row.cells.as_ref().is_ok_and(|cells| cells.iter().all(str::is_empty)))
}

/// The first header among the first rows, under the first delimiter that gives one, and the rows after it.
/// `recognise` says which columns a row names, if it is a header.
pub fn find_header<'a, C>(
    text: &'a [u8],
    delimiters: &[u8],
    recognise: fn(&StringRecord) -> Option<C>,
) -> Option<(C, impl Iterator<Item = Row> + use<'a, C>)> {
    let header = move |row: &Row| recognise(row.cells.as_ref().ok()?);
    delimiters.iter().find_map(|&delimiter| {
        let mut rows = rows(text, delimiter);
        let columns = rows.by_ref().take(ROWS_BEFORE_HEADER).find_map(|row| header(&row))?;
        // Files that were joined repeat their header.
        Some((columns, rows.filter(move |row| header(row).is_none())))
    })
}

/// A header's cells in lower case, and without anything but letters and digits.
pub struct ColumnNames(pub Vec<String>);

impl ColumnNames {
    pub fn of(header: &StringRecord) -> Self {
        Self(header.iter().map(|name| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase()).collect())
    }

    /// The column with the earliest of the `wanted` names that the header has.
    pub fn find(&self, wanted: &[&str]) -> Option<usize> {
        wanted.iter().find_map(|wanted| self.0.iter().position(|name| name == wanted))
    }
}

/// Refuses a row broken by a stray separator or quote. `is_a_record` recognises a line that a cell has swallowed.
pub fn check_shape(row: &StringRecord, columns: usize, is_a_record: fn(&str) -> bool) -> Result<(), String> {
    if row.iter().skip(columns).any(|cell| !cell.is_empty()) {
        return Err(
            "This row has more cells than the header. Put quotes around a cell that holds the separator.".into()
        );
    }
    if row.iter().any(|cell| cell.split(['\r', '\n']).skip(1).any(is_a_record)) {
        return Err("A quote in this row is not closed, so rows after it were not read.".into());
    }
    Ok(())
}

fn check_row(row: &[u8]) -> Result<(), String> {
    check_length(row).map_err(|cause| match line_ends(row.trim_ascii_end()) {
        0 => cause,
        more => format!("{cause} A quote in it may not be closed: the next {more} lines were read as part of it."),
    })
}

fn cells(bytes: &[u8], ends: &[usize]) -> Result<StringRecord, String> {
    let mut start = 0;
    let cells = ends.iter().map(|&end| str::from_utf8(&bytes[std::mem::replace(&mut start, end)..end]).map(str::trim));
    cells.collect::<Result<_, _>>().or(Err("This row is not UTF-8. Save the file as CSV UTF-8.".into()))
}

fn line_ends(text: &[u8]) -> u64 {
    let ends_line = |&at: &usize| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    (0..text.len()).filter(ends_line).count() as u64
}
