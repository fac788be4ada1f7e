//! How domain values go into columns and come out of them.

use sea_orm::{ColIdx, DbErr, QueryResult, TryGetError, TryGetable, Value};

use crate::domain::{Locale, Result, Role, Slug, Status, Time};

/// Reads a row's columns in their order, which lets one row hold several structs.
pub struct Columns<'a> {
    row: &'a QueryResult,
    index: usize,
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a QueryResult) -> Self {
        Self { row, index: 0 }
    }

    pub fn next<T: TryGetable>(&mut self) -> Result<T> {
        self.index += 1;
        Ok(self.row.try_get_by_index(self.index - 1)?)
    }
}

macro_rules! column {
    ($type:ty, $stored:ty, $read:expr) => {
        impl TryGetable for $type {
            fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
                <$stored>::try_get_by(row, index).and_then($read)
            }
        }
    };
}

column!(Time, i64, |millis| Ok(Time(millis)));
column!(Locale, String, |text| Ok(Locale::from_stored(text)));
column!(Slug, String, |text| Ok(Slug::from_stored(text)));
column!(Role, String, word);
column!(Status, String, word);

fn word<T: std::str::FromStr>(text: String) -> Result<T, TryGetError> {
    text.parse().map_err(|_| DbErr::Type(format!("unknown word `{text}` in a column")).into())
}

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        time.0.into()
    }
}

impl From<&Locale> for Value {
    fn from(locale: &Locale) -> Self {
        locale.as_str().into()
    }
}

impl From<&Slug> for Value {
    fn from(slug: &Slug) -> Self {
        slug.as_str().into()
    }
}
