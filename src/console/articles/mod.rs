//! The pages for articles.

pub mod actions;
mod diff;
pub mod editor;
pub mod list;
pub mod new;
pub mod revisions;
mod texts;
mod writing;

use language_tags::LanguageTag;

use super::form::Form;
use crate::domain::{Locale, Problem, message};

const COMMAS: [char; 3] = [',', '，', '、'];

fn address(article_id: i64, locale: &Locale) -> String {
    format!("/admin/articles/{article_id}/{locale}")
}

/// A language that someone types. `jp` is well-formed, and a slip for `ja`, so the IANA registry must know a new one.
fn known_locale(typed: &str) -> Result<Locale, Problem> {
    let locale = Locale::parse_leniently(typed)?;
    match LanguageTag::parse(locale.as_str()) {
        Ok(tag) if tag.is_valid() => Ok(locale),
        _ => Err(Problem::invalid(message!("locale-unknown", locale = locale))),
    }
}

/// A comma within a tag has a backslash before it.
fn tags_text(tags: &[String]) -> String {
    let escape =
        |tag: &String| COMMAS.iter().fold(tag.clone(), |tag, comma| tag.replace(*comma, &format!("\\{comma}")));
    tags.iter().map(escape).collect::<Vec<_>>().join(", ")
}

fn tags(form: &Form) -> Vec<String> {
    let (mut tags, mut tag) = (Vec::new(), String::new());
    for c in form.get("tags").chars() {
        if !COMMAS.contains(&c) {
            tag.push(c);
        } else if tag.ends_with('\\') {
            tag.pop();
            tag.push(c);
        } else {
            tags.push(std::mem::take(&mut tag));
        }
    }
    tags.into_iter().chain([tag]).filter(|tag| !tag.trim().is_empty()).collect()
}
