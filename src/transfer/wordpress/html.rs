//! Turns what WordPress stores into Markdown and plain text.

use std::collections::HashMap;

use htmd::{
    HtmlToMarkdown,
    options::{Options, TranslationMode},
};

use super::shortcodes;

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

const MAX_PATTERN_DEPTH: usize = 3;

/// `patterns` are the reusable blocks, by id. What was not converted is named in `left`.
pub fn to_markdown(
    content: &str,
    patterns: &HashMap<String, String>,
    left: &mut Vec<String>,
) -> std::io::Result<String> {
    let has_blocks = content.contains("<!-- wp:");
    let html = shortcodes::convert(&without_block_comments(content, patterns, 0), left);
    plain_to_markdown(&if has_blocks && html.contains("<p") { html } else { with_paragraphs(&html) })
}

/// What Markdown cannot say stays HTML.
pub fn plain_to_markdown(html: &str) -> std::io::Result<String> {
    let options = Options { translation_mode: TranslationMode::Faithful, ..Default::default() };
    HtmlToMarkdown::builder().options(options).build().convert(html)
}

/// WordPress lets a title have emphasis. Any other `<` is meant as one.
pub fn title(html: &str) -> String {
    decode_entities(
        &pattern!(r"(?i)</?(?:em|i|b|strong|span|code|small|sup|sub|u|s|mark|cite|abbr)(?:\s[^<>]*)?>")
            .replace_all(&pattern!(r"(?i)\s*<br\s*/?>\s*").replace_all(html, " "), ""),
    )
}

/// For names, in which a `<` is meant as one.
pub fn decode_entities(text: &str) -> String {
    if text.contains('&') { strip_tags(&text.replace('<', "&lt;")) } else { text.into() }
}

pub fn strip_tags(html: &str) -> String {
    // The sanitiser decodes every entity, and writes these four again.
    let text = ammonia::Builder::empty().clean(html).to_string();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", "\u{a0}").replace("&amp;", "&")
}

fn without_block_comments(content: &str, patterns: &HashMap<String, String>, depth: usize) -> String {
    let pattern = |comment: &str| {
        let id = comment.trim_start().strip_prefix("wp:block ")?.split_once("\"ref\":")?.1;
        patterns.get(id.split(|c: char| !c.is_ascii_digit()).next()?).filter(|_| depth < MAX_PATTERN_DEPTH)
    };
    // A block that closes itself may hold its text in its attributes.
    let holds_data = |comment: &str| comment.trim_end().ends_with("} /");
    let mut pieces = content.split("<!--");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |html, piece| match piece.split_once("-->") {
        Some((comment, rest)) if let Some(pattern) = pattern(comment) => {
            html + &without_block_comments(pattern, patterns, depth + 1) + rest
        }
        Some((comment, rest)) if comment.trim_start_matches([' ', '/']).starts_with("wp:") && !holds_data(comment) => {
            html + rest
        }
        _ => html + "<!--" + piece,
    })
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
