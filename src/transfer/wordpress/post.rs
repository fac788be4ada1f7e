//! One WordPress post or page.

use std::{collections::HashSet, path::Path, sync::Arc};

use serde_json::json;

use super::{
    Blog, locale, placeholder_email,
    text::{self, Text},
    wxr::Element,
};
use crate::{
    domain::{Kind, SiteUrl, Slug, Time},
    transfer::{
        Dates, Import,
        address::check_derived,
        html, last_segment,
        site::{Content, Page, Site, State},
    },
};

/// Whether an item is a post or a page. Attachments, menu items, revisions and items in the bin are not articles.
pub fn is_article(item: &Element) -> bool {
    matches!(item.get("wp:post_type"), "post" | "page")
        && !matches!(item.get("wp:status"), "trash" | "auto-draft" | "inherit")
}

pub fn is_public(item: &Element) -> bool {
    matches!(item.get("wp:status"), "publish" | "future") && item.get("wp:post_password").is_empty()
}

/// `number` is the item's place in the file.
pub fn read(
    run: &Import,
    blog: &Blog,
    site: &Site,
    file: &Arc<Path>,
    number: u64,
    item: &Element,
) -> Result<(Page, Content), String> {
    let slug = last_segment(item.get("wp:post_name")).to_lowercase();
    let Text { title, summary, body, left } = text::read(item, &blog.patterns, run.max_page_bytes())?;
    let titles = [title, slug.replace('-', " ")];
    let title = titles.into_iter().find(|title| !title.trim().is_empty()).unwrap_or("Untitled".into());
    let mut old_slugs: Vec<_> =
        item.meta("_wp_old_slug").map(|old| last_segment(old).to_lowercase()).filter(|old| !old.is_empty()).collect();
    let addresses = addresses(blog, item, &slug, &old_slugs)?;
    // A slug without letters, such as an emoji, can only be kept as an old slug.
    let is_usable = Slug::check_given(&slug).is_ok();
    old_slugs.extend((!is_usable && !slug.is_empty() && is_public(item)).then(|| slug.clone()));
    let id = [item.get("wp:post_id"), item.get("guid"), item.get("wp:post_name")].into_iter().find(|id| !id.is_empty());
    let key: Box<str> = id.map_or(format!("#{number}"), String::from).into();
    let said =
        item.term("language").map(|tag| locale(tag).map_err(|problem| format!("`{tag}` is no language. {problem}")));
    let locale = said.transpose()?.unwrap_or(site.default_locale.clone());
    let page = Page {
        file: file.clone(),
        line: item.line,
        group: item.term("post_translations").map_or_else(|| key.clone(), Into::into),
        keys: vec![key],

        kind: if item.get("wp:post_type") == "page" { Kind::Page } else { Kind::Post },
        name: if is_usable { slug } else { Slug::from_title(&title, &locale, run.app.config.slug_style).to_string() },
        locale,
        state: if is_public(item) { State::Public } else { State::Draft },
        date: time(run.dates, item, "wp:post_date")?,
        addresses,
        has_text: !item.get("content:encoded").is_empty(),
        is_original: false,
        placing: Default::default(),
        content: (0, 0),
    };
    let tags = item
        .all("category")
        .filter(|term| matches!(term.domain.as_deref(), None | Some("category" | "post_tag" | "tag")));
    let login = item.get("dc:creator");
    let content = Content {
        title,
        summary: Some(summary),
        body,
        metadata: Some(json!({ "type": item.get("wp:post_type") })),
        tags: tags.map(|term| html::decode_entities(term.text.trim())).filter(|name| !name.is_empty()).collect(),
        old_slugs,
        cover: item.meta("_thumbnail_id").find_map(|id| blog.attachments.get(id)).cloned(),
        updated_at: time(run.dates, item, "wp:post_modified")?.map(|time| time.0),
        author: blog
            .authors
            .get(login)
            .cloned()
            .or_else(|| (!login.is_empty()).then(|| (placeholder_email(login), login.into()))),
        left,
        ..Content::default()
    };
    Ok((page, content))
}

/// Returns a post's old addresses: its link, that link under each slug and date that it had, and its link by id.
fn addresses(blog: &Blog, item: &Element, slug: &str, old_slugs: &[String]) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    if let Some(link) = SiteUrl::parse(item.get("link")) {
        all.push(format!("{}{}", link.path, link.extras));
        let longest = old_slugs.iter().chain([&link.path]).max_by_key(|part| part.len()).unwrap_or(&link.path);
        check_derived(longest, (item.meta("_wp_old_date").count() + 1) * (old_slugs.len() + 1))?;
        let dated = pattern!(r"/\d{4}/\d\d(/\d\d)?/").find(&link.path).into_iter().flat_map(|date| {
            let days = item.meta("_wp_old_date").filter_map(move |day| day.get(..date.len() - 2));
            days.map(move |day| (date.as_str(), format!("/{}/", day.replace('-', "/"))))
        });
        let paths: Vec<_> =
            [link.path.clone()].into_iter().chain(dated.map(|(own, old)| link.path.replacen(own, &old, 1))).collect();
        for path in paths.iter().filter(|_| link.extras.parameters.is_empty()) {
            let decoded = crate::domain::site_url::decode(path).to_lowercase();
            // The extension is not searched, so that a slug such as `html` does not match the end of `/html.html`.
            let stem = pattern!(r"\.(html?|php)/?$").find(&decoded).map_or(decoded.len(), |ending| ending.start());
            let around = decoded[..stem].rfind(slug).filter(|_| !slug.is_empty());
            let around = around.map(|at| (&decoded[..at], &decoded[at + slug.len()..]));
            let renamed = around
                .into_iter()
                .flat_map(|(before, after)| old_slugs.iter().map(move |old| format!("{before}{old}{after}")));
            all.extend([path.clone()].into_iter().chain(renamed));
        }
    }
    let names: &[&str] = if item.get("wp:post_type") == "page" { &["page_id", "p"] } else { &["p"] };
    if let Ok(id) = item.get("wp:post_id").parse::<u64>() {
        all.extend(names.iter().map(|name| format!("{}/?{name}={id}", blog.path())));
    }
    let mut seen = HashSet::new();
    all.retain(|one| seen.insert(one.clone()));
    Ok(all)
}

/// A post that was never published has zeros for its times in UTC.
fn time(dates: Dates, item: &Element, name: &str) -> Result<Option<Time>, String> {
    let local = if is_public(item) { item.get(name) } else { "" };
    let given = [(item.get(&format!("{name}_gmt")), Dates { zone: None, ..dates }), (local, dates)];
    given
        .into_iter()
        .find(|(text, _)| !text.is_empty() && !text.starts_with("0000"))
        .map(|(text, dates)| dates.parse(text))
        .transpose()
}
