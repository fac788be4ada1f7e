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
    parse_translation_id(text).map(|(id, _)| id)
}

/// An article's id, with the locale that `12:ja` names.
pub fn parse_translation_id(text: &str) -> Result<(i64, Option<Locale>), Problem> {
    let Some((id, locale)) = text.split_once(':') else { return Ok((parse_id(text)?, None)) };
    let locale = Locale::parse_leniently(locale).map_err(|_| Problem::invalid(message!("article-id-malformed")))?;
    Ok((parse_id(id)?, Some(locale)))
}
