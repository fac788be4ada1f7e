//! The keys by which lists filter and sort: text that both engines order as the values themselves are ordered.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Entry, Field, Holds, Id, Model, Values};
use crate::domain::Problem;

/// Added to a whole number or an id, it gives every key of a field the same number of digits.
pub const REFERENCE_OFFSET: i64 = 5_000_000_000_000_000_000;
/// A longer text is cut and given a hash, since PostgreSQL indexes at most 2,700 bytes.
const MAX_TEXT_BYTES: usize = 1000;

impl Model {
    /// The field, the position in its list, and the key of each value that lists can filter by.
    pub fn filter_keys(&self, values: &Values) -> Vec<(Id, i32, String)> {
        let keys = self.fields_of(values).iter().filter(|field| field.is_filterable()).flat_map(|field| {
            (0..)
                .zip(self.entries(field, values.get(field)))
                .map(|(position, entry)| (field.id, position, key(field, entry)))
        });
        keys.collect()
    }

    /// The key of a value that a filter compares with.
    pub fn filter_key(&self, field: &Field, given: &Value) -> Result<String, Problem> {
        let stored = self.scalar(field, given)?;
        Ok(self.entries(field, Some(&stored)).map(|entry| key(field, entry)).collect())
    }
}

fn key(field: &Field, entry: Entry) -> String {
    match entry {
        Entry::Media(id) | Entry::Article(id) => REFERENCE_OFFSET.saturating_add(id).to_string(),
        Entry::Plain(Value::Number(number)) if field.holds == Holds::Int => {
            (REFERENCE_OFFSET + number.as_i64().unwrap_or_default()).to_string()
        }
        Entry::Plain(Value::Number(number)) => {
            // The bits of a float rise with it once those of a negative one are inverted, and the sign of the others.
            let bits = number.as_f64().unwrap_or_default().to_bits();
            format!("{:016x}", if bits >> 63 == 1 { !bits } else { bits | 1 << 63 })
        }
        Entry::Plain(Value::String(text)) if text.len() > MAX_TEXT_BYTES => {
            format!("{}{}", &text[..text.ceil_char_boundary(MAX_TEXT_BYTES)], STANDARD.encode(Sha256::digest(text)))
        }
        Entry::Plain(Value::String(text)) => text.clone(),
        Entry::Plain(other) => other.to_string(),
        Entry::Group(..) => String::new(),
    }
}
