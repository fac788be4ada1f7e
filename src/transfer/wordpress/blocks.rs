//! The comments that mark the blocks of a post: what they hide, and the reusable blocks that some of them stand for.

use std::collections::HashMap;

use regex::Captures;
use serde_json::Value;

use super::text::Findings;
use crate::domain::text::Escaped;

/// How deep reusable blocks may lie in one another.
const MAX_DEPTH: usize = 16;
/// The plug-ins' blocks that show all their content to everyone.
const HARMLESS: &[&str] = &[
    "jetpack/image-compare",
    "jetpack/markdown",
    "jetpack/slideshow",
    "jetpack/tiled-gallery",
    "syntaxhighlighter/code",
    "videopress/video",
];

struct Filler<'a> {
    patterns: &'a HashMap<String, String>,
    /// The ids of the reusable blocks that are being read.
    open: Vec<&'a str>,
    max_bytes: usize,
    filled_bytes: usize,
    html: String,
    /// How much of `html` there was when it last got anything to read or see.
    text_end: usize,
    findings: &'a mut Findings,
}

struct Block<'a> {
    name: &'a str,
    attributes: Value,
    /// The lengths of the HTML and of the doubts where the block began.
    start: (usize, usize),
}

/// `patterns` are the public reusable blocks, by id. All their uses together may have `max_bytes`.
pub fn shown(
    content: &str,
    patterns: &HashMap<String, String>,
    max_bytes: usize,
    findings: &mut Findings,
) -> Result<String, String> {
    let mut filler =
        Filler { patterns, open: Vec::new(), max_bytes, filled_bytes: 0, html: String::new(), text_end: 0, findings };
    filler.add(content, &Value::Null)?;
    Ok(filler.html)
}

pub fn has_text(html: &str) -> bool {
    pattern!(r"(^|>)[^<]*?[\p{L}\p{N}]|<(img|video|audio|iframe)").is_match(&html.replace("&nbsp;", ""))
}

impl Filler<'_> {
    /// `overrides` are the values that this use of a reusable block gives its blocks, by their names.
    fn add(&mut self, content: &str, overrides: &Value) -> Result<(), String> {
        let (mut pieces, mut blocks) = (content.split("<!--"), Vec::<Block>::new());
        self.write(pieces.next().unwrap_or_default());
        for piece in pieces {
            let mark = piece.split_once("-->").map(|(comment, rest)| (comment.trim(), rest));
            let Some((comment, rest)) = mark.filter(|(comment, _)| comment.trim_start_matches('/').starts_with("wp:"))
            else {
                self.write(&format!("<!--{piece}"));
                continue;
            };
            let (name, attributes) =
                comment.trim_end_matches('/').split_once(char::is_whitespace).unwrap_or((comment, ""));
            let (name, start) =
                (name.trim_matches('/').trim_start_matches("wp:"), (self.html.len(), self.findings.doubts.len()));
            let block = Block { name, attributes: serde_json::from_str(attributes).unwrap_or_default(), start };
            if comment.starts_with('/') {
                blocks.pop_if(|last| last.name == name).map_or(Ok(()), |last| self.close(last, overrides))?;
            } else if comment.ends_with('/') {
                self.fill(&block)?;
                self.close(block, overrides)?;
            } else {
                blocks.push(block);
            }
            self.write(rest);
        }
        blocks.into_iter().rev().try_for_each(|block| self.close(block, overrides))
    }

    fn write(&mut self, html: &str) {
        self.html += html;
        self.text_end = if has_text(html) { self.html.len() } else { self.text_end };
    }

    /// Writes a block that closes itself. WordPress makes such a block as it shows the post.
    fn fill(&mut self, Block { name, attributes, .. }: &Block) -> Result<(), String> {
        let found = self.patterns.get_key_value(&attributes["ref"].to_string()).filter(|_| *name == "block");
        let Some((id, pattern)) = found else {
            self.findings.left.extend((attributes.is_object() || name.contains('/')).then(|| format!("wp:{name}")));
            return Ok(());
        };
        if self.open.contains(&id.as_str()) {
            return Err(format!("Its reusable block {id} refers to itself."));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("Its reusable blocks are nested more than {MAX_DEPTH} deep."));
        }
        // The bytes read are counted, and not those written, since blocks that show nothing take time too.
        self.count(pattern.len())?;
        self.open.push(id);
        self.add(pattern, attributes.get("content").unwrap_or(&attributes["overrides"]))?;
        self.open.pop();
        Ok(())
    }

    fn close(
        &mut self,
        Block { name, attributes, start: (start, doubts) }: Block,
        overrides: &Value,
    ) -> Result<(), String> {
        let (metadata, conditions) = (&attributes["metadata"], &attributes["blockVisibility"]);
        if metadata["blockVisibility"] == false || conditions["hideBlock"] == true {
            self.html.truncate(start);
            self.findings.doubts.truncate(doubts);
            self.text_end = self.text_end.min(start);
            return Ok(());
        }
        let is_plug_ins = name.contains('/') && !name.starts_with("core") && !HARMLESS.contains(&name);
        if name == "jetpack/paywall" || name.starts_with("premium-content/") {
            self.findings.marks.push(name.into());
        } else if self.text_end > start
            && (is_plug_ins || conditions.as_object().is_some_and(|all| all.keys().any(|key| key != "hideBlock")))
        {
            self.findings.doubts.push(if is_plug_ins { name } else { "blockVisibility" }.into());
        }
        let given = ["name", "id"].iter().find_map(|key| overrides.get(metadata[key].as_str()?));
        if let Some(values) = given.filter(|_| metadata["bindings"].is_object()) {
            let html = overridden(&self.html.split_off(start), values.get("values").unwrap_or(values));
            self.count(html.len())?;
            self.write(&html);
        }
        Ok(())
    }

    fn count(&mut self, bytes: usize) -> Result<(), String> {
        self.filled_bytes += bytes;
        if self.filled_bytes > self.max_bytes {
            return Err(format!("Its reusable blocks come to more than {} bytes.", self.max_bytes));
        }
        Ok(())
    }
}

/// A paragraph, a heading, a button or a picture, with the values that one use of its pattern gives it.
fn overridden(html: &str, values: &Value) -> String {
    let attribute = |own: &str| values[own].as_str().map(|value| Escaped(value).to_string());
    let places = [
        (pattern!(r#"(\s(?:src|href)=")[^"]*(")"#), attribute("url")),
        (pattern!(r#"(\salt=")[^"]*(")"#), attribute("alt")),
        (
            pattern!(r"(?s)(<(?:p|h[1-6]|a)\b[^>]*>).*(</(?:p|h[1-6]|a)>)"),
            values["content"].as_str().or(values["text"].as_str()).map(String::from),
        ),
    ];
    places.into_iter().fold(html.into(), |html: String, (place, value)| match value {
        Some(value) => place.replace(&html, |found: &Captures| format!("{}{value}{}", &found[1], &found[2])).into(),
        None => html,
    })
}
