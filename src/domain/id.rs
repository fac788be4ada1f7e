//! Ids as clients write them.

use super::{Locale, Problem, message};

pub fn parse_id(text: &str) -> Result<i64, Problem> {
    Some(text)
        .filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))
        .and_then(|digits| digits.parse().ok())
        .filter(|&id| id > 0)
        .ok_or_else(|| Problem::invalid(message!("id-malformed")))
}

/// Accepts `12` and `12:ja`, which name the same article.
pub fn parse_article_id(text: &str) -> Result<i64, Problem> {
    match text.split_once(':') {
        None => parse_id(text),
        Some((id, locale)) if Locale::parse_leniently(locale).is_ok() => parse_id(id),
        Some(_) => Err(Problem::invalid(message!("article-id-malformed"))),
    }
}
