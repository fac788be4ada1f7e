//! The Redirection plug-in's JSON export.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{CONDITIONAL, Line, Written};
use crate::transfer::lines::check_length;

/// Each entry is parsed by itself, so that a bad one fails alone.
#[derive(Deserialize)]
struct Export<'a> {
    #[serde(default, borrow)]
    groups: Vec<&'a RawValue>,
    #[serde(borrow)]
    redirects: Vec<&'a RawValue>,
}

pub fn read(text: &str) -> Result<impl Iterator<Item = Line>, String> {
    let Export { groups, redirects } = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    let mut off = HashSet::new();
    for group in groups {
        // The groups decide which rules are switched off, so an unreadable group ends the run.
        let group = parse(group).map_err(|cause| format!("a group cannot be read. {cause}"))?;
        off.extend((group["enabled"] == false).then(|| group["id"].to_string()));
    }
    let (mut line, mut counted) = (1, 0);
    Ok(redirects.into_iter().map(move |raw| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
        let is_off = |rule: &Value| rule["enabled"] == false || off.contains(&rule["group_id"].to_string());
        (line, parse(raw).and_then(|rule| written(&rule, is_off(&rule))))
    }))
}

fn parse(entry: &RawValue) -> Result<Value, String> {
    check_length(entry.get().as_bytes())?;
    serde_json::from_str(entry.get()).map_err(|cause| {
        format!("Its JSON cannot be read: {}.", cause.to_string().split(" at line ").next().unwrap_or_default())
    })
}

fn written(rule: &Value, is_off: bool) -> Result<Written, String> {
    let (data, code) = (&rule["action_data"], &rule["action_code"]);
    let status = match (rule["match_type"].as_str().unwrap_or("url"), rule["action_type"].as_str().unwrap_or("url")) {
        _ if is_off => None,
        ("url", "url" | "error") => {
            code.as_u64().and_then(|code| code.try_into().ok()).or_else(|| code.as_str()?.parse().ok())
        }
        ("url", "pass") => Some(200),
        ("url", other) => return Err(format!("Its action `{other}` is no redirect.")),
        _ => return Err(CONDITIONAL.into()),
    };
    Ok(Written {
        source: rule["url"].as_str().unwrap_or_default().into(),
        target: data["url"].as_str().or(data.as_str()).unwrap_or_default().into(),
        status,
        is_regex: rule["regex"] == true || rule["match_data"]["source"]["flag_regex"] == true,
        is_off,
    })
}
