//! Dates as site generators, shorteners and spreadsheets write them. One without a zone is taken as UTC.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};

use crate::domain::Time;

/// How to read `01/02/2024`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DateOrder {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
}

const PLAIN_DAYS: &[&str] =
    &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%B %d, %Y", "%B %d %Y", "%d %B %Y", "%d-%B-%Y"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const CLOCKS: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Time, String> {
    let text = text.trim();
    if let Ok(time) = DateTime::parse_from_rfc2822(text) {
        return Ok(Time(time.timestamp_millis()));
    }
    match (text.len(), text.parse::<u64>()) {
        (9 | 10, Ok(seconds)) => return Ok(Time(seconds as i64 * 1000)),
        (12 | 13, Ok(millis)) => return Ok(Time(millis as i64)),
        _ => {}
    }
    let read = |days: &[&str]| days.iter().find_map(|day| read_as(text, day));
    let found = match (read(PLAIN_DAYS), read(DAY_FIRST), read(MONTH_FIRST), order) {
        (Some(time), ..) => Some(time),
        (_, time, _, Some(DateOrder::Dmy)) | (_, _, time, Some(DateOrder::Mdy)) => time,
        (_, Some(one), Some(other), _) if one != other => {
            return Err(format!(
                "`{text}` may have the day or the month first. Add `--date-order dmy` or `--date-order mdy`."
            ));
        }
        (_, day_first, month_first, _) => day_first.or(month_first),
    };
    found.ok_or_else(|| {
        format!("`{text}` is not a date that can be read. Write it as 2024-01-31 or 2024-01-31T09:00:00Z.")
    })
}

fn read_as(text: &str, day_format: &str) -> Option<Time> {
    // A year of two digits would be taken at its word.
    let (day, rest) =
        NaiveDate::parse_and_remainder(text, day_format).ok().filter(|(day, _)| (1000..=9999).contains(&day.year()))?;
    let (clock, zone) = match rest.trim_start_matches([' ', 'T', 't', ',']) {
        "" => (NaiveTime::MIN, ""),
        rest => CLOCKS.iter().find_map(|format| NaiveTime::parse_and_remainder(rest, format).ok())?,
    };
    let zone = match zone.trim().trim_end_matches("UTC").trim_end_matches("GMT").trim() {
        "" => "Z",
        zone => zone,
    };
    let time = DateTime::parse_from_str(&format!("{day} {clock} {zone}"), "%Y-%m-%d %H:%M:%S%.f %#z").ok()?;
    Some(Time(time.timestamp_millis()))
}
