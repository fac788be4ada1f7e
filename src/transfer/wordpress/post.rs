//! One WordPress post or page, as an article.

use serde_json::json;

use super::{Site, html, placeholder_email, wxr::Element};
use crate::{
    domain::{Kind, Slug, Tag, Time},
    features::{
        accounts::Owner,
        articles::{
            MAX_SUMMARY_CHARS, TextInput,
            import::{Incoming, IncomingSlug, IncomingText},
        },
    },
    transfer::{EMPTY_BODY, Import, dates, last_segment, report::Place},
};

/// Attachments, menu items, revisions and the bin are not.
pub fn is_article(item: &Element) -> bool {
    matches!(item.get("wp:post_type"), "post" | "page")
        && !matches!(item.get("wp:status"), "trash" | "auto-draft" | "inherit")
}

pub fn is_public(item: &Element) -> bool {
    matches!(item.get("wp:status"), "publish" | "future") && item.get("wp:post_password").is_empty()
}

pub fn slug(item: &Element) -> String {
    last_segment(item.get("wp:post_name")).to_lowercase()
}

/// `number` is the item's place in the file.
pub fn read(run: &Import, site: &Site, place: Place, number: u64, item: &Element) -> Result<Incoming, String> {
    let (locale, slug) = (site.locale.clone().unwrap_or(run.locale.clone()), slug(item));
    let body = html::to_markdown(item.get("content:encoded"), &site.patterns)
        .map_err(|cause| format!("Its text cannot be converted: {cause}."))?;
    let title = [html::decode_entities(item.get("title")), slug.replace('-', " ")]
        .into_iter()
        .find(|title| !title.trim().is_empty());

    // What is past a limit that no setting raises goes to the metadata, so that the post and its text are kept.
    let mut metadata = json!({ "type": item.get("wp:post_type") });
    let mut summary = Some(html::strip_tags(item.get("excerpt:encoded")));
    if let Some(excerpt) = summary.take_if(|excerpt| excerpt.chars().count() > MAX_SUMMARY_CHARS) {
        run.report.note(place, "Its excerpt is too long for a summary, and went to the metadata.");
        metadata["excerpt"] = excerpt.into();
    }
    let (tags, spare_tags) = tags(item);
    if !spare_tags.is_empty() {
        run.report.note(place, "Tags that are too many or too long went to the metadata.");
        metadata["moreTags"] = spare_tags.into();
    }

    let old_slugs = item.all("wp:postmeta").filter(|meta| meta.get("wp:meta_key") == "_wp_old_slug");
    let old_slugs = old_slugs.map(|meta| last_segment(meta.get("wp:meta_value")).to_lowercase()).filter(|old| {
        // WordPress, too, prefers a present slug to an old one.
        !old.is_empty() && site.slugs.get(old).is_none_or(|&(owner, _)| owner == number)
    });
    // A slug without letters, such as an emoji, cannot be kept; reporting it as an old one says so.
    let is_usable = Slug::check_given(&slug).is_ok();
    let unusable = (!is_usable && !slug.is_empty() && is_public(item)).then(|| slug.clone());
    let old_slugs = old_slugs
        .chain(unusable)
        .map(|slug| IncomingSlug { slug, locale: locale.clone(), public: true, tombstoned: false })
        .collect();
    let id = [item.get("wp:post_id"), item.get("guid"), item.get("wp:post_name")].into_iter().find(|id| !id.is_empty());
    let text = TextInput {
        title: Some(title.unwrap_or("Untitled".into())),
        body: Some(if body.trim().is_empty() { EMPTY_BODY.into() } else { body }),
        slug: is_usable.then_some(slug),
        summary: Some(summary),
        metadata: Some(Some(metadata)),
        ..Default::default()
    };
    Ok(Incoming {
        source: format!("wordpress {} {}", site.address, id.map_or(format!("#{number}"), String::from)),
        kind: if item.get("wp:post_type") == "page" { Kind::Page } else { Kind::Post },
        author: author(run, site, item.get("dc:creator")),
        texts: vec![IncomingText { locale, text, slug_is_custom: true, slug_was_public: false }],
        old_slugs,
        tags,
        is_draft: !is_public(item),
        date: date(run, item)?,
        may_suffix: true,
    })
}

/// A post that was never published has zeros for its date in UTC.
fn date(run: &Import, item: &Element) -> Result<Option<Time>, String> {
    let local = if is_public(item) { item.get("wp:post_date") } else { "" };
    let text =
        [item.get("wp:post_date_gmt"), local].into_iter().find(|date| !date.is_empty() && !date.starts_with("0000"));
    text.map(|text| dates::parse(text, run.date_order)).transpose()
}

/// Those that fit, and the rest.
fn tags(item: &Element) -> (Vec<String>, Vec<String>) {
    let terms = item
        .all("category")
        .filter(|term| matches!(term.domain.as_deref(), None | Some("category" | "post_tag" | "tag")));
    let (mut tags, mut spare) = (Vec::new(), Vec::new());
    for name in terms.map(|term| html::decode_entities(term.text.trim())).filter(|name| !name.is_empty()) {
        tags.push(name);
        if Tag::parse_list(&tags).is_err() {
            spare.extend(tags.pop());
        }
    }
    (tags, spare)
}

fn author(run: &Import, site: &Site, login: &str) -> Owner {
    match site.authors.get(login) {
        Some(author) => author.clone(),
        None if login.is_empty() => run.owner.clone(),
        None => Owner { email: placeholder_email(login), name: login.into() },
    }
}
