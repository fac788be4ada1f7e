//! Bounds a query's text in one pass, because the parser recurses and would overflow its stack.

use super::{MAX_NESTING, at_most};
use crate::domain::{Error, Result, message};

const MAX_TOKENS: usize = 15_000;
/// Names are limited because an alias is copied into the reply once for each object.
const MAX_NAME_BYTES: usize = 128;

pub fn check_text(query: &str) -> Result<()> {
    let (mut rest, mut nesting, mut tokens) = (query.as_bytes(), 0_usize, 0);
    while let Some(&first) = rest.first() {
        let length = match first {
            b' ' | b'\t' | b'\r' | b'\n' | b',' => {
                rest = &rest[1..];
                continue;
            }
            b'#' => run_length(rest, |byte| byte != b'\r' && byte != b'\n'),
            b'"' => string_length(rest).ok_or_else(|| Error::Refused(message!("api-string-open")))?,
            b'{' | b'[' | b'(' => {
                nesting += 1;
                at_most(nesting, MAX_NESTING, "levels of nesting")?;
                1
            }
            b'}' | b']' | b')' => {
                nesting = nesting.saturating_sub(1);
                1
            }
            _ => {
                let name = run_length(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
                at_most(name, MAX_NAME_BYTES, "characters in one name or number")?;
                name.max(1)
            }
        };
        tokens += 1;
        at_most(tokens, MAX_TOKENS, "tokens")?;
        rest = &rest[length..];
    }
    Ok(())
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Measures a string with its quotes. An unclosed one must be refused here: the parser would read on differently.
pub fn string_length(text: &[u8]) -> Option<usize> {
    let is_block = text.starts_with(br#"""""#);
    let quotes = if is_block { 3 } else { 1 };
    let mut at = quotes;
    loop {
        at += match (text.get(at..)?, is_block) {
            ([], _) | ([b'\r' | b'\n', ..], false) => return None,
            ([b'"', b'"', b'"', ..], true) | ([b'"', ..], false) => return Some(at + quotes),
            ([b'\\', b'"', b'"', b'"', ..], true) => 4,
            ([b'\\', ..], false) => 2,
            _ => 1,
        };
    }
}
