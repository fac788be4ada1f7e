//! One WordPress post or page.

use std::{collections::HashSet, path::Path, sync::Arc};

use serde_json::json;

use super::{
    blog::{Blog, locale, placeholder_email},
    custom_fields::CustomFields,
    text::{self, Text},
    wxr::Element,
};
use crate::{
    domain::{Kind, Locale, SiteUrl, Slug, Time, model::Id},
    transfer::{
        Dates, Import,
        address::check_derived,
        html, last_segment,
        report::Place,
        site::{Content, Page, Placing, Site, State, path_of},
    },
};

/// Whether an item is a post, a page or of a type that `--type` names. Attachments, menu items, revisions and items in the bin are not articles.
pub fn is_article(blog: &Blog, item: &Element) -> bool {
    (matches!(item.get("wp:post_type"), "post" | "page") || type_of(blog, item).is_some())
        && !matches!(item.get("wp:status"), "trash" | "auto-draft" | "inherit")
}

fn type_of(blog: &Blog, item: &Element) -> Option<Id> {
    blog.types.iter().find(|(own, _)| own.eq_ignore_ascii_case(item.get("wp:post_type"))).map(|(_, id)| *id)
}

pub fn is_public(item: &Element) -> bool {
    matches!(item.get("wp:status"), "publish" | "future") && item.get("wp:post_password").is_empty()
}

/// `number` is the item's place in the file.
pub fn read(
    run: &Import,
    blog: &Blog,
    site: &mut Site,
    file: &Arc<Path>,
    number: u64,
    item: &Element,
) -> Result<(Page, Content), String> {
    let slug = last_segment(item.get("wp:post_name")).to_lowercase();
    let Text { title, summary, body, left, doubts } = text::read(item, &blog.shared, run.max_page_bytes())?;
    let is_shown = is_public(item) && doubts.is_empty();
    if is_public(item) && !is_shown {
        let names = Vec::from_iter(doubts.iter().map(String::as_str)).join(", ");
        run.report
            .note(Place { file, line: item.line }, format!("`{names}` may hide some of its text. It is a draft here."));
        site.doubts.add(doubts);
    }
    let titles = [title, slug.replace('-', " ")];
    let title = titles.into_iter().find(|title| !title.trim().is_empty()).unwrap_or("Untitled".into());
    let mut old_slugs: Vec<_> =
        item.meta("_wp_old_slug").map(|old| last_segment(old).to_lowercase()).filter(|old| !old.is_empty()).collect();
    let addresses = addresses(blog, item, &slug, &old_slugs)?;
    // The post's name answers as a slug too. One without letters, such as an emoji, is no flat slug.
    let is_usable = Slug::check_given(&slug).is_ok();
    old_slugs.extend(((!is_usable || !site.is_flat) && !slug.is_empty() && is_shown).then(|| slug.clone()));
    let id = [item.get("wp:post_id"), item.get("guid"), item.get("wp:post_name")].into_iter().find(|id| !id.is_empty());
    let key: Box<str> = id.map_or(format!("#{number}"), String::from).into();
    let (locale, group) =
        (language(blog, item)?.unwrap_or(site.default_locale.clone()), translations_of(item).map(Box::from));
    let kind = if item.get("wp:post_type") == "page" { Kind::Page } else { Kind::Post };
    let name = if is_usable { slug } else { Slug::from_title(&title, &locale, run.app.config.slug_style).to_string() };
    let parent = Some(item.get("wp:post_parent")).filter(|id| kind == Kind::Page && !["", "0"].contains(id));
    let (model, type_id) = (run.app.model(), type_of(blog, item));
    let page = Page {
        type_id,
        line: item.line,
        group: group.clone().unwrap_or(key.clone()),
        keys: group.into_iter().chain([key]).collect(),
        state: if is_shown { State::Public } else { State::Draft },
        date: time(run.dates, item, "wp:post_date")?,
        addresses,
        has_text: type_id.is_some() || !item.get("content:encoded").is_empty(),
        placing: Placing {
            parent: parent.map(|id| blog.groups.get(id).map_or(id, String::as_str).into()),
            order: item.get("wp:menu_order").parse().ok().filter(|_| kind == Kind::Page).unwrap_or(0),
            ..Placing::default()
        },
        ..Page::new(file.clone(), locale, kind, name)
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
        cover: item.meta("_thumbnail_id").find_map(|id| blog.shared.attachments.get(id)).cloned(),
        updated_at: time(run.dates, item, "wp:post_modified")?.map(|time| time.0),
        author: blog
            .authors
            .get(login)
            .cloned()
            .or_else(|| (!login.is_empty()).then(|| (placeholder_email(login), login.into()))),
        left,
        values: model.type_of(type_id).map(|own| CustomFields::of(&model, blog, item).values(own)).unwrap_or_default(),
        feed_id: Some(item.get("guid").into()),
        ..Content::default()
    };
    Ok((page, content))
}

/// The name that an item shares with its translations, by Polylang or by WPML.
pub fn translations_of(item: &Element) -> Option<String> {
    let by_wpml = || {
        item.meta("_wpml_import_translation_group")
            .find(|id| !id.is_empty())
            .map(|id| format!("wpml {} {id}", item.get("wp:post_type")))
    };
    item.term("post_translations").map(String::from).or_else(by_wpml)
}

/// An item's link without its host. Some sites write two slashes after that.
pub fn link(item: &Element) -> Option<SiteUrl> {
    let whole = SiteUrl::parse(item.get("link"))?.without_fragment();
    SiteUrl::parse(&format!("{}{}", path_of(&[&whole.path]), whole.extras))
}

/// The language that Polylang's term or WPML's custom field gives a post, or else its address.
fn language(blog: &Blog, item: &Element) -> Result<Option<Locale>, String> {
    let url = SiteUrl::parse(item.get("link"));
    let field = item.meta("_wpml_import_language_code").chain(url.iter().flat_map(|url| url.extras.values("lang")));
    if let Some(tag) = item.term("language").into_iter().chain(field).find(|tag| !tag.is_empty()) {
        let named = blog.languages.get(tag).cloned().map_or_else(|| locale(tag), Ok);
        return named.map(Some).map_err(|problem| format!("`{tag}` is no language. {problem}"));
    }
    let Some(url) = url else { return Ok(None) };
    let subdomain = url.host().and_then(|host| {
        host.strip_suffix(blog.address.split('/').next()?.trim_start_matches("www."))?.strip_suffix('.')
    });
    // A category or a page may be called `it` or `no`.
    let is_free = |name: &&str| {
        !blog.page_names.contains(*name)
            && item.get("wp:post_name") != *name
            && item.all("category").all(|term| term.nicename.as_deref() != Some(name))
    };
    let folder = url
        .spelled
        .strip_prefix(blog.path())
        .and_then(|path| path.split('/').find(|part| !part.is_empty()))
        .filter(is_free);
    Ok(subdomain.into_iter().chain(folder).find_map(Locale::named_by))
}

/// Returns a post's old addresses: its link, that link under each slug and date that it had, and its link by id.
fn addresses(blog: &Blog, item: &Element, slug: &str, old_slugs: &[String]) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    if let Some(link) = link(item) {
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
