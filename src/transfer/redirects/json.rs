//! The Redirection plug-in's JSON export.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{CONDITIONAL, Line, Written};

#[derive(Deserialize)]
struct Export<'a> {
    #[serde(default)]
    groups: Vec<Value>,
    #[serde(borrow)]
    redirects: Vec<&'a RawValue>,
}

pub fn read(text: &str) -> serde_json::Result<Vec<Line>> {
    let Export { groups, redirects } = serde_json::from_str(text)?;
    let off: Vec<_> = groups.iter().filter(|group| group["enabled"] == false).map(|group| &group["id"]).collect();
    let (mut line, mut counted) = (1, 0);
    let lines = redirects.into_iter().map(|raw| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
        let rule: Value = serde_json::from_str(raw.get())?;
        Ok((line, written(&rule, rule["enabled"] == false || off.contains(&&rule["group_id"]))))
    });
    lines.collect()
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
