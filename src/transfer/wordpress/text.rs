//! Turns what WordPress stores into Markdown and plain text.

use std::collections::HashMap;

use super::{blocks, shortcodes, wxr::Element};
use crate::transfer::html;

const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "iframe",
    "li",
    "ol",
    "p",
    "pre",
    "section",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "ul",
];

pub struct Text {
    pub title: String,
    pub summary: String,
    pub body: String,
    /// The names of markup that was not converted.
    pub left: Vec<String>,
}

/// `patterns` are the reusable blocks, by id. No part of the post may have more than `max_bytes`.
pub fn read(item: &Element, patterns: &HashMap<String, String>, max_bytes: usize) -> Result<Text, String> {
    let check_length = |part: &str, text: &str| match text.len() > max_bytes {
        true => Err(format!("It has more than {max_bytes} bytes of {part}. Raise PERENE_MAX_BODY_CHARS.")),
        false => Ok(()),
    };
    let (excerpt, notes) = (item.get("excerpt:encoded"), item.meta("footnotes").next().unwrap_or_default());
    check_length("excerpt", excerpt)?;
    check_length("footnotes", notes)?;
    let mut left = Vec::new();
    let body = shortcodes::with_footnotes(item.get("content:encoded"), notes, |content| {
        let filled = blocks::without_comments(content, patterns, max_bytes)?;
        check_length("HTML", &filled)?;
        let html = shortcodes::convert(&filled, &mut left);
        html::to_markdown(&if content.contains("<!-- wp:") && html.contains("<p") {
            html
        } else {
            with_paragraphs(&html)
        })
    })?;
    Ok(Text { title: title(item.get("title")), summary: html::to_text(excerpt)?, body, left })
}

/// Strips the emphasis tags that WordPress allows in a title. Any other `<` is literal text.
fn title(html: &str) -> String {
    html::decode_entities(
        &pattern!(r"(?i)</?(?:em|i|b|strong|span|code|small|sup|sub|u|s|mark|cite|abbr)(?:\s[^<>]*)?>")
            .replace_all(&pattern!(r"(?i)\s*<br\s*/?>\s*").replace_all(html, " "), ""),
    )
}

/// A classic post has no paragraph tags: WordPress adds them, for blank lines, as it shows the post.
fn with_paragraphs(content: &str) -> String {
    let (mut html, mut in_paragraph, mut verbatim) = (String::new(), false, None);
    for line in content.lines() {
        let is_text = verbatim.is_none() && !line.trim().is_empty() && !starts_with_block(line);
        html += match (in_paragraph, is_text) {
            (false, true) => "<p>",
            (true, true) => "<br>",
            (true, false) => "</p>\n",
            (false, false) => "\n",
        };
        html += line;
        in_paragraph = is_text;
        let opened = || ["pre", "script", "style"].into_iter().find(|tag| line.contains(&format!("<{tag}")));
        verbatim = verbatim.or_else(opened).filter(|tag| !line.contains(&format!("</{tag}>")));
        in_paragraph &= verbatim.is_none();
    }
    html
}

fn starts_with_block(line: &str) -> bool {
    let tag = line.trim_start().strip_prefix('<').map(|rest| rest.trim_start_matches('/'));
    let name = tag.and_then(|tag| tag.split(|c: char| !c.is_ascii_alphanumeric()).next());
    name.is_some_and(|name| BLOCKS.iter().any(|block| block.eq_ignore_ascii_case(name)))
}
