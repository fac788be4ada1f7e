//! Instants to the millisecond.

use std::{
    fmt,
    ops::{Add, Sub},
    time::Duration,
};

use chrono::{DateTime, Datelike, SecondsFormat, Utc};
use sea_orm::DeriveValueType;

pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Milliseconds since 1970, UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeriveValueType)]
pub struct Time(pub i64);

/// Text that is no RFC 3339 time of the years 1 to 9999.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeError;

impl Time {
    pub fn parse(text: &str) -> Result<Self, TimeError> {
        DateTime::parse_from_rfc3339(text)
            .ok()
            .filter(|time| (1..=9999).contains(&time.to_utc().year()))
            .map(|time| Self(time.timestamp_millis()))
            .ok_or(TimeError)
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }

    /// Whole UTC days since 1970-01-01.
    pub fn day(self) -> i64 {
        self.0.div_euclid(millis(DAY))
    }

    pub fn start_of_day(day: i64) -> Self {
        Self(day * millis(DAY))
    }

    /// Rounded up, and at least 1.
    pub fn seconds_until(self, later: Self) -> u64 {
        u64::try_from(later.0 - self.0).unwrap_or(0).div_ceil(1000).max(1)
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0 + millis(span))
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0 - millis(span))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

fn millis(span: Duration) -> i64 {
    span.as_millis() as i64
}
