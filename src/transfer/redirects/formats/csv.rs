//! Redirects as CSV: ours, the Redirection plug-in's and others', with a header or without.

use csv::StringRecord;

use super::{CONDITIONAL, Line, Written};
use crate::transfer::{
    is_address,
    lines::{ColumnNames, ROWS_BEFORE_HEADER, Row, check_shape, find_header, rows},
};

pub const HEADER: [&str; 3] = ["source", "target", "status"];
const SOURCES: &[&str] =
    &["source", "sourceurl", "from", "fromurl", "redirectfrom", "origin", "old", "oldurl", "oldpath"];
const TARGETS: &[&str] =
    &["target", "targeturl", "to", "tourl", "redirectto", "destination", "destinationurl", "new", "newurl", "newpath"];
/// These columns are read by value: the plug-in's `status` says whether a rule is on, and Yoast's `type` is a code.
const MARKS: &[&str] =
    &["status", "statuscode", "code", "httpcode", "httpstatus", "type", "redirecttype", "format", "matching"];

struct Columns {
    count: usize,
    source: usize,
    target: usize,
    regex: Option<usize>,
    marks: Vec<usize>,
}

/// Returns `None` if the text is not CSV.
pub fn read(text: &str) -> Option<Box<dyn Iterator<Item = Line> + '_>> {
    let is_rule = |row: &Row| !row.cells.as_ref().is_ok_and(|cells| cells[0].starts_with('#'));
    if let Some((columns, rows)) = find_header(text.as_bytes(), b",;\t|", Columns::named) {
        return Some(Box::new(
            rows.filter(is_rule).map(move |row| (row.line, row.cells.and_then(|cells| columns.read(&cells)))),
        ));
    }
    // A file with tabs and no header is left to the reader of `_redirects`.
    let (delimiter, first_line) = (*b",;|").into_iter().find_map(|delimiter| {
        let mut first = rows(text.as_bytes(), delimiter)
            .take(ROWS_BEFORE_HEADER)
            .filter_map(|row| Some((row.line, row.cells.ok()?)));
        let (line, row) = first.find(|(_, row)| is_address(&row[0]))?;
        let is_split = !row[0].split_whitespace().skip(1).any(is_address)
            && row.get(1).is_some_and(|cell| cell.is_empty() || is_address(cell));
        is_split.then_some((delimiter, line))
    })?;
    let is_title = move |row: &Row| row.line < first_line && row.cells.is_ok();
    let rules = rows(text.as_bytes(), delimiter).filter(move |row| !is_title(row) && is_rule(row));
    Some(Box::new(rules.map(|row| (row.line, row.cells.and_then(|cells| Columns::by_position(&cells).read(&cells))))))
}

impl Columns {
    fn named(header: &StringRecord) -> Option<Self> {
        if header.iter().any(is_address) {
            return None;
        }
        let all = ColumnNames::of(header);
        let (names, find) = (&all.0, |wanted: &[&str]| all.find(wanted));
        Some(Self {
            count: names.len(),
            source: find(SOURCES)?,
            target: find(TARGETS)?,
            regex: find(&["regex", "regexp"]),
            marks: (0..names.len()).filter(|&at| MARKS.contains(&names[at].as_str())).collect(),
        })
    }

    /// Without a header, the columns are source, target, status; or the plug-in's source, target, regex, code, type.
    fn by_position(row: &StringRecord) -> Self {
        let regex = matches!(row.get(2), Some("0" | "1")).then_some(2);
        Self {
            count: usize::MAX,
            source: 0,
            target: 1,
            regex,
            marks: if regex.is_some() { vec![3, 4] } else { vec![2] },
        }
    }

    fn read(&self, row: &StringRecord) -> Result<Written, String> {
        check_shape(row, self.count, is_address)?;
        let cell = |at: usize| row.get(at).unwrap_or_default();
        let mut written =
            Written { source: cell(self.source).into(), target: cell(self.target).into(), ..Default::default() };
        written.is_regex =
            self.regex.is_some_and(|at| !["", "0", "0.0", "false", "no"].contains(&cell(at).to_lowercase().as_str()));
        for mark in self.marks.iter().map(|&at| cell(at).to_lowercase()) {
            // A spreadsheet may have written 301.0 or 3.01E+02.
            let number = mark
                .split(' ')
                .next()
                .and_then(|word| word.trim_end_matches('!').replace(',', ".").parse::<f64>().ok());
            let number = number.filter(|number| number.fract() == 0.0).map(|number| number as u16);
            match mark.as_str() {
                _ if number.is_some() => written.status = written.status.or(number),
                "" | "url" | "error" | "active" | "enabled" | "plain" | "exact" | "permanent" | "moved"
                | "redirect" => {}
                "temporary" => written.status = Some(302),
                "gone" => written.status = Some(410),
                "pass" => written.status = Some(200),
                "disabled" | "inactive" => written.is_off = true,
                "regex" => written.is_regex = true,
                _ => return Err(format!("`{mark}` is no status or kind of rule that can be kept.")),
            }
        }
        // The plug-in writes `/unknown` or `*` as the target of a rule that has two targets.
        let has_no_target = self.regex.is_some() && ["/unknown", "*"].contains(&written.target.as_str());
        if has_no_target && !written.is_off && written.status.is_none_or(|status| status < 400) {
            return Err(CONDITIONAL.into());
        }
        Ok(written)
    }
}
