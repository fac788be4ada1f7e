//! Bounds a query's text in one pass, because the parser recurses and would overflow its stack.

use super::{MAX_NESTING, at_most};
use crate::domain::{
    Error, Result,
    graphql_text::{Token, TokenKind, tokens},
    message,
};

const MAX_TOKENS: usize = 15_000;
/// Names are limited because an alias is copied into the reply once for each object.
const MAX_NAME_BYTES: usize = 128;

pub fn check_text(query: &str) -> Result<()> {
    for (count, Token { kind, nesting, .. }) in (1..).zip(tokens(query)) {
        match kind {
            TokenKind::OpenString => return Err(Error::Refused(message!("api-string-open"))),
            TokenKind::Word(length) => at_most(length, MAX_NAME_BYTES, "characters in one name or number")?,
            _ => at_most(nesting, MAX_NESTING, "levels of nesting")?,
        }
        at_most(count, MAX_TOKENS, "tokens")?;
    }
    Ok(())
}
