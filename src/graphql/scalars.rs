//! Scalars, and the small conversions that resolvers share.

use async_graphql::{ID, InputValueError, InputValueResult, MaybeUndefined, Scalar, ScalarType, Value};

use crate::domain::{Patch, Problem, Result, Time};

/// An input time is left as text, so that a bad one is reported together with the other bad fields.
pub struct DateTime(pub String);

/// An RFC 3339 time, such as `2030-01-31T09:00:00Z`. It is kept to the millisecond and returned in UTC.
#[Scalar]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        match value {
            Value::String(text) => Ok(Self(text)),
            other => Err(InputValueError::expected_type(other)),
        }
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.clone())
    }
}

impl From<Time> for DateTime {
    fn from(time: Time) -> Self {
        Self(time.to_string())
    }
}

pub struct NaiveDate(pub Time);

/// A day in UTC, such as `2030-01-31`.
#[Scalar]
impl ScalarType for NaiveDate {
    fn parse(value: Value) -> InputValueResult<Self> {
        let Value::String(day) = value else { return Err(InputValueError::expected_type(value)) };
        Ok(Self(Time::parse(&format!("{day}T00:00:00Z")).map_err(Problem::from)?))
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.utc().date_naive().to_string())
    }
}

pub struct Json(pub serde_json::Value);

/// Any JSON value.
#[Scalar(name = "JSON")]
impl ScalarType for Json {
    fn parse(value: Value) -> InputValueResult<Self> {
        Ok(Self(value.into_json()?))
    }

    fn to_value(&self) -> Value {
        Value::from_json(self.0.clone()).unwrap_or_default()
    }
}

/// A nullable field that can fail. As `Result<Option<T>>`, its error would null its parent.
pub type Nullable<T> = Option<Result<T>>;

pub fn id(number: i64) -> ID {
    ID(number.to_string())
}

/// Converts a count to GraphQL's 32-bit `Int`, capping it at the maximum.
pub fn int(count: impl TryInto<i32>) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}

pub fn patch<T, U>(value: MaybeUndefined<T>, convert: fn(T) -> U) -> Patch<U> {
    value.map_value(convert).into()
}

/// Reads a field that may be omitted but not cleared: null is reported as blank.
pub fn unclearable(value: MaybeUndefined<String>) -> Option<String> {
    Patch::from(value).map(Option::unwrap_or_default)
}
