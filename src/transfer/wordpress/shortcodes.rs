//! WordPress's shortcodes and embeds as HTML, and its footnotes as Markdown's.

use std::collections::HashMap;

use regex::Captures;
use serde_json::Value;

use crate::{
    domain::text::Escaped,
    transfer::{
        html,
        site::markup::{Arguments, frame, replace_each},
    },
};

/// Stands for the brackets of a footnote, which the conversion to Markdown would escape.
const FOOTNOTE: char = '\u{fdd2}';

/// Converts shortcodes and embeds to HTML. Those with no equivalent stay as text, and are named in `left`.
pub fn convert(html: &str, left: &mut Vec<String>) -> String {
    let openers = pattern!(concat!(
        r"<(?<verbatim>pre|code)(?-u:\b)",
        r"|(?:<p>)?\[(?<code>(?:source)?code)(?<language>\s[^\[\]]*)?\]",
        r"|\[(?<caption>(?:wp_)?caption)(?<attributes>\s[^\[\]]*)?\]\s*(?<picture>(?:<a [^<>]*>\s*)?<img [^<>]*>(?:\s*</a>)?)",
        r"|\[embed[^\[\]]*\](?<embed>[^\[]*)\[/embed\]|(?m:^[ \t]*(?<line>https?://[^\s<]+)[ \t]*$)",
        r"|\[(?<player>video|audio)\s(?<source>[^\[\]]*)\](?:\[/(?:video|audio)\])?",
        r"|\[(?<other>[a-z][\w-]*)\s[^\[\]]*=[^\[\]]*\]|\[(?<bare>gallery|playlist)\]|<!-- wp:(?<block>[\w/-]+)",
    ));
    replace_each(html, openers, |found, rest| {
        let part = |name| found.name(name).map(|part| part.as_str());
        let arguments = |name| Arguments::parse(part(name).unwrap_or_default());
        if let Some(tag) = part("verbatim") {
            rest.through(if tag == "pre" { pattern!("</pre>") } else { pattern!("</code>") });
            None
        } else if part("code").is_some()
            && let Some((code, _)) = rest.through(pattern!(r"\[/(?:source)?code\](?:</p>)?"))
        {
            // The visual editor has escaped the code already, and the text editor has not.
            let code = if code.contains('<') { code.into() } else { html::decode_entities(code) };
            let class = arguments("language")
                .get(&["language", "lang"])
                .map(|name| format!(" class=\"language-{}\"", Escaped(name)));
            Some(format!(
                "\n<pre><code{}>{}</code></pre>\n",
                class.unwrap_or_default(),
                Escaped(code.trim_matches(['\r', '\n']))
            ))
        } else if let Some(picture) = part("picture")
            && let Some((caption, _)) = rest.through(pattern!(r"\[/(?:wp_)?caption\]"))
        {
            let caption = Some(caption.trim().to_owned())
                .filter(|own| !own.is_empty())
                .or(arguments("attributes").get(&["caption"]).map(String::from));
            Some(format!(
                "\n<figure>{picture}<figcaption>{}</figcaption></figure>\n",
                caption.unwrap_or_default().replace('\n', " ")
            ))
        } else if let Some(address) = part("embed").or(part("line")).map(str::trim) {
            frame(address).or_else(|| part("embed").map(|_| address.into()))
        } else if let Some(player) = part("player") {
            let source = arguments("source").get(&["src", "mp4", "webm", "mp3", "ogg", "m4a"]).map(String::from);
            source.map(|source| {
                frame(&source).unwrap_or_else(|| format!("<{player} controls src=\"{}\"></{player}>", Escaped(&source)))
            })
        } else {
            left.extend(
                ["other", "bare", "code", "caption"]
                    .into_iter()
                    .find_map(part)
                    .map(|name| format!("[{name}]"))
                    .or(part("block").map(|name| format!("wp:{name}"))),
            );
            None
        }
    })
}

/// `notes` is the JSON of the custom field `footnotes`.
pub fn with_footnotes(
    html: &str,
    notes: &str,
    convert: impl FnOnce(&str) -> Result<String, String>,
) -> Result<String, String> {
    let Ok(Value::Array(notes)) = serde_json::from_str(notes) else { return convert(html) };
    // The notes are read backwards, so that the first of two with the same id wins.
    let places: HashMap<_, _> =
        notes.iter().enumerate().rev().filter_map(|(at, note)| Some((note["id"].as_str()?, at))).collect();
    let marked =
        pattern!(r#"(?s)<sup[^>]*\bdata-fn="([^"]*)"[^>]*>.*?</sup>"#).replace_all(html, |found: &Captures| {
            places.get(&found[1]).map_or_else(|| found[0].into(), |at| format!("{FOOTNOTE}{}{FOOTNOTE}", at + 1))
        });
    let mut markdown = pattern!("\u{fdd2}([0-9]+)\u{fdd2}").replace_all(&convert(&marked)?, "[^$1]").into_owned();
    for (number, note) in (1..).zip(&notes) {
        let words = html::to_markdown(note["content"].as_str().unwrap_or_default())?;
        markdown += &format!("\n\n[^{number}]: {}", words.replace('\n', "\n    "));
    }
    Ok(markdown)
}
