//! The limit on a line of a file of links or redirects, and rows of CSV within that limit.

use csv::StringRecord;
use csv_core::{ReadRecordResult, ReaderBuilder};

/// Far past the longest link or redirect that can be stored.
const MAX_LINE_BYTES: usize = 256 << 10;

pub struct Row {
    pub line: u64,
    /// How much of the text is read after it.
    pub end: usize,
    /// Trimmed.
    pub cells: Result<StringRecord, String>,
}

pub fn check_length(line: &[u8]) -> Result<(), String> {
    match line.len() {
        ..=MAX_LINE_BYTES => Ok(()),
        _ => Err(format!("It is longer than {} KiB.", MAX_LINE_BYTES >> 10)),
    }
}

/// Those that are not blank. The reader of `csv` would hold all of a row, with eight bytes for each separator.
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
