//! WordPress's shortcodes and embeds as HTML, and its footnotes as Markdown's.

use regex::Captures;
use serde_json::Value;

use super::html;
use crate::{
    domain::text::Escaped,
    transfer::site::markup::{Arguments, frame},
};

/// Stands for the brackets of a footnote, which the conversion to Markdown would escape.
const FOOTNOTE: char = '\u{fdd2}';

/// What has no equal stays as text, and is named in `left`.
pub fn convert(html: &str, left: &mut Vec<String>) -> String {
    let any = pattern!(concat!(
        r"(?s)<pre\b.*?</pre>|<code\b.*?</code>",
        r"|(?:<p>)?\[(?:source)?code(?<language>\s[^\]]*)?\](?<code>.*?)\[/(?:source)?code\](?:</p>)?",
        r"|\[(?:wp_)?caption(?<attributes>\s[^\]]*)?\]\s*(?<picture>(?:<a [^>]*>\s*)?<img [^>]*>(?:\s*</a>)?)(?<caption>.*?)\[/(?:wp_)?caption\]",
        r"|\[embed[^\]]*\](?<embed>[^\[]*)\[/embed\]|(?m:^[ \t]*(?<line>https?://[^\s<]+)[ \t]*$)",
        r"|\[(?<player>video|audio)\s(?<source>[^\]]*)\](?:\[/(?:video|audio)\])?",
        r"|\[(?<other>[a-z][\w-]*)\s[^\]]*=[^\]]*\]|\[(?<bare>gallery|playlist)\]|<!-- wp:(?<block>[\w/-]+)",
    ));
    let converted = any.replace_all(html, |found: &Captures| {
        let part = |name| found.name(name).map(|part| part.as_str());
        let arguments = |name| Arguments::parse(part(name).unwrap_or_default());
        let html = if let Some(code) = part("code") {
            // The visual editor has escaped it already, and the text editor has not.
            let code = if code.contains('<') { code.into() } else { html::decode_entities(code) };
            let class = arguments("language")
                .get(&["language", "lang"])
                .map(|name| format!(" class=\"language-{}\"", Escaped(name)));
            Some(format!(
                "\n<pre><code{}>{}</code></pre>\n",
                class.unwrap_or_default(),
                Escaped(code.trim_matches(['\r', '\n']))
            ))
        } else if let Some(picture) = part("picture") {
            let caption =
                Some(found["caption"].trim().to_owned())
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
                part("other")
                    .or(part("bare"))
                    .map(|name| format!("[{name}]"))
                    .or(part("block").map(|name| format!("wp:{name}"))),
            );
            None
        };
        html.unwrap_or_else(|| found[0].into())
    });
    converted.into()
}

/// `notes` is the JSON of the custom field `footnotes`.
pub fn with_footnotes(
    html: &str,
    notes: &str,
    convert: impl FnOnce(&str) -> std::io::Result<String>,
) -> std::io::Result<String> {
    let Ok(Value::Array(notes)) = serde_json::from_str(notes) else { return convert(html) };
    let marked =
        pattern!(r#"(?s)<sup[^>]*\bdata-fn="([^"]*)"[^>]*>.*?</sup>"#).replace_all(html, |found: &Captures| {
            let number = notes.iter().position(|note| note["id"] == found[1]);
            number.map_or_else(|| found[0].into(), |at| format!("{FOOTNOTE}{}{FOOTNOTE}", at + 1))
        });
    let mut markdown = pattern!("\u{fdd2}([0-9]+)\u{fdd2}").replace_all(&convert(&marked)?, "[^$1]").into_owned();
    for (number, note) in (1..).zip(&notes) {
        let words = html::plain_to_markdown(note["content"].as_str().unwrap_or_default())?;
        markdown += &format!("\n\n[^{number}]: {}", words.replace('\n', "\n    "));
    }
    Ok(markdown)
}
