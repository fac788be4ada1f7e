//! The pages for articles.

pub mod actions;
mod diff;
pub mod editor;
pub mod list;
pub mod new;
pub mod revisions;

use language_tags::LanguageTag;

use super::{form::Form, ui::Ui};
use crate::{
    domain::{Action, Field, Locale, PageRequest, Preference, Problem, Reach, Result, message},
    features::articles::{self, Article, Filter, Listing, Lookup, Order, TextInput},
};

/// Suggestions for a field that names an article by its slug.
pub async fn recent(ui: &Ui) -> Result<Vec<Article>> {
    let listing = Listing::new(
        ui.actor,
        Ok(Preference::default()),
        Filter::default(),
        Order::RecentlyUpdated,
        PageRequest::largest(None),
    )?;
    Ok(listing.page(&ui.app).await?.items().cloned().collect())
}

/// The id of the article whose slug is in the field `name`, if that is filled in.
pub async fn picked(ui: &Ui, form: &Form, name: &'static str) -> Result<Option<String>> {
    let Some(slug) = form.given(name) else { return Ok(None) };
    match articles::by_slug(&ui.app, ui.actor, slug.trim(), Preference::default(), false).await? {
        Some(Lookup::Current(article) | Lookup::Moved { article, .. }) => Ok(Some(article.head.id.to_string())),
        _ => Err(Problem::invalid(message!("slug-unknown")).at(name)),
    }
}

/// A language that someone types. `jp` is well-formed, and a slip for `ja`, so the IANA registry must know a new one.
fn known_locale(typed: &str) -> Result<Locale, Problem> {
    let locale = Locale::parse_leniently(typed)?;
    match LanguageTag::parse(locale.as_str()) {
        Ok(tag) if tag.is_valid() => Ok(locale),
        _ => Err(Problem::invalid(message!("locale-unknown", locale = locale))),
    }
}

/// The slug goes along only when it was changed, or every save would make it custom. Emptied, it follows the title again.
fn text_input(form: &Form) -> Result<TextInput> {
    let metadata = form
        .given("metadata")
        .map(|json| serde_json::from_str(&json).map_err(|_| Problem::invalid(message!("json-malformed"))));
    let slug = form.changed("slug");
    Ok(TextInput {
        title: Some(form.text("title")),
        body: Some(form.text("body")),
        reset_slug: slug.as_ref().is_some_and(|slug| slug.trim().is_empty()),
        slug: slug.filter(|slug| !slug.trim().is_empty()),
        summary: Some(form.given("summary")),
        metadata: Some(metadata.field("metadata")?),
        expected_version: form.get("version").parse().ok(),
    })
}

/// A comma within a tag has a backslash before it.
fn tags_text(tags: &[String]) -> String {
    tags.iter().map(|tag| tag.replace(',', "\\,")).collect::<Vec<_>>().join(", ")
}

fn tags(form: &Form) -> Vec<String> {
    // No tag can hold U+0000.
    let text = form.get("tags").replace("\\,", "\0");
    text.split(',').filter(|tag| !tag.trim().is_empty()).map(|tag| tag.replace('\0', ",")).collect()
}

/// Authors work on their own articles, and editors on everyone's.
fn own_id_unless_editor(ui: &Ui) -> Result<Option<String>> {
    ui.actor.require(Action::WriteArticles)?;
    Ok(if let Reach::Own(id) = ui.actor.reach() { Some(id.to_string()) } else { None })
}
