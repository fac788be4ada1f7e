//! Any CSV of links is read without a panic, into the same rows as the crate `csv` finds, and links no longer than those.
#![no_main]

#[expect(unused)]
#[path = "../src/domain/mod.rs"]
mod domain;
#[expect(unused)]
#[path = "../src/features"]
mod features {
    #[path = "links/incoming.rs"]
    pub mod links;
}
#[expect(unused)]
#[path = "../src/transfer"]
mod transfer {
    mod dates;
    pub mod lines;
    pub mod links {
        mod columns;
        pub mod read;
    }

    pub use dates::Dates;
}

use transfer::{Dates, lines, links::read};

/// A byte that is no UTF-8 once it is decoded becomes three.
const MAX_SWELLING: usize = 3;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // Decoding takes a byte-order mark away, and a short text has no row that is refused for its length.
    if text.windows(3).all(|mark| mark != "\u{feff}".as_bytes()) && lines::check_length(text).is_ok() {
        let ours: Vec<_> = lines::rows(text, b',').map(|row| row.cells.ok()).collect();
        assert_eq!(ours, rows_by_csv(text));
    }

    let dates = Dates { order: None, zone: Some(chrono_tz::Europe::Lisbon) };
    let (mut last_line, mut start) = (1, 0);
    for record in read::records(text, dates).into_iter().flatten() {
        assert!(record.line > std::mem::replace(&mut last_line, record.line));
        let row_bytes = record.end - std::mem::replace(&mut start, record.end);
        for link in record.links.unwrap_or_default() {
            assert!(link.code.len() + link.destination.len() + link.label.len() <= row_bytes * MAX_SWELLING);
            assert!(link.clicks >= 0);
        }
    }
});

fn rows_by_csv(text: &[u8]) -> Vec<Option<csv::StringRecord>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text);
    let trimmed = reader.into_records().map(|row| row.ok().map(|row| row.iter().map(str::trim).collect()));
    trimmed
        .filter(|row: &Option<csv::StringRecord>| row.as_ref().is_none_or(|row| !row.as_slice().is_empty()))
        .collect()
}
