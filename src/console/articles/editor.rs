//! The editor for one language of an article.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};

use super::{diff::Diff, known_locale, recent, tags_text};
use crate::{
    console::{activity::History, form::Form, ui::Ui},
    domain::{Field, Locale, Result, Status},
    features::articles::{self, Article, OldSlug, Text, Translation, staging},
};

#[derive(Template)]
#[template(path = "console/articles/editor.html")]
struct Editor<'a> {
    ui: &'a Ui,
    form: &'a Form,
    /// In its default locale.
    article: Article,
    locale: Locale,
    /// Absent for a language that is being added.
    live: Option<Translation>,
    /// Every locale with a live or staged text, and this one.
    tabs: Vec<(Locale, bool)>,
    /// The default text, beside a translation.
    source: Option<Text>,
    is_staged: bool,
    /// Whether the form holds a text that was sent, and refused.
    has_typed: bool,
    has_collided: bool,
    /// To the text in the form, from the one that it collided with, or else from the live one where it is staged.
    changes: Option<Diff>,
    old_slugs: Vec<OldSlug>,
    history: History,
    others: Vec<Article>,
}

impl Editor<'_> {
    fn is_default(&self) -> bool {
        self.locale == self.article.head.default_locale
    }

    fn is_published(&self) -> bool {
        self.article.head.status == Status::Published
    }

    fn url(&self, text: &Translation) -> String {
        self.ui.app.addresses.article(&text.locale, &text.slug)
    }
}

/// Leads to the language that was typed, or else the default one.
pub async fn open(ui: Ui, Path(id): Path<String>) -> Result<Response> {
    let head = articles::to_edit(&ui.app, ui.actor, &id).await?.head;
    let typed = ui.given("language").as_deref().map(Locale::parse_leniently).field("language")?;
    Ok(Redirect::to(&format!("/admin/articles/{}/{}", head.id, typed.unwrap_or(head.default_locale))).into_response())
}

pub async fn show(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<Response> {
    page(&ui, &id, &locale, Form::default()).await
}

pub async fn page(ui: &Ui, id: &str, locale: &str, mut form: Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let (article, locale) = (articles::to_edit(app, actor, id).await?, Locale::parse(locale).field("locale")?);
    let (id, ids) = (article.head.id, &[article.head.id]);
    let translations = articles::translations_of(app, actor, ids).await?.remove(&id).unwrap_or_default();
    let all_staged = staging::staged_of(app, actor, ids).await?.remove(&id).unwrap_or_default();
    let live = translations.iter().find(|text| text.locale == locale).cloned();
    let staged = all_staged.iter().find(|staged| staged.locale == locale);
    if live.is_none() && staged.is_none() {
        known_locale(locale.as_str()).field("language")?;
    }
    let (live_text, live_version) = match &live {
        Some(live) => (articles::whole_text(app, &live.revision).await?, live.revision.version),
        None => Default::default(),
    };

    let has_typed = form.given("title").is_some() || form.given("body").is_some();
    let slug = staged.and_then(|staged| staged.slug.as_ref()).or(live.as_ref().map(|live| &live.slug));
    fill_text(&mut form, staged.map_or(&live_text, |staged| &staged.text), slug.map_or("", |slug| slug.as_str()))?;
    form.fill("version", staged.map_or(live_version, |staged| staged.base_version));
    let staged_at = staged.map(|staged| staged.updated_at.to_string()).unwrap_or_default();
    form.fill("staged_at", &staged_at);
    form.fill("tags", tags_text(&articles::tags_of(app, actor, ids).await?.remove(&id).unwrap_or_default()));
    // After a collision the page shows what saving again would replace, and so lets it.
    let rival = if form.error("expectedVersion").is_some() {
        form.set("version", live_version);
        Some(&live_text)
    } else if form.error("staged").is_some() {
        form.set("staged_at", staged_at);
        form.set("version", staged.map_or(live_version, |staged| staged.base_version));
        Some(staged.map_or(&live_text, |staged| &staged.text))
    } else {
        None
    };
    let typed = Text {
        title: form.text("title"),
        summary: form.given("summary"),
        body: form.text("body"),
        ..live_text.clone()
    };

    let mut tabs: Vec<_> = translations.iter().map(|text| (text.locale.clone(), text.outdated)).collect();
    for other in all_staged.iter().map(|staged| &staged.locale).chain([&locale]) {
        if tabs.iter().all(|(listed, _)| listed != other) {
            tabs.push((other.clone(), false));
        }
    }
    let source = match locale == article.head.default_locale {
        true => None,
        false => Some(articles::whole_text(app, &article.text.revision).await?),
    };
    Ok(form.show(Editor {
        ui,
        form: &form,
        live,
        tabs,
        source,
        is_staged: staged.is_some(),
        has_typed,
        has_collided: rival.is_some(),
        changes: rival.or(staged.map(|_| &live_text)).map(|before| Diff::between(before, &typed)),
        history: History::of_article(ui, id).await?,
        old_slugs: articles::history_of(app, actor, ids).await?.remove(&id).unwrap_or_default(),
        others: recent(ui).await?.into_iter().filter(|other| other.head.id != id).collect(),
        article,
        locale,
    }))
}

fn fill_text(form: &mut Form, text: &Text, slug: &str) -> Result<()> {
    form.fill("title", &text.title);
    form.fill("summary", text.summary.as_deref().unwrap_or_default());
    form.fill("body", &text.body);
    form.fill("metadata", text.parsed_metadata()?.map(|json| format!("{json:#}")).unwrap_or_default());
    form.fill_shown("slug", slug);
    Ok(())
}
