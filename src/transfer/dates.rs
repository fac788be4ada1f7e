//! Dates as site generators, shorteners and spreadsheets write them.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use chrono_tz::Tz;

use crate::domain::Time;

/// How to read `01/02/2024`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DateOrder {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
}

#[derive(Clone, Copy)]
pub struct Dates {
    pub order: Option<DateOrder>,
    /// The zone of times that name none. The default is UTC.
    pub zone: Option<Tz>,
}

/// A time with the offset that it was written in, which decides the day in an address.
pub type Dated = DateTime<FixedOffset>;

/// The zone names that RFC 2822 and Ruby know. Other names are ambiguous.
const ZONES: &[(&str, &str)] = &[
    ("EST", "-05"),
    ("EDT", "-04"),
    ("CST", "-06"),
    ("CDT", "-05"),
    ("MST", "-07"),
    ("MDT", "-06"),
    ("PST", "-08"),
    ("PDT", "-07"),
    ("UTC", "Z"),
    ("GMT", "Z"),
];
const PLAIN_DAYS: &[&str] =
    &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%B %d, %Y", "%B %d %Y", "%d %B %Y", "%d-%B-%Y"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const CLOCKS: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

pub fn instant(date: Dated) -> Time {
    Time(date.timestamp_millis())
}

impl Dates {
    /// Uses the site's own time zone, unless `--zone` was given.
    pub fn or_in(self, zone: Option<&str>) -> anyhow::Result<Self> {
        let own = zone.filter(|_| self.zone.is_none()).map(|name| {
            name.parse()
                .map_err(|_| anyhow::anyhow!("The site's time zone `{name}` is not known. Give one with --zone"))
        });
        Ok(Self { zone: self.zone.or(own.transpose()?), ..self })
    }

    pub fn parse(self, text: &str) -> Result<Time, String> {
        self.read(text).map(instant)
    }

    /// Places a local time in the zone. An hour that the clocks skip is read as the next.
    pub fn local(self, time: NaiveDateTime) -> Dated {
        let zone = self.zone.unwrap_or(Tz::UTC);
        let found =
            [time, time + TimeDelta::hours(1)].into_iter().find_map(|time| time.and_local_timezone(zone).earliest());
        found.map_or(time.and_utc().fixed_offset(), |time| time.fixed_offset())
    }

    pub fn in_zone(self, date: Dated) -> Dated {
        date.with_timezone(&self.zone.unwrap_or(Tz::UTC)).fixed_offset()
    }

    pub fn read(self, text: &str) -> Result<Dated, String> {
        let (text, order) = (text.trim(), self.order);
        if let Ok(time) = DateTime::parse_from_rfc2822(text) {
            return Ok(time);
        }
        match (text.len(), text.parse::<u64>()) {
            (9 | 10, Ok(seconds)) => return Ok(Time(seconds as i64 * 1000).utc().into()),
            (12 | 13, Ok(millis)) => return Ok(Time(millis as i64).utc().into()),
            _ => {}
        }
        let read = |days: &[&str]| days.iter().find_map(|day| self.read_as(text, day));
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

    fn read_as(self, text: &str, day_format: &str) -> Option<Dated> {
        // A year must have four digits, or `24` would be read as the year 24.
        let (day, rest) = NaiveDate::parse_and_remainder(text, day_format)
            .ok()
            .filter(|(day, _)| (1000..=9999).contains(&day.year()))?;
        let (clock, zone) = match rest.trim_start_matches([' ', 'T', 't', ',']) {
            "" => (NaiveTime::MIN, ""),
            rest => CLOCKS.iter().find_map(|format| NaiveTime::parse_and_remainder(rest, format).ok())?,
        };
        let zone = match zone.split_whitespace().next() {
            None => return Some(self.local(day.and_time(clock))),
            Some(first) => ZONES
                .iter()
                .find(|(name, _)| *name == first)
                .map_or(first.trim_start_matches("GMT").trim_start_matches("UTC"), |(_, offset)| offset),
        };
        DateTime::parse_from_str(&format!("{day} {clock} {zone}"), "%Y-%m-%d %H:%M:%S%.f %#z").ok()
    }
}
