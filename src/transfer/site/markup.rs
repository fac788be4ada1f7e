//! What every source needs in order to turn its markup into plain Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use regex::{Captures, Regex};

use crate::domain::text::Escaped;

/// These noncharacters enclose the name of a page's file until the plan gives its address.
const OPENS: char = '\u{fdd0}';
const CLOSES: char = '\u{fdd1}';
/// Arguments are limited because, after an unclosed quote, the search for each may read all the remaining text.
const MAX_ARGUMENTS: usize = 64;

pub fn link_to_page(name: &str) -> String {
    format!("{OPENS}{name}{CLOSES}")
}

pub fn with_page_links(text: &str, mut address: impl FnMut(&str) -> String) -> String {
    pattern!("\u{fdd0}([^\u{fdd1}]*)\u{fdd1}").replace_all(text, |found: &Captures| address(&found[1])).into()
}

/// The text after a match.
pub struct Rest<'a> {
    text: &'a str,
    at: usize,
    /// The closers that the remaining text is known not to hold.
    missing: Vec<&'static str>,
}

impl<'a> Rest<'a> {
    /// Makes the match run through the next `closer`. Returns what lies before that, and the closer.
    pub fn through(&mut self, closer: &'static Regex) -> Option<(&'a str, &'a str)> {
        if self.missing.contains(&closer.as_str()) {
            return None;
        }
        let Some(found) = closer.find_at(self.text, self.at) else {
            self.missing.push(closer.as_str());
            return None;
        };
        Some((&self.text[std::mem::replace(&mut self.at, found.end())..found.start()], found.as_str()))
    }
}

/// Replaces each match with what `change` returns for it, if anything.
///
/// A pattern that looked for its own closer, among several alternatives, would scan the rest for each unclosed opener.
/// So `openers` match only starts, and `change` takes the end from the [`Rest`].
pub fn replace_each<'a>(
    text: &'a str,
    openers: &Regex,
    mut change: impl FnMut(&Captures, &mut Rest<'a>) -> Option<String>,
) -> String {
    let (mut changed, mut rest) = (String::new(), Rest { text, at: 0, missing: Vec::new() });
    while let Some(found) = openers.captures_at(text, rest.at) {
        let opener = found.get_match();
        changed += &text[std::mem::replace(&mut rest.at, opener.end())..opener.start()];
        let new = change(&found, &mut rest);
        changed += new.as_deref().unwrap_or(&text[opener.start()..rest.at]);
    }
    changed + &text[rest.at..]
}

/// As [`replace_each`], for the matches that are not in code.
pub fn outside_code(
    text: &str,
    pattern: &Regex,
    mut change: impl FnMut(&Captures, &mut Rest) -> Option<String>,
) -> String {
    if !pattern.is_match(text) {
        return text.into();
    }
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<Range<usize>> =
        Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect();
    replace_each(text, pattern, |found, rest| {
        let start = found.get_match().start();
        let is_in_code =
            code.get(code.partition_point(|range| range.end <= start)).is_some_and(|range| range.start <= start);
        (!is_in_code).then(|| change(found, rest)).flatten()
    })
}

/// Lets `change` replace the address of each link, picture and HTML tag outside code.
pub fn with_destinations(text: &str, mut change: impl FnMut(&str) -> Option<String>) -> String {
    let pattern = pattern!(
        r#"(?m)\]\(\s*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))|^ {0,3}\[[^\[\]^](?:[^\[\]]|\\\[)*\]:[ \t]*<?([^\s<>]+)|\s(?:href|src|poster)=(?:"([^"]+)"|'([^']+)')"#
    );
    outside_code(text, pattern, |found, _| {
        let (whole, address) = (found.get_match(), found.iter().skip(1).flatten().next()?);
        let new = change(&address.as_str().replace("&amp;", "&"))?;
        Some([&text[whole.start()..address.start()], &new, &text[address.end()..whole.end()]].concat())
    })
}

pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}{}\n{}\n{fence}\n", language.replace('`', ""), code.trim_end().trim_start_matches('\n'))
}

/// Returns the embedding HTML for the address of a video on YouTube or Vimeo.
pub fn frame(address: &str) -> Option<String> {
    let youtube = pattern!(
        r"^https?://(?:(?:www\.|m\.)?youtube\.com/(?:watch\?(?:\S*&(?:amp;)?)?v=|shorts/|embed/)|youtu\.be/)([\w-]+)"
    );
    let source = match (youtube.captures(address), pattern!(r"^https?://(?:www\.)?vimeo\.com/(\d+)").captures(address))
    {
        (Some(id), _) => format!("https://www.youtube.com/embed/{}", &id[1]),
        (_, id) => format!("https://player.vimeo.com/video/{}", &id?[1]),
    };
    Some(format!("<iframe src=\"{}\" title=\"Video\" allowfullscreen></iframe>", Escaped(&source)))
}

/// The arguments of a shortcode, by name or, where they have none, by position.
pub struct Arguments(Vec<(String, String)>);

impl Arguments {
    pub fn parse(text: &str) -> Self {
        let each = pattern!(r#"(?:([\w-]+)\s*=\s*)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|([^\s"'`]+))"#)
            .captures_iter(text);
        let pair = |found: Captures| {
            let value = found.iter().skip(2).flatten().next().map_or("", |value| value.as_str());
            (found.get(1).map_or("", |name| name.as_str()).into(), value.replace("\\\"", "\""))
        };
        Self(each.take(MAX_ARGUMENTS).map(pair).collect())
    }

    /// Returns the value of the first of `names` that is present. An empty name means the first unnamed argument.
    pub fn get(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.0.iter().find(|(own, _)| own == name)).map(|(_, value)| value.as_str())
    }
}
