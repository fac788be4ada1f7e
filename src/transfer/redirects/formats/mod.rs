//! Tells the formats of redirects apart, and reads their rules one at a time.

pub mod csv;
mod json;
mod netlify;

/// A rule as a file has it.
#[derive(Default)]
pub struct Written {
    pub source: String,
    pub target: String,
    pub status: Option<u16>,
    pub is_regex: bool,
    pub is_off: bool,
}

/// A line's number, with its rule or the reason why the rule cannot be kept.
pub type Line = (u64, Result<Written, String>);

const CONDITIONAL: &str = "It depends on more than the address, such as a language, a cookie or who is signed in.";

/// Detects the format and reads its rules. The error is worded to follow the file's name.
pub fn read(text: &str) -> Result<Box<dyn Iterator<Item = Line> + '_>, String> {
    if text.trim_start().starts_with('{') {
        let lines =
            json::read(text).map_err(|cause| format!("is no JSON export of the Redirection plug-in: {cause}"))?;
        return Ok(Box::new(lines));
    }
    match csv::read(text) {
        Some(lines) => Ok(lines),
        None if text.lines().any(is_for_a_server) => {
            Err("is a configuration for Apache or nginx. Export the rules as CSV or JSON".into())
        }
        None => Ok(Box::new(netlify::read(text))),
    }
}

fn is_for_a_server(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    ["RewriteRule", "RedirectMatch", "<IfModule", "rewrite", "location", "map"].contains(&first)
}
