//! The pages for articles.

pub mod actions;
mod diff;
pub mod editor;
pub mod list;
pub mod new;
pub mod place;
mod review;
pub mod revisions;
mod texts;
mod writing;

use super::form::{Form, known_locale};
use crate::{domain::Locale, features::articles::tags::ArticleTag};

const COMMAS: [char; 3] = [',', '，', '、'];

pub fn address(article_id: i64, locale: &Locale) -> String {
    format!("/admin/articles/{article_id}/{locale}")
}

/// Joins tags with commas for a form field. A comma within a tag is escaped with a backslash.
fn tags_text(tags: &[ArticleTag]) -> String {
    let escape = |tag: &ArticleTag| {
        COMMAS.iter().fold(tag.name.clone(), |tag, comma| tag.replace(*comma, &format!("\\{comma}")))
    };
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
