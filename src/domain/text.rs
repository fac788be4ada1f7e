//! The checks that all stored text shares. Lengths count characters.

use std::fmt::{self, Write};

use super::{Patch, Problem, message};

/// Text as it goes into XML or HTML, also inside double quotes. What XML cannot hold at all is left out.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => f.write_char(c),
            ..' ' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            _ => f.write_char(c),
        })
    }
}

/// Trims text, and refuses it if it is blank or too long.
pub fn required(text: &str, max: usize) -> Result<String, Problem> {
    optional(text, max)?.ok_or_else(Problem::required)
}

/// Trims text, and refuses it if it is too long. Blank text is `None`.
pub fn optional(text: &str, max: usize) -> Result<Option<String>, Problem> {
    let text = text.trim();
    at_most(text, max)?;
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// An optional text in an update: null and blank both clear it.
pub fn patch(text: Patch<String>, max: usize) -> Option<Result<Option<String>, Problem>> {
    text.map(|text| optional(&text.unwrap_or_default(), max))
}

pub fn at_most(text: &str, max: usize) -> Result<(), Problem> {
    if text.len() > max && text.chars().nth(max).is_some() {
        return Err(Problem::too_long(max));
    }
    storable(text)
}

/// PostgreSQL cannot hold U+0000, so neither engine takes it.
pub fn storable(text: &str) -> Result<(), Problem> {
    if text.contains('\0') {
        return Err(Problem::invalid(message!("has-nul")));
    }
    Ok(())
}
