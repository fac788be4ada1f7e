//! Respells the escapes that GraphQL has and async-graphql's parser refuses or misreads:
//! `\u{1F600}`, a surrogate pair, and `\"""` in a block string.

use async_graphql::parser::{parse_query, types::Selection};
use async_graphql_value::Value;

use crate::domain::graphql_text;

const ESCAPED_BLOCK_QUOTES: &str = r#"\""""#;

/// Returns `None` if there is nothing to respell. The query's text must have been checked.
pub fn respell(query: &str) -> Option<String> {
    if !query.contains("\\u") && !query.contains(ESCAPED_BLOCK_QUOTES) {
        return None;
    }
    let (mut respelled, mut rest) = (String::with_capacity(query.len()), query);
    while let Some(start) = rest.find(['#', '"']) {
        let (before, token) = rest.split_at(start);
        respelled += before;
        let length = if token.starts_with('#') {
            token.find(['\r', '\n']).unwrap_or(token.len())
        } else {
            graphql_text::string_length(token.as_bytes())?
        };
        let token = &token[..length];
        match token.as_bytes() {
            [b'"', b'"', b'"', ..] if token.contains(ESCAPED_BLOCK_QUOTES) => respelled += &block_as_plain(token)?,
            [b'#', ..] | [b'"', b'"', b'"', ..] => respelled += token,
            _ => push_plain(&mut respelled, token),
        }
        rest = &rest[start + length..];
    }
    Some(respelled + rest)
}

/// Rewrites a block string as a plain one, unindented by the parser. Added line breaks keep errors on their lines.
fn block_as_plain(block: &str) -> Option<String> {
    let document = parse_query(format!("{{a(b:{block})}}")).ok()?;
    let (_, operation) = document.operations.iter().next()?;
    let Selection::Field(field) = &operation.node.selection_set.node.items.first()?.node else { return None };
    let Value::String(text) = &field.node.get_argument("b")?.node else { return None };
    let plain = serde_json::Value::from(text.replace(ESCAPED_BLOCK_QUOTES, r#"""""#));
    Some(format!("{plain}{}", "\n".repeat(block.matches('\n').count())))
}

fn push_plain(respelled: &mut String, mut string: &str) {
    while let Some((before, escape)) = string.split_once('\\') {
        *respelled += before;
        string = match wide_escape(escape) {
            Some((c @ ..='\u{ffff}', rest)) => {
                *respelled += &format!("\\u{:04x}", u32::from(c));
                rest
            }
            Some((c, rest)) => {
                respelled.push(c);
                rest
            }
            None => {
                let (escaped, rest) = escape.split_at(escape.ceil_char_boundary(1));
                respelled.extend(["\\", escaped]);
                rest
            }
        };
    }
    *respelled += string;
}

/// `escape` starts after a backslash. Returns its character and what follows it.
fn wide_escape(escape: &str) -> Option<(char, &str)> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    if let Some(braced) = escape.strip_prefix("u{") {
        let (digits, rest) = braced.split_at(braced.find(|c: char| !c.is_ascii_hexdigit())?);
        return Some((char::from_u32(hex(digits)?)?, rest.strip_prefix('}')?));
    }
    let (high, rest) = escape.strip_prefix('u')?.split_at_checked(4)?;
    let (low, rest) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
    let pair = char::decode_utf16([hex(high)? as u16, hex(low)? as u16]).next()?.ok()?;
    (pair > '\u{ffff}').then_some((pair, rest))
}
