//! What changed between two texts, word by word.

use std::time::Duration;

use askama::Template;
use similar::{ChangeTag, TextDiff};

use crate::features::articles::Text;

/// Past this, the difference is found more coarsely.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="diff" dir="auto" tabindex="0">{% for (tag, words) in pieces %}<{{ tag }}>{{ words }}</{{ tag }}>{% endfor %}</div>"#
)]
pub struct Diff {
    pieces: Vec<(&'static str, String)>,
}

impl Diff {
    pub fn between(before: &Text, after: &Text) -> Self {
        let whole = |text: &Text| {
            let parts = [Some(&text.title), text.summary.as_ref(), Some(&text.body), text.metadata.as_ref()];
            parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n\n")
        };
        let (before, after) = (whole(before), whole(after));
        let mut pieces: Vec<(_, String)> = Vec::new();
        for change in TextDiff::configure().timeout(PATIENCE).diff_words(&before, &after).iter_all_changes() {
            let tag = match change.tag() {
                ChangeTag::Equal => "span",
                ChangeTag::Delete => "del",
                ChangeTag::Insert => "ins",
            };
            match pieces.last_mut() {
                Some((last, words)) if *last == tag => words.push_str(change.value()),
                _ => pieces.push((tag, change.value().into())),
            }
        }
        Self { pieces }
    }
}
