//! The list of articles, with the state of each one's languages.

use std::{borrow::Cow, collections::BTreeSet};

use askama::Template;
use axum::response::Response;

use crate::{
    console::ui::{Ui, render},
    domain::{Action, EditScope, Locale, Preference, Result, Status},
    features::{
        articles::{self, Filter, Listing, Order},
        content::{self, Article},
    },
};

#[derive(Template)]
#[template(path = "console/articles/list.html")]
struct List<'a> {
    ui: &'a Ui,
    rows: Vec<Row<'a>>,
    statuses: [Status; 4],
    locales: &'a BTreeSet<Locale>,
    next: Option<String>,
}

struct Row<'a> {
    article: &'a Article,
    languages: Vec<Language<'a>>,
}

struct Language<'a> {
    locale: &'a Locale,
    class: &'static str,
    state: Cow<'a, str>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    ui.actor.require(Action::WriteArticles)?;
    let filter = Filter {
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
        ..Default::default()
    };
    let page = Listing::new(ui.actor, Ok(Preference::default()), filter, Order::RecentlyUpdated, ui.page("after"))?
        .page(&ui.app)
        .await?;
    let ids: Vec<_> = page.items().map(|article| article.head.id).collect();
    let translations = content::translations_of(&ui.app, ui.actor, &ids).await?;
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
        Row { article, languages: languages.collect() }
    });
    let statuses = [Status::Draft, Status::Scheduled, Status::Published, Status::Deleted];
    Ok(render(List { ui: &ui, rows: rows.collect(), statuses, locales: &locales, next: ui.next("after", &page) }))
}
