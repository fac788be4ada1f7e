//! Finds the columns of another shortener's export by their names, and reads a row by them.

use csv::StringRecord;

use super::FORMULA_STARTS;
use crate::{
    features::links::{IncomingLink, MAX_LABEL_CHARS},
    transfer::{DateOrder, dates, last_segment},
};

pub struct Columns {
    count: usize,
    code: usize,
    destination: usize,
    label: Option<usize>,
    clicks: Option<usize>,
    created_at: Option<usize>,
    expires_at: Option<usize>,
    active: Option<usize>,
}

impl Columns {
    /// `None` for a row that is not the header. Names are Shlink's, YOURLS's, Dub's and Bitly's, best first.
    pub fn find(header: &StringRecord) -> Option<Self> {
        let plain = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
        let names: Vec<_> = header.iter().map(plain).collect();
        let find = |wanted: &[&str]| wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted));
        Some(Self {
            count: names.len(),
            code: find(&["shortcode", "keyword", "source", "shortlink", "bitlink", "shorturl", "code"])?,
            destination: find(&["longurl", "destinationurl", "destination", "target", "url"])?,
            label: find(&["title", "label"]),
            clicks: find(&["visits", "clicks", "hits", "totalclicks", "engagements"]),
            created_at: find(&["createdat", "timestamp", "datecreated", "created"]),
            expires_at: find(&["expiresat"]),
            active: find(&["active"]),
        })
    }

    /// Returns the link, and what of it had to be cut.
    pub fn read(&self, row: &StringRecord, order: Option<DateOrder>) -> Result<(IncomingLink, Vec<String>), String> {
        if row.iter().skip(self.count).any(|cell| !cell.is_empty()) {
            return Err(
                "This row has more cells than the header. Put quotes around a cell that holds the separator.".into()
            );
        }
        if row.iter().any(|cell| cell.split(['\r', '\n']).skip(1).any(|line| line.contains("://"))) {
            return Err("A quote in this row is not closed, so rows after it were not read.".into());
        }
        let cell = |index: Option<usize>| {
            let cell = index.and_then(|index| row.get(index)).unwrap_or_default();
            cell.strip_prefix('\'')
                .filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS))
                .unwrap_or(cell)
        };
        let date =
            |index| Some(cell(index)).filter(|text| !is_absent(text)).map(|text| dates::parse(text, order)).transpose();
        let link = IncomingLink {
            code: last_segment(cell(Some(self.code))),
            destination: cell(Some(self.destination)).into(),
            label: cell(self.label).chars().take(MAX_LABEL_CHARS).collect(),
            clicks: count(cell(self.clicks))?,
            active: !["false", "no", "0"].contains(&cell(self.active).to_lowercase().as_str()),
            created_at: date(self.created_at)?,
            expires_at: date(self.expires_at)?,
        };
        let cuts = [
            (link.label.len() < cell(self.label).len())
                .then(|| format!("The title was cut to {MAX_LABEL_CHARS} characters.")),
            has_folder(cell(Some(self.code)))
                .then(|| format!("A code has no slash, so this link is at `/{}`.", link.code)),
        ];
        Ok((link, cuts.into_iter().flatten().collect()))
    }
}

/// Whether more than a host stands before the code.
fn has_folder(address: &str) -> bool {
    let (has_scheme, rest) = address.split_once("://").map_or((false, address), |(_, rest)| (true, rest));
    match rest.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
        [_] => false,
        [first, _] => !has_scheme && !first.contains('.'),
        _ => true,
    }
}

fn is_absent(cell: &str) -> bool {
    ["", "-", "null", "n/a", "na"].contains(&cell.to_lowercase().as_str()) || cell.starts_with("0000-00-00")
}

/// A count is whole, so a separator before three digits groups thousands.
fn count(cell: &str) -> Result<i64, String> {
    if is_absent(cell) {
        return Ok(0);
    }
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    let groups: Vec<_> = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let digits = Some(groups.concat()).filter(|_| groups[1..].iter().all(|group| group.len() == 3));
    // A spreadsheet writes a large number as 1.2345E+04.
    let scientific = || {
        cell.replace(',', ".")
            .parse::<f64>()
            .ok()
            .filter(|_| cell.contains(['e', 'E']))
            .map(|number| number.to_string())
    };
    let count = digits.and_then(|digits| digits.parse::<u32>().ok()).or_else(|| scientific()?.parse().ok());
    count.map(i64::from).ok_or_else(|| format!("`{cell}` is not a number of clicks."))
}
