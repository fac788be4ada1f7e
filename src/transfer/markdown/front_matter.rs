//! Splits a file into its YAML, TOML or JSON front matter and its body.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::budget::BudgetBreach;
use toml::de::{DeTable, DeValue};

/// The nesting limit is above what metadata may have, and well within what the JSON parser can read back.
const MAX_DEPTH: usize = 64;
/// Aliases may expand YAML to this many times its size. A shorter text counts as `MIN_YAML_BYTES` long.
const MAX_ALIAS_SWELLING: usize = 16;
const MIN_YAML_BYTES: usize = 1024;
const MAX_YAML_VALUES: usize = 250_000;
/// The bytes that each YAML value counts as.
const VALUE_BYTES: usize = 8;

/// What is wrong with a file, and on which line.
pub struct Fault(pub u64, pub String);

pub struct FrontMatter {
    /// The entries that no call has taken yet.
    pub rest: Map<String, Value>,
    source: String,
}

/// Splits a file into front matter and body. The front matter is empty if the file has none.
pub fn split(text: &str) -> Result<(FrontMatter, &str), Fault> {
    if let Some(front) = leading_json(text)? {
        let body = &text[front.source.len()..];
        return Ok((front, body));
    }
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end - line.len(), *end))
    });
    let opening = lines
        .find(|(line, ..)| !line.is_empty())
        .filter(|(line, ..)| pattern!(r"^(\+\+\+|--- ?[a-z]*)$").is_match(line));
    let Some(((fence, format), start)) = opening.map(|(line, _, start)| (line.split_at(3), start)) else {
        return Ok((FrontMatter { rest: Map::new(), source: String::new() }, text));
    };
    let first_line = text[..start].lines().count() as u64;
    let (_, end, body) = lines
        .find(|&(line, ..)| line == fence || (fence, line) == ("---", "..."))
        .ok_or_else(|| Fault(first_line, format!("The front matter is never closed with `{fence}`.")))?;
    let parsed = match (fence, format.trim()) {
        ("+++", _) | (_, "toml") => toml(&text[start..end]),
        (_, "" | "yaml" | "yml" | "json") => yaml(&text[start..end]),
        (_, "js" | "javascript" | "node") => Ok(literals(&text[start..end])),
        (_, other) => {
            return Err(Fault(
                first_line,
                format!("The front matter is in `{other}`. Write it as YAML, TOML or JSON."),
            ));
        }
    };
    let rest = match (parsed, no_break_space(&text[start..end])) {
        (Ok(Value::Object(entries)), _) if entries.keys().all(|key| !key.contains('\u{a0}')) => entries,
        (Ok(Value::Null), _) => Map::new(),
        (_, Some(fault)) | (Err(fault), _) => return Err(unreadable(first_line, fault)),
        (Ok(Value::Object(entries)), _) => entries,
        _ => return Err(Fault(first_line + 1, "The front matter must be lines of `key: value`.".into())),
    };
    Ok((FrontMatter { rest, source: text[..end].into() }, &text[body..]))
}

/// Reads a leading JSON object, which Hugo also accepts as front matter.
fn leading_json(text: &str) -> Result<Option<FrontMatter>, Fault> {
    let mut json = serde_json::Deserializer::from_str(text).into_iter::<Map<_, _>>();
    match text.starts_with('{').then(|| json.next()).flatten() {
        Some(Ok(entries)) if entries.values().all(|value| is_json_within(value, MAX_DEPTH - 1)) => {
            Ok(Some(FrontMatter { rest: entries, source: text[..json.byte_offset()].into() }))
        }
        Some(Ok(_)) => Err(unreadable(0, too_deep())),
        // Treating JSON that is too deep as the body could publish a draft.
        Some(Err(cause)) if cause.to_string().starts_with("recursion limit") => Err(unreadable(0, too_deep())),
        _ => Ok(None),
    }
}

fn unreadable(lines_before: u64, Fault(line, cause): Fault) -> Fault {
    Fault(lines_before + line, format!("The front matter cannot be read: {cause}"))
}

/// What a script assigns plainly to the usual keys. Any mention of a draft counts as one, since the script is not run.
fn literals(script: &str) -> Value {
    let assigned = pattern!(
        r#"(?m)^\s*(?:(?:const|let|var) |\{ ?)?(title|description|date|lang|password)\s*[:=]\s*["']([^"'\n]*)["']"#
    );
    let entries = assigned.captures_iter(script).map(|found| (found[1].to_owned(), found[2].into()));
    Value::Object(entries.chain(script.contains("draft").then(|| ("draft".into(), true.into()))).collect())
}

/// The first line that has a no-break space where the syntax needs a plain one, as text from a word processor does.
fn no_break_space(front: &str) -> Option<Fault> {
    let at = front.lines().position(|line| pattern!(r"^[ \t]*(-|[\w-]+ ?[:=]? ?)?\u{a0}").is_match(line))?;
    Some(Fault(at as u64 + 1, "it has a no-break space (U+00A0) here. Type a plain space in its place.".into()))
}

fn too_deep() -> Fault {
    Fault(1, format!("it is nested more than {MAX_DEPTH} deep."))
}

fn is_json_within(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(|item| is_json_within(item, depth - 1)),
        Value::Object(entries) => depth > 0 && entries.values().all(|item| is_json_within(item, depth - 1)),
        _ => true,
    }
}

impl FrontMatter {
    pub fn is_present(&self) -> bool {
        !self.source.is_empty()
    }

    pub fn is_code(&self) -> bool {
        pattern!(r"^\s*--- ?(js|javascript|node)\s").is_match(&self.source)
    }

    pub fn get(&self, key: &str) -> &Value {
        self.rest.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map_or(&Value::Null, |(_, value)| value)
    }

    /// Returns a key's text without removing the key.
    pub fn peek(&self, key: &str) -> Option<String> {
        scalar(self.get(key)).filter(|text| !text.is_empty())
    }

    pub fn says(&self, key: &str) -> Option<bool> {
        switch(&self.peek(key)?)
    }

    /// Adds those of `values` that the front matter does not set itself.
    pub fn inherit(&mut self, values: &Value) {
        let Some(values) = values.as_object() else { return };
        let set = self.rest.iter().filter(|(_, value)| !value.is_null());
        let mut set: HashSet<_> = set.map(|(key, _)| key.to_ascii_lowercase()).collect();
        let new = values.iter().filter(|(key, _)| set.insert(key.to_ascii_lowercase()));
        self.rest.extend(new.map(|(key, value)| (key.clone(), value.clone())));
    }

    /// Removes and returns a key's value, ignoring the key's case as Hugo does. Null and blank count as absent.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let spelled = self.rest.keys().find(|own| own.eq_ignore_ascii_case(key))?.clone();
        self.rest.shift_remove(&spelled).filter(|value| !value.is_null() && *value != "")
    }

    /// Removes a password, also from among Hugo's `params` and Zola's `extra`. Returns whether there was one.
    pub fn take_password(&mut self) -> bool {
        let mut found = self.take("password").is_some_and(|own| own != false);
        for own in self.rest.iter_mut().filter(|(key, _)| ["params", "extra"].contains(&&*key.to_lowercase())) {
            found |= own
                .1
                .as_object_mut()
                .and_then(|own| own.shift_remove("password"))
                .is_some_and(|own| scalar(&own).is_some_and(|text| !text.is_empty()));
        }
        found
    }

    /// Takes the text of the first of `keys` that is present, with its line number.
    pub fn text(&mut self, keys: &[&str]) -> Result<Option<(String, u64)>, Fault> {
        let Some((key, value)) = keys.iter().find_map(|key| Some((key, self.take(key)?))) else { return Ok(None) };
        let line = self.line_of(key);
        Ok(Some((scalar(&value).ok_or_else(|| Fault(line, format!("`{key}` must be text. Put it in quotes.")))?, line)))
    }

    /// Takes a key's list of texts. A single text is cut into items by `split`.
    pub fn list(&mut self, key: &str, split: fn(&str) -> Vec<&str>) -> Result<Vec<String>, Fault> {
        let items = match self.take(key) {
            None => Some(Vec::new()),
            Some(Value::Array(items)) => items.iter().filter(|item| !item.is_null()).map(scalar).collect(),
            Some(one) => scalar(&one).map(|text| split(&text).into_iter().map(String::from).collect()),
        };
        let items = items.ok_or_else(|| Fault(self.line_of(key), format!("`{key}` must be a list of texts.")))?;
        Ok(items.into_iter().filter(|item| !item.trim().is_empty()).collect())
    }

    pub fn line_of(&self, key: &str) -> u64 {
        let starts_with_key =
            |line: &str| line.split([':', '=']).next().is_some_and(|own| own.trim_end().eq_ignore_ascii_case(key));
        self.source.lines().position(starts_with_key).map_or(1, |index| index as u64 + 1)
    }
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub fn yaml(text: &str) -> Result<Value, Fault> {
    let allowance = text.len().max(MIN_YAML_BYTES) * MAX_ALIAS_SWELLING;
    let options = serde_saphyr::options! {
        // Booleans are strict, or `lang: no` would be false and not Norwegian.
        strict_booleans: true,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: (allowance / VALUE_BYTES).min(MAX_YAML_VALUES),
            max_total_scalar_bytes: allowance,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, cause) = (error.location().map_or(1, |place| place.line()), error.to_string());
        let cause = match error.budget_breach() {
            Some(BudgetBreach::Depth { .. }) => too_deep().1,
            Some(BudgetBreach::Nodes { nodes }) if *nodes > MAX_YAML_VALUES => {
                format!("it has more than {MAX_YAML_VALUES} values.")
            }
            Some(BudgetBreach::Nodes { .. } | BudgetBreach::ScalarBytes { .. }) => {
                format!("its aliases make it more than {MAX_ALIAS_SWELLING} times as long.")
            }
            _ if cause.starts_with("recursion limit") => too_deep().1,
            _ => format!("{}.", cause.split(" at line ").next().unwrap_or_default()),
        };
        Fault(line, cause)
    })
}

pub fn toml(text: &str) -> Result<Value, Fault> {
    let fault = |error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count());
        Fault(line as u64 + 1, format!("{}.", error.message()))
    };
    // The parser bounds dotted keys and inline tables, but not their product, which would overflow the next step.
    let parsed = DeTable::parse(text).map_err(fault)?;
    if !parsed.get_ref().values().all(|value| is_toml_within(value.get_ref(), MAX_DEPTH - 1)) {
        return Err(too_deep());
    }
    Ok(json(toml::Table::deserialize(toml::Deserializer::from(parsed)).map_err(fault)?.into()))
}

fn is_toml_within(value: &DeValue, depth: usize) -> bool {
    match value {
        DeValue::Array(items) => depth > 0 && items.iter().all(|item| is_toml_within(item.get_ref(), depth - 1)),
        DeValue::Table(table) => depth > 0 && table.values().all(|item| is_toml_within(item.get_ref(), depth - 1)),
        _ => true,
    }
}

/// Converts TOML to JSON. Dates become text.
fn json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json).collect(),
        toml::Value::Table(table) => Value::Object(table.into_iter().map(|(key, value)| (key, json(value))).collect()),
        plain => serde_json::to_value(plain).unwrap_or_default(),
    }
}

pub fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The texts of a list, or one text.
pub fn texts(value: &Value) -> Vec<String> {
    value
        .as_array()
        .map_or_else(|| scalar(value).into_iter().collect(), |items| items.iter().filter_map(scalar).collect())
}
