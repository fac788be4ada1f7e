//! Turns what WordPress stores into Markdown and plain text.

use std::collections::{BTreeSet, HashMap};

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

/// The custom fields by which plug-ins keep a post for members, and the values that leave it open.
const MEMBERS_ONLY: &str = r"(?i)(^|[_-])(members?(hips?)?|restrict(ed|ion)?|paywall(ed)?|access|paid|premium)([_-]|$)|^rcp_|wpmem_block|groups-read|patreon-level";
const OPEN: &[&str] =
    &["", "0", "a:0:{}", "all", "any", "default", "everybody", "everyone", "false", "no", "none", "public"];

/// What the texts of an export share.
#[derive(Default)]
pub struct Shared {
    /// The public reusable blocks, which posts hold only by id.
    pub patterns: HashMap<String, String>,
    /// Each attachment's address and description, by id.
    pub attachments: HashMap<String, (String, Option<String>)>,
    /// The ids of the pictures that were uploaded to each post.
    pub uploads_of: HashMap<String, Vec<String>>,
    /// The names that `--allow` gives, which may have a `*`.
    pub allowed: Vec<String>,
}

/// What a post holds that Perene cannot show as WordPress did.
#[derive(Default)]
pub struct Findings {
    /// The names of markup that was not converted.
    pub left: Vec<String>,
    /// The unknown shortcodes and blocks that have text within them.
    pub doubts: Vec<String>,
    /// Paywalls and marks for members, which no `*` allows.
    pub marks: Vec<String>,
}

pub struct Text {
    pub title: String,
    pub summary: String,
    pub body: String,
    pub left: Vec<String>,
    /// The names of what may hide some of the text from readers.
    pub doubts: BTreeSet<String>,
}

impl Shared {
    pub fn allows(&self, name: &str) -> bool {
        self.allowed.iter().any(|allowed| {
            let mut parts = allowed.split('*');
            let (rest, last) = (parts.next().and_then(|first| name.strip_prefix(first)), parts.next_back());
            let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
            rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
        })
    }
}

/// No part of the post may have more than `max_bytes`.
pub fn read(item: &Element, shared: &Shared, max_bytes: usize) -> Result<Text, String> {
    let check_length = |part: &str, text: &str| match text.len() > max_bytes {
        true => Err(format!("It has more than {max_bytes} bytes of {part}. Raise PERENE_MAX_BODY_CHARS.")),
        false => Ok(()),
    };
    let (excerpt, notes) = (item.get("excerpt:encoded"), item.meta("footnotes").next().unwrap_or_default());
    check_length("excerpt", excerpt)?;
    check_length("footnotes", notes)?;
    let mut findings = Findings::default();
    let body = shortcodes::with_footnotes(item.get("content:encoded"), notes, |content| {
        let shown = blocks::shown(content, &shared.patterns, max_bytes, &mut findings)?;
        check_length("HTML", &shown)?;
        let html = shortcodes::convert(&shown, item.get("wp:post_id"), shared, &mut findings);
        let html = pattern!(r"(?s)<!--.*?(-->|$)").replace_all(&html, "");
        let html =
            if content.contains("<!-- wp:") && html.contains("<p") { html.into() } else { with_paragraphs(&html) };
        // Code that stood alone in a paragraph leaves that empty.
        html::to_markdown(&pattern!(r"<p>\s*(<pre>)|(</pre>)\s*</p>|<p>\s*</p>").replace_all(&html, "$1$2"))
    })?;
    let fields = item.all("wp:postmeta").filter(|field| !OPEN.contains(&&*field.get("wp:meta_value").to_lowercase()));
    let fields = fields.map(|field| field.get("wp:meta_key")).filter(|key| pattern!(MEMBERS_ONLY).is_match(key));
    let Findings { left, doubts, marks } = findings;
    let marks = marks.into_iter().chain(fields.map(String::from)).filter(|name| !shared.allowed.contains(name));
    let doubts = doubts.into_iter().filter(|name| !shared.allows(name)).chain(marks).collect();
    Ok(Text { title: title(item.get("title")), summary: html::to_text(excerpt)?, body, left, doubts })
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
    for (previous, line) in [""].into_iter().chain(content.lines()).zip(content.lines()) {
        let is_text = verbatim.is_none() && !line.trim().is_empty() && !starts_with_block(line);
        html += match (in_paragraph, is_text) {
            (false, true) => "<p>",
            (true, true) if pattern!(r"(?i)<br\s*/?>\s*$").is_match(previous) => "",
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
