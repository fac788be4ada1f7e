//! Finds the columns of another shortener's export by their names, and reads a row by them.

use csv::StringRecord;

use crate::{
    domain::Host,
    features::links::{IncomingLink, MAX_CAMPAIGN_CHARS, MAX_LABEL_CHARS},
    transfer::{
        Dates,
        lines::{ColumnNames, check_shape},
    },
};

/// A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes first.
pub const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
const YES: &[&str] = &["true", "t", "yes", "1"];
/// Custom codes are limited because each becomes a link with a copy of the row.
const MAX_CUSTOM_CODES: usize = 100;

pub struct Columns {
    count: usize,
    code: usize,
    /// Whether the code's cells are whole addresses, which may lack their scheme.
    has_hosts: bool,
    /// The column of Bitly's custom addresses for a link, which it has beside its random one.
    custom: Option<usize>,
    /// The columns that can name the link's domain, best first.
    domain: Vec<usize>,
    campaign: Option<usize>,
    /// Shlink's tags.
    tags: Option<usize>,
    forward_utm: Option<usize>,
    destination: usize,
    label: Option<usize>,
    clicks: Option<usize>,
    created_at: Option<usize>,
    expires_at: Option<usize>,
    active: Vec<usize>,
    banned: Option<usize>,
}

impl Columns {
    /// Reads a row as a header, if it is one. Names from Shlink, YOURLS, Dub, Bitly, Short.io and Kutt, best first.
    pub fn find(header: &StringRecord) -> Option<Self> {
        // A row with an address is data, even if its code is `code` and its title is `URL`.
        if header.iter().any(|cell| cell.contains("://")) {
            return None;
        }
        let all = ColumnNames::of(header);
        let (names, find) = (&all.0, |wanted: &[&str]| all.find(wanted));
        let code =
            find(&["shortcode", "keyword", "source", "shortlink", "bitlink", "shorturl", "code", "link", "address"])?;
        let code = find(&["address"]).filter(|_| names[code] == "link").unwrap_or(code);
        Some(Self {
            count: names.len(),
            code,
            domain: ["shorturl", "shortlink", "bitlink", "link", "domain"]
                .iter()
                .filter_map(|name| find(&[name]))
                .collect(),
            campaign: find(&["campaign"]),
            tags: find(&["tags"]).filter(|_| names[code] == "shortcode"),
            forward_utm: find(&["forwardutm"]),
            has_hosts: names[code].ends_with("link") || names[code] == "shorturl",
            custom: find(&["customlink", "custombitlink", "custombitlinks"]),
            destination: find(&["longurl", "destinationurl", "originalurl", "destination", "target", "url"])?,
            label: find(&["title", "label", "description"]),
            clicks: find(&["visits", "clicks", "hits", "totalclicks", "engagements", "visitcount"]),
            created_at: find(&["createdat", "timestamp", "datecreated", "created"]),
            expires_at: find(&["expiresat", "expirein"]),
            active: ["active", "status"].iter().filter_map(|name| find(&[name])).collect(),
            banned: find(&["banned"]),
        })
    }

    /// Returns a link for each of the row's codes, with its domain as the row has it.
    pub fn read(&self, row: &StringRecord, dates: Dates) -> Result<Vec<IncomingLink>, String> {
        check_shape(row, self.count, |line| line.contains("://"))?;
        let cell = |index: Option<usize>| {
            let cell = index.and_then(|index| row.get(index)).unwrap_or_default();
            cell.strip_prefix('\'')
                .filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS))
                .unwrap_or(cell)
        };
        let date = |index| Some(cell(index)).filter(|text| !is_absent(text)).map(|text| dates.parse(text)).transpose();
        let mut link = IncomingLink {
            domain: self
                .domain
                .iter()
                .copied()
                .chain([self.code].into_iter().filter(|&at| cell(Some(at)).contains("://")))
                .find_map(|at| host(cell(Some(at))))
                .unwrap_or_default(),
            campaign: cell(self.campaign).into(),
            forward_utm: is_one_of(cell(self.forward_utm), YES),
            code: code(cell(Some(self.code)), self.has_hosts),
            destination: cell(Some(self.destination)).into(),
            label: cell(self.label).into(),
            clicks: count(cell(self.clicks))?,
            active: !self
                .active
                .iter()
                .any(|&at| is_one_of(cell(Some(at)), &["false", "no", "0", "deleted", "inactive", "disabled"]))
                && !is_one_of(cell(self.banned), YES),
            created_at: date(self.created_at)?,
            expires_at: date(self.expires_at)?,
        };
        add_tags(&mut link, cell(self.tags));
        // The clicks belong to the whole row, so the custom links do not count them again.
        let custom = cell(self.custom).split([',', ';', ' ', '|']).filter(|own| !is_absent(own));
        if custom.clone().count() > MAX_CUSTOM_CODES {
            return Err(format!("This row has more than {MAX_CUSTOM_CODES} custom links."));
        }
        let custom = custom.map(|own| IncomingLink {
            code: code(own, true),
            domain: host(own).unwrap_or(link.domain.clone()),
            clicks: 0,
            ..link.clone()
        });
        let mut links: Vec<_> = custom.filter(|own| (&own.code, &own.domain) != (&link.code, &link.domain)).collect();
        links.insert(0, link);
        Ok(links)
    }
}

/// One tag becomes the link's campaign. Several go to the end of its label, where a search finds them.
fn add_tags(link: &mut IncomingLink, cell: &str) {
    let tags = Vec::from_iter(cell.split(['|', ',']).map(str::trim).filter(|tag| !tag.is_empty()));
    match tags[..] {
        [] => {}
        [one] if link.campaign.is_empty() && one.chars().count() <= MAX_CAMPAIGN_CHARS => link.campaign = one.into(),
        _ => {
            let end = format!("[{}]", tags.join(", "));
            let title: String =
                link.label.chars().take(MAX_LABEL_CHARS.saturating_sub(end.chars().count() + 1)).collect();
            link.label = format!("{title} {end}").trim().into();
        }
    }
}

/// Returns a link's code, which is the whole path if the cell is an address.
fn code(cell: &str, has_host: bool) -> String {
    let address = cell.split(['?', '#']).next().unwrap_or_default();
    let (has_scheme, rest) = address.split_once("://").map_or((false, address), |(_, rest)| (true, rest));
    let path = rest
        .split_once('/')
        .filter(|(first, _)| has_scheme || has_host && first.contains('.') || *first == "bit.ly")
        .map_or(rest, |(_, path)| path);
    percent_encoding::percent_decode_str(path.trim_matches('/')).decode_utf8_lossy().into()
}

/// Shlink writes `DEFAULT` for its main domain, which is no host.
fn host(cell: &str) -> Option<String> {
    Host::parse_or_take(cell).ok().map(|host| host.to_string()).filter(|host| host.contains('.'))
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn is_absent(cell: &str) -> bool {
    is_one_of(cell, &["", "-", "null", "n/a", "na"]) || cell.starts_with("0000-00-00")
}

/// Parses a count. It is a whole number, so a separator before three digits groups thousands.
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
