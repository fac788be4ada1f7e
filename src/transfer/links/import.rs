//! Reads another shortener's CSV, a batch of rows at a time.

use std::{
    collections::{HashMap, HashSet},
    io::Read,
    path::Path,
};

use anyhow::{Context, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::columns::Columns;
use crate::{
    features::{
        Imported,
        links::{self, IncomingLink},
    },
    transfer::{Import, MAX_WHOLE_FILE_BYTES, decoded, open, report::Place},
};

const BATCH: usize = 200;
const BYTES_BEFORE_HEADER: u64 = 64 * 1024;

/// The reader's own count begins a row at the line ends before it.
struct Lines<'a> {
    text: &'a [u8],
    read: usize,
    line: u64,
}

impl Lines<'_> {
    fn at(&mut self, byte: usize) -> u64 {
        let start = byte + self.text[byte..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let ends_line =
            |&at: &usize| self.text[at] == b'\n' || self.text[at] == b'\r' && self.text.get(at + 1) != Some(&b'\n');
        self.line += (self.read..start).filter(ends_line).count() as u64;
        self.read = start;
        self.line
    }
}

pub async fn import(run: &mut Import<'_>, file: &Path) -> anyhow::Result<()> {
    let (delimiter, rows_before, columns) = find_header(file)?;
    let mut text = Vec::new();
    decoded(open(file)?).take(MAX_WHOLE_FILE_BYTES + 1).read_to_end(&mut text)?;
    ensure!(
        text.len() as u64 <= MAX_WHOLE_FILE_BYTES,
        "{} is larger than {} MiB. Split it",
        file.display(),
        MAX_WHOLE_FILE_BYTES >> 20
    );
    run.report.progress.set_length(text.len() as u64);
    let (rows, mut lines) = (
        rows(run.report.progress.wrap_read(&text[..]), delimiter).skip(rows_before + 1),
        Lines { text: &text, read: 0, line: 1 },
    );
    // A dry run stores nothing, so it must remember the codes that it would have taken.
    let (mut batch, mut taken) = (Vec::new(), run.dry_run.then(HashMap::new));
    let mut unlisted = HashSet::new();
    for row in rows {
        let position = row.as_ref().map_or_else(csv::Error::position, StringRecord::position);
        let place = Place { file, line: position.map_or(0, |position| lines.at(position.byte() as usize)) };
        let row = match row {
            Ok(row) if row.iter().all(str::is_empty) || Columns::find(&row).is_some() => continue,
            Err(error) if error.is_io_error() => return Err(error.into()),
            row => row.or(Err("This row is not UTF-8. Save the file as CSV UTF-8.".into())),
        };
        let (links, cut) = row
            .and_then(|row| columns.read(&row, run.dates))
            .inspect_err(|cause| run.report.fail(place, cause))
            .unwrap_or_default();
        cut.inspect(|cut| run.report.note(place, cut));
        for mut link in links {
            let listed = run.app.addresses.link_domain(Some(link.domain.as_str()).filter(|named| !named.is_empty()));
            if listed.is_err() && unlisted.insert(link.domain.clone()) {
                let (named, public) = (&link.domain, run.app.addresses.public.host());
                run.report.note(
                    place,
                    format!("{named} is not in PERENE_LINK_DOMAINS, so its links are filed under {public}."),
                );
            }
            link.domain = listed.unwrap_or_default().into();
            match taken
                .as_mut()
                .and_then(|taken| taken.insert((link.domain.clone(), link.code.clone()), link.destination.clone()))
            {
                Some(earlier) if earlier == link.destination => run.report.imported(place, Imported::Unchanged),
                Some(_) => run.report.fail(place, format!("An earlier row has the code `{}`.", link.code)),
                None => batch.push((place, link)),
            }
        }
        if batch.len() >= BATCH {
            store(run, std::mem::take(&mut batch)).await?;
        }
    }
    store(run, batch).await
}

async fn store(run: &mut Import<'_>, batch: Vec<(Place<'_>, IncomingLink)>) -> anyhow::Result<()> {
    let (places, batch): (Vec<_>, _) = batch.into_iter().unzip();
    for (place, outcome) in places.into_iter().zip(links::import(run.app, &run.owner, batch, run.dry_run).await?) {
        match outcome {
            Ok(outcome) => run.report.imported(place, outcome),
            Err(error) => run.report.refuse(place, error)?,
        }
    }
    Ok(())
}

/// The delimiter is the one under which some row names the columns. Returns it, the rows before that one, and the columns.
fn find_header(file: &Path) -> anyhow::Result<(u8, usize, Columns)> {
    let mut start = Vec::new();
    decoded(open(file)?).take(BYTES_BEFORE_HEADER).read_to_end(&mut start)?;
    let header_under = |delimiter| {
        rows(&start[..], delimiter)
            .enumerate()
            .find_map(|(index, row)| Some((delimiter, index, Columns::find(&row.ok()?)?)))
    };
    [b',', b';', b'\t'].into_iter().find_map(header_under).with_context(|| {
        format!(
            "{} has no header row that names a code and a destination, such as `shortCode,longUrl`, \
             separated by commas, semicolons or tabs",
            file.display()
        )
    })
}

fn rows(text: impl Read, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text)
        .into_records()
}
