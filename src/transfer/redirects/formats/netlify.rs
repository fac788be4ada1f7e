//! Netlify's `_redirects`: a source, any parameters, a target and a status on each line.

use super::{CONDITIONAL, Line, Written};
use crate::transfer::{is_address, lines::check_length};

pub fn read(text: &str) -> impl Iterator<Item = Line> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let source = words.next()?;
        Some((number, check_length(line.as_bytes()).and_then(|()| written(source, &words.collect::<Vec<_>>()))))
    })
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
    let source = match parameters {
        [] => source.into(),
        _ => format!("{source}{}{}", if source.contains('?') { '&' } else { '?' }, parameters.join("&")),
    };
    Ok(Written { source, target: target.into(), status, ..Default::default() })
}
