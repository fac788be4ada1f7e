//! An article's free-form metadata.

use serde_json::Value;

use super::{Problem, ProblemKind, message};

/// A JSON object, as compact text.
#[derive(Clone, Debug)]
pub struct Metadata(String);

impl Metadata {
    const MAX_BYTES: usize = 16 * 1024;
    const MAX_DEPTH: usize = 32;

    pub fn parse(value: &Value) -> Result<Self, Problem> {
        if !value.is_object() {
            return Err(Problem::invalid(message!("metadata-not-object")));
        }
        check(value, Self::MAX_DEPTH)?;
        let text = value.to_string();
        if text.len() > Self::MAX_BYTES {
            return Err(Problem {
                kind: ProblemKind::TooLong(Self::MAX_BYTES),
                message: message!("metadata-too-large"),
            });
        }
        Ok(Self(text))
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

fn check(value: &Value, depth_left: usize) -> Result<(), Problem> {
    match value {
        Value::Array(_) | Value::Object(_) if depth_left == 0 => {
            Err(Problem::invalid(message!("metadata-too-deep", max = Metadata::MAX_DEPTH)))
        }
        Value::String(text) => super::text::storable(text),
        Value::Array(items) => items.iter().try_for_each(|item| check(item, depth_left - 1)),
        Value::Object(entries) => {
            entries.iter().try_for_each(|(key, item)| super::text::storable(key).and(check(item, depth_left - 1)))
        }
        _ => Ok(()),
    }
}
