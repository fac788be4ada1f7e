//! Netlify's `_redirects`: a source, any parameters, a target and a status on each line.

use super::{CONDITIONAL, Line, Written, export::Exported};
use crate::{domain::SiteUrl, transfer::is_address};

pub fn read(text: &str) -> Vec<Line> {
    let lines = (1..).zip(text.lines()).filter_map(|(number, line)| {
        let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let (source, rest) = words.split_first()?;
        Some((number, written(source, rest)))
    });
    lines.collect()
}

fn written(source: &str, rest: &[&str]) -> Result<Written, String> {
    let status = |word: &str| word.trim_end_matches('!').parse::<u16>().ok();
    let (parameters, rest) =
        rest.split_at(rest.iter().take_while(|word| !is_address(word) && word.contains('=')).count());
    let (target, status) = match *rest {
        _ if !is_address(source) => return Err("This is no rule, such as `/old /new 301`.".into()),
        [] => ("", None),
        [code] if status(code).is_some() => ("", status(code)),
        [target] => (target, None),
        [target, code] if status(code).is_some() => (target, status(code)),
        [_, .., last] if last.contains('=') && !is_address(last) => return Err(CONDITIONAL.into()),
        _ => return Err("It has more than a source, a target and a status. Write a space in an address as %20.".into()),
    };
    if source.contains("/:")
        || target.replace("/:splat", "").contains("/:")
        || parameters.iter().any(|pair| pair.contains("=:"))
    {
        return Err("It has a placeholder. Only a last * and :splat can be kept.".into());
    }
    let source = parameters
        .iter()
        .fold(source.to_owned(), |all, pair| format!("{all}{}{pair}", if all.contains('?') { '&' } else { '?' }));
    Ok(Written { source, target: target.into(), status, ..Default::default() })
}

pub fn line(Exported { from, to, status }: &Exported, relative: impl Fn(SiteUrl) -> SiteUrl) -> String {
    let parameters: String = from
        .extras
        .parameters
        .iter()
        .map(|one| format!(" {}{}", as_text(&one.encoded), if one.encoded.contains('=') { "" } else { "=" }))
        .collect();
    // Netlify shows the target as the page of a 410.
    let target = to.clone().map(relative).map_or("/404.html".into(), |to| {
        format!(
            "{}{}{}",
            to.origin.as_deref().unwrap_or_default(),
            path(&to, ":splat"),
            as_text(&to.extras.to_string())
        )
    });
    format!("{}{parameters} {target} {status}\n", path(from, "*"))
}

fn path(url: &SiteUrl, star: &str) -> String {
    url.path
        .strip_suffix('*')
        .filter(|_| url.is_prefix())
        .map_or_else(|| as_text(&url.path), |folder| as_text(folder) + star)
}

/// To Netlify, these two begin a placeholder and a wildcard.
fn as_text(encoded: &str) -> String {
    encoded.replace(':', "%3A").replace('*', "%2A")
}
