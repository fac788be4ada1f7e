//! Writes every link as CSV, under Shlink's column names.

use std::{fs::File, path::Path};

use anyhow::Context;
use csv::{QuoteStyle, WriterBuilder};

use super::FORMULA_STARTS;
use crate::domain::with_query;
use crate::{
    domain::{Actor, PageRequest},
    features::{
        App,
        content::Article,
        links::{Filter, Link, LinkStatus, Listing},
    },
    transfer::report::progress_bar,
};

const HEADER: [&str; 10] = [
    "shortCode",
    "shortUrl",
    "longUrl",
    "title",
    "visits",
    "createdAt",
    "expiresAt",
    "active",
    "campaign",
    "forwardUtm",
];
/// The number of leading columns that every release has written.
const FIRST_COLUMNS: usize = 8;

pub fn is_export(first_line: &str) -> bool {
    first_line
        .split(',')
        .map(|name| name.trim_matches('"'))
        .take(FIRST_COLUMNS)
        .eq(HEADER.into_iter().take(FIRST_COLUMNS))
}

/// Returns the number of links.
pub async fn export(app: &App, path: &Path) -> anyhow::Result<u64> {
    let file = File::create(path).with_context(|| format!("{} cannot be written", path.display()))?;
    // Quotes keep a cell whole where a spreadsheet splits on semicolons.
    let mut csv = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(file);
    csv.write_record(HEADER)?;
    let listing = |after| Listing::new(app, Actor::OPERATOR, Filter::default(), PageRequest::largest(after));
    let (progress, mut after) = (progress_bar(listing(None)?.count(app).await?), None);
    loop {
        let page = listing(after)?.page(app).await?;
        for Link { stored, destination, status, article } in page.items() {
            let with_query =
                article.as_ref().map(|Article { text, .. }| with_query(text.url(app), stored.query.as_deref()));
            let cells = [
                stored.code.clone(),
                stored.short_url(app),
                with_query.unwrap_or_else(|| destination.clone()),
                stored.label.clone().unwrap_or_default(),
                stored.clicks.to_string(),
                stored.created_at.to_string(),
                stored.expires_at.map(|time| time.to_string()).unwrap_or_default(),
                (matches!(status, LinkStatus::Active | LinkStatus::Expired)
                    || *status == LinkStatus::Waiting && stored.target_id.is_none())
                .to_string(),
                stored.campaign.clone().unwrap_or_default(),
                stored.forward_utm.to_string(),
            ];
            csv.write_record(cells.map(as_text))?;
            progress.inc(1);
        }
        after = page.next_cursor();
        if after.is_none() {
            csv.flush()?;
            return Ok(progress.position());
        }
    }
}

/// Writes a small CSV table for a spreadsheet, in which no cell is a formula.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> anyhow::Result<Vec<u8>> {
    // The byte-order mark tells Excel that the file is UTF-8.
    let mut csv = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::from("\u{feff}"));
    rows.into_iter().try_for_each(|row| csv.write_record(row.map(as_text)))?;
    Ok(csv.into_inner()?)
}

fn as_text(cell: String) -> String {
    if cell.trim_start_matches('\'').starts_with(FORMULA_STARTS) { format!("'{cell}") } else { cell }
}
