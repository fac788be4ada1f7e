//! The list of articles, with the state of each one's languages.

use std::{borrow::Cow, collections::BTreeSet};

use askama::Template;
use axum::response::Response;

use crate::{
    console::ui::{Ui, render},
    domain::{Action, EditScope, Locale, Page, Preference, Result, Status, Time},
    features::{
        articles::{self, Filter, Listing, Order},
        content::{self, Article},
    },
};

const LANGUAGES_SHOWN: usize = 4;

#[derive(Template)]
#[template(path = "console/articles/list.html")]
struct List<'a> {
    ui: &'a Ui,
    rows: Vec<Row<'a>>,
    locales: &'a BTreeSet<Locale>,
    page: &'a Page<Article>,
    count: u64,
}

struct Row<'a> {
    article: &'a Article,
    /// The first few of its languages: the viewer's own, then those that are out of date.
    languages: Vec<Language<'a>>,
    more: usize,
    missing: usize,
    /// Each staged text that is approved for a time.
    scheduled: Vec<(&'a Locale, Time)>,
}

struct Language<'a> {
    locale: &'a Locale,
    class: &'static str,
    state: Cow<'a, str>,
}

/// The articles that the parameters of the page ask for.
pub fn filter(ui: &Ui) -> Filter {
    Filter {
        status: ui.parameter("status").parse().map_or(Status::NOT_DELETED.into(), |status| vec![status]),
        // Authors work on their own articles, and translators and editors on everyone's.
        author_id: if let (EditScope::Own(id), None) = (ui.actor.edit_scope(), ui.actor.translator()) {
            Some(id.to_string())
        } else {
            None
        },
        locales: ui
            .parameter("work")
            .strip_prefix("has:")
            .map(|tag| Locale::parse_leniently(tag).into_iter().collect()),
        has_staged: ui.parameter("work") == "staged",
        title: ui.given("q"),
        missing_locale: ui.parameter("work").strip_prefix("missing:").map(String::from),
        outdated_locale: ui.parameter("work").strip_prefix("outdated:").map(String::from),
        // Data has its own lists, but a search, the bin and the work that waits show it too.
        with_data: ["q", "status", "work"].iter().any(|name| ui.given(name).is_some()),
        ..Default::default()
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let listing =
        Listing::new(ui.actor, Ok(Preference::default()), filter(&ui), Order::RecentlyUpdated, ui.page("after"))?;
    let (page, count) = (listing.page(&ui.app).await?, listing.count(&ui.app).await?);
    let ids: Vec<_> = page.items().map(|article| article.head.id).collect();
    let translations = content::translations_of(&ui.app, ui.actor, &ids).await?;
    let (staged, own) = (articles::staged_of(&ui.app, ui.actor, &ids).await?, ui.translates());
    let published = articles::live_locales(&ui.app).await?.into_iter();
    let locales: BTreeSet<_> = published
        .chain(ui.translates())
        .chain(translations.values().flatten().map(|text| text.locale.clone()))
        .collect();
    let rows = page.items().map(|article| {
        let languages = locales.iter().filter(|locale| ui.may_write(&article.head, locale)).map(|locale| {
            let (class, state) =
                match translations.get(&article.head.id).into_iter().flatten().find(|text| text.locale == *locale) {
                    None => ("missing", ui.t("missing")),
                    Some(text) if text.outdated => ("outdated", ui.t("out-of-date")),
                    Some(_) => ("present", ui.t("up-to-date")),
                };
            Language { locale, class, state }
        });
        let (mut languages, missing): (Vec<_>, Vec<_>) =
            languages.partition(|one| one.class != "missing" || own.contains(one.locale));
        languages.sort_by_key(|one| {
            (!own.contains(one.locale), *one.locale != article.head.default_locale, one.class != "outdated")
        });
        let more = languages.drain(LANGUAGES_SHOWN.min(languages.len())..).count();
        let scheduled = staged
            .get(&article.head.id)
            .into_iter()
            .flatten()
            .filter_map(|text| Some((&text.locale, text.schedule?.at)));
        Row { article, languages, more, missing: missing.len(), scheduled: scheduled.collect() }
    });
    Ok(render(List { ui: &ui, rows: rows.collect(), locales: &locales, page: &page, count }))
}
