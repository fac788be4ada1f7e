//! WordPress's shortcodes and embeds as HTML, and its footnotes as Markdown's.

use std::collections::HashMap;

use regex::Captures;
use serde_json::Value;

use super::{
    blocks::has_text,
    text::{Findings, Shared},
};
use crate::{
    domain::text::Escaped,
    transfer::{
        html,
        site::markup::{Arguments, Rest, frame, replace_each},
    },
};

/// Stands for the brackets of a footnote, which the conversion to Markdown would escape.
const FOOTNOTE: char = '\u{fdd2}';
/// How many pictures the galleries of one post may have.
const MAX_GALLERY_PICTURES: usize = 2000;
/// The shortcodes that hold code. All but the first two name its language.
const CODE: &str = "code sourcecode actionscript3 as3 bash c c-sharp clojure coldfusion cpp csharp css delphi diff elixir erlang \
    fsharp go golang groovy haskell html java javascript js json kotlin latex lisp lua matlab objc pascal perl php powershell py \
    python r rb ruby rust scala sh shell sql swift ts typescript vb vbnet xhtml xml xslt yaml";
/// WordPress's own shortcodes, which hide nothing.
const OWN: &[&str] = &["audio", "caption", "embed", "gallery", "playlist", "video", "wp_caption"];

struct Converter<'a> {
    post_id: &'a str,
    shared: &'a Shared,
    findings: &'a mut Findings,
    /// Where each shortcode is last closed, by its name.
    paired: HashMap<&'a str, usize>,
    /// Where each open shortcode began, by its name.
    open: HashMap<String, usize>,
    /// Where the last thing to read or see ended.
    text_end: usize,
    pictures: usize,
}

/// Converts shortcodes and embeds to HTML. Those with no equivalent stay as text, unless they are allowed.
pub fn convert(html: &str, post_id: &str, shared: &Shared, findings: &mut Findings) -> String {
    let openers = pattern!(concat!(
        r"<(?<verbatim>pre|code)(?-u:\b)",
        r"|\[(?:wp_)?caption(?<attributes>\s[^\[\]]*)?\]\s*(?<picture>(?:<a [^<>]*>\s*)?<img [^<>]*>(?:\s*</a>)?)",
        r"|\[embed[^\[\]]*\](?<embed>[^\[]*)\[/embed\]|(?m:^[ \t]*(?<line>https?://[^\s<]+)[ \t]*$)",
        r"|\[(?<closes>/)?(?<name>[A-Za-z][\w-]*)(?<arguments>[\s=][^\[\]]*)?\]",
    ));
    let paired = pattern!(r"\[/([\w-]+)\]")
        .captures_iter(html)
        .map(|found| (found.extract::<1>().1[0], found.get_match().start()))
        .collect();
    let mut converter = Converter { post_id, shared, findings, paired, open: HashMap::new(), text_end: 0, pictures: 0 };
    let mut passed = 0;
    replace_each(html, openers, |found, rest| {
        let whole = found.get_match();
        if has_text(&html[std::mem::replace(&mut passed, whole.end())..whole.start()]) || found.name("name").is_none() {
            converter.text_end = whole.end();
        }
        converter.one(found, rest)
    })
}

impl Converter<'_> {
    fn one(&mut self, found: &Captures, rest: &mut Rest) -> Option<String> {
        let part = |name| found.name(name).map(|part| part.as_str());
        if let Some(tag) = part("verbatim") {
            rest.through(if tag == "pre" { pattern!("</pre>") } else { pattern!("</code>") });
            return None;
        } else if let Some(picture) = part("picture") {
            let (caption, _) = rest.through(pattern!(r"\[/(?:wp_)?caption\]"))?;
            let attributes = Arguments::parse(part("attributes").unwrap_or_default());
            let caption =
                Some(caption.trim()).filter(|own| !own.is_empty()).or(attributes.get(&["caption"])).unwrap_or_default();
            return Some(format!(
                "\n<figure>{picture}<figcaption>{}</figcaption></figure>\n",
                caption.replace('\n', " ")
            ));
        } else if let Some(address) = part("embed").or(part("line")).map(str::trim) {
            return frame(address)
                .or(Some(format!("<a href=\"{0}\">{0}</a>", Escaped(&html::decode_entities(address)))));
        }
        let (name, given, end) = (part("name")?, part("arguments").unwrap_or_default(), found.get_match().end());
        let is_code = CODE.split(' ').any(|own| own.eq_ignore_ascii_case(name));
        if part("closes").is_some() {
            let holds_text = self.open.remove(name).is_none_or(|start| self.text_end > start);
            self.findings.doubts.extend((holds_text && !is_code && !OWN.contains(&name)).then(|| name.into()));
            return (self.shared.allows(name) || ["audio", "video"].contains(&name)).then(String::new);
        }
        let (arguments, is_paired) = (Arguments::parse(given), self.paired.contains_key(name));
        let converted = match name {
            "audio" | "video" => arguments.get(&["src", "mp4", "webm", "mp3", "ogg", "m4a", ""]).map(|source| {
                frame(source).unwrap_or_else(|| format!("<{name} controls src=\"{}\"></{name}>", Escaped(source)))
            }),
            "gallery" => self.gallery(&arguments),
            _ if is_code && self.paired.get(name).is_some_and(|&last| last >= end) => code(name, &arguments, rest),
            _ => None,
        };
        if converted.is_some() {
            self.text_end = end;
            return converted;
        }
        self.open.entry(name.into()).or_insert(end);
        // Brackets around a word, as in [sic], are text.
        let is_shortcode = is_paired || given.contains('=') || OWN.contains(&name);
        if is_shortcode && self.shared.allows(name) {
            return Some(String::new());
        }
        self.findings.left.extend(is_shortcode.then(|| format!("[{name}]")));
        None
    }

    /// The pictures that a gallery names, or else those that were uploaded to its post.
    fn gallery(&mut self, arguments: &Arguments) -> Option<String> {
        let named = arguments.get(&["ids", "include"]).map(|ids| ids.split(',').map(str::trim));
        let own = self.shared.uploads_of.get(self.post_id).filter(|_| named.is_none()).into_iter().flatten();
        let pictures =
            named.into_iter().flatten().chain(own.map(String::as_str)).filter_map(|id| self.shared.attachments.get(id));
        let pictures = pictures.take(MAX_GALLERY_PICTURES - self.pictures).map(|(address, alt)| {
            format!(
                "\n<p><img src=\"{}\" alt=\"{}\"></p>\n",
                Escaped(address),
                Escaped(alt.as_deref().unwrap_or_default())
            )
        });
        let pictures = Vec::from_iter(pictures);
        self.pictures += pictures.len();
        (!pictures.is_empty()).then(|| pictures.concat())
    }
}

fn code(name: &str, arguments: &Arguments, rest: &mut Rest) -> Option<String> {
    let mut code = String::new();
    loop {
        let (part, closer) = rest.through(pattern!(r"\[/[\w-]+\]"))?;
        code += part;
        if closer[2..closer.len() - 1] == *name {
            break;
        }
        code += closer;
    }
    // The visual editor has escaped the code already, and the text editor has not.
    let code = if code.contains('<') { code } else { html::decode_entities(&code) };
    let language = arguments.get(&["language", "lang"]).or(Some(name).filter(|name| !name.ends_with("code")));
    let class = language.map(|name| format!(" class=\"language-{}\"", Escaped(name)));
    Some(format!(
        "\n<pre><code{}>{}</code></pre>\n",
        class.unwrap_or_default(),
        Escaped(code.trim_matches(['\r', '\n']))
    ))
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
