//! The editor for one language of an article.

use std::borrow::Cow;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};

use super::{
    address,
    diff::{Diff, Side},
    tags_text,
    texts::Texts,
};
use crate::{
    console::{
        activity::History,
        form::{Form, minute},
        ui::Ui,
    },
    domain::{Field, Locale, Result, Status},
    features::articles::{self, Article, OldSlug, Text, Translation, revisions},
};

#[derive(Template)]
#[template(path = "console/articles/editor.html")]
struct Editor<'a> {
    ui: &'a Ui,
    form: &'a Form,
    /// In its default locale.
    article: &'a Article,
    locale: &'a Locale,
    /// Absent for a language that is being added.
    live: Option<&'a Translation>,
    tabs: Vec<Tab>,
    /// The default text, beside a translation.
    source: Option<Text>,
    is_staged: bool,
    /// The last version of this language, where it was deleted.
    deleted_version: Option<i32>,
    has_collided: bool,
    /// To the text in the form, from the one that it collided with, or else from the live one where it is staged.
    changes: Option<Diff>,
    old_slugs: Vec<OldSlug>,
    history: History,
}

struct Tab {
    locale: Locale,
    class: &'static str,
    state: Option<Cow<'static, str>>,
}

impl Editor<'_> {
    fn is_default(&self) -> bool {
        *self.locale == self.article.head.default_locale
    }

    fn is_published(&self) -> bool {
        self.article.head.status == Status::Published
    }

    /// Whether its user has just tried to stage, and so must not be led to publish.
    fn meant_to_stage(&self) -> bool {
        matches!(self.form.get("action"), "stage" | "restage")
    }

    fn url(&self, text: &Translation) -> String {
        self.ui.app.addresses.article(&text.locale, &text.slug)
    }
}

/// Leads to the language that was typed, or else the default one.
pub async fn open(ui: Ui, Path(id): Path<String>) -> Result<Response> {
    let head = articles::to_edit(&ui.app, ui.actor, &id).await?.head;
    let typed = ui.given("language").as_deref().map(Locale::parse_leniently).field("language")?;
    Ok(Redirect::to(&address(head.id, &typed.unwrap_or(head.default_locale))).into_response())
}

pub async fn show(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<Response> {
    page(&ui, &id, &locale, Form::default()).await
}

pub async fn page(ui: &Ui, id: &str, locale: &str, mut form: Form) -> Result<Response> {
    let (app, actor, texts) = (&*ui.app, ui.actor, &Texts::read(ui, id, locale).await?);
    let (Texts { article, locale, .. }, id) = (texts, texts.article.head.id);
    let rival = offer_text(&mut form, texts);
    form.offer("tags", &tags_text(&articles::tags_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default()));
    form.offer("at", &minute(article.head.published_at));

    let has_collided = rival.is_some();
    let changes = match rival.or(texts.staged().map(|_| texts.live_side())) {
        Some(before) => Some(Diff::between(ui, before, Side::typed(&form)).await?),
        None => None,
    };
    let source = match *locale == article.head.default_locale {
        true => None,
        false => Some(articles::whole_text(app, &article.text.revision).await?),
    };
    let deleted = revisions::of_deleted_translations(app, actor, id).await?;
    Ok(form.show(Editor {
        ui,
        form: &form,
        article,
        locale,
        live: texts.live(),
        tabs: tabs(ui, texts, deleted.iter().map(|last| &last.locale)),
        source,
        is_staged: texts.staged().is_some(),
        deleted_version: deleted.iter().find(|last| last.locale == *locale).map(|last| last.version),
        has_collided,
        changes,
        old_slugs: articles::history_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default(),
        history: History::of_article(ui, id).await?,
    }))
}

/// After a collision, returns the text that saving again would replace, and lets it. Fields that were not touched
/// then hold the other person's values.
fn offer_text(form: &mut Form, texts: &Texts) -> Option<Side> {
    let version = texts.staged().map_or(texts.live_version(), |staged| staged.base_version);
    let staged_at = texts.staged().map(|staged| staged.updated_at.to_string()).unwrap_or_default();
    let rival = if form.error("expectedVersion").is_some() {
        form.set("version", texts.live_version());
        Some(texts.live_side())
    } else if form.error("staged").is_some() {
        form.set("staged_at", &staged_at);
        form.set("version", version);
        Some(texts.newest_side())
    } else {
        None
    };
    form.fill("version", version);
    form.fill("staged_at", staged_at);

    // Someone who saved a live text began from the live one, whatever has been staged since.
    let began_live = matches!(form.get("action"), "save" | "stage") && form.error("staged").is_none();
    for (name, stored) in if began_live { texts.live_side() } else { texts.newest_side() }.fields() {
        if rival.is_some() { form.offer_over(name, stored) } else { form.offer(name, stored) }
    }
    rival
}

fn tabs<'a>(ui: &Ui, texts: &'a Texts, deleted: impl Iterator<Item = &'a Locale>) -> Vec<Tab> {
    let live = texts.translations.iter().map(|text| match text.outdated {
        true => (&text.locale, "outdated", Some(ui.t("out-of-date"))),
        false => (&text.locale, "present", None),
    });
    let staged = texts.all_staged.iter().map(|staged| (&staged.locale, "present", None));
    let deleted = deleted.map(|locale| (locale, "missing", Some(ui.t("status-deleted"))));
    let mut tabs: Vec<Tab> = Vec::new();
    for (locale, class, state) in live.chain(staged).chain(deleted).chain([(&texts.locale, "present", None)]) {
        if tabs.iter().all(|tab| tab.locale != *locale) {
            tabs.push(Tab { locale: locale.clone(), class, state });
        }
    }
    tabs
}
