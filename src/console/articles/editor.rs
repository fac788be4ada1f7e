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
    review::Review,
    tags_text,
    texts::{self, Texts},
    writing,
};
use crate::domain::message;
use crate::{
    console::{
        activity::History,
        form::{Form, known_locale, minute, ticked},
        pages,
        tasks::NamedTask,
        ui::Ui,
        values,
    },
    domain::{Action, EditTarget, Field, Kind, Locale, Result, Status, TaskState},
    features::{
        addresses::{self, OldSlug},
        articles::{self, Schedule, Staged, revisions, sources},
        content::{self, Article, Text, Translation},
        media,
    },
};

#[derive(Template)]
#[template(path = "console/articles/editor.html")]
struct Editor<'a> {
    ui: &'a Ui,
    form: &'a Form,
    texts: &'a Texts,
    /// The article in its default locale.
    article: &'a Article,
    locale: &'a Locale,
    /// The policy's targets: `place` is this locale, and `whole` is the whole article.
    place: EditTarget,
    whole: EditTarget,
    /// The live translation; absent for a language that is being added.
    live: Option<&'a Translation>,
    /// The staged text; absent if there is none, or if the live text was asked for.
    staged: Option<&'a Staged>,
    tabs: Vec<Tab>,
    max_body_chars: usize,
    /// The controls of the type's fields, as HTML.
    values: String,
    /// The default locale's text, which is shown beside a translation.
    source: Option<Text>,
    /// What changed in `source` since the text in the form was translated from it.
    source_changes: Option<Diff>,
    review: Review,
    /// The last version of this language, where it was deleted.
    deleted_version: Option<i32>,
    has_collided: bool,
    /// How the form's text differs from the one that it collided with or, if it is staged, from the live one.
    changes: Option<Diff>,
    old_slugs: Vec<OldSlug>,
    ancestors: Vec<Article>,
    is_cover_described: bool,
    /// The article's history, shown only to those who may edit the whole article.
    history: Option<History>,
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

    /// Says which other languages go live with this one.
    fn other_languages(&self) -> Option<String> {
        let others =
            Vec::from_iter(self.texts.translations.iter().map(|own| &own.locale).filter(|own| *own != self.locale));
        (!others.is_empty())
            .then(|| self.ui.language.say(&message!("also-published", languages = self.ui.names(others))))
    }

    fn task(&self) -> Option<&NamedTask> {
        self.review.tasks.iter().find(|one| one.task.stored.locale == *self.locale)
    }

    fn schedule(&self) -> Option<Schedule> {
        self.texts.staged()?.schedule
    }

    fn is_submitted(&self) -> bool {
        self.task().is_some_and(|one| one.task.stored.state == TaskState::Submitted)
    }

    fn is_live(&self) -> bool {
        self.article.head.status == Status::Published
    }

    fn is_outdated(&self) -> bool {
        self.source_changes.is_some() || self.staged.is_none() && self.live.is_some_and(|live| live.outdated)
    }

    /// The action of the bar's main button. After a refusal it is the one that was pressed, so it never turns bolder.
    fn main_action(&self) -> &str {
        match self.form.get("action") {
            pressed @ ("draft" | "submit" | "schedule") => pressed,
            _ if !self.ui.may(Action::Release(self.place)) => "submit",
            _ if self.staged.is_some() && !self.is_submitted() || self.schedule().is_some() => "draft",
            _ if self.is_live() || self.staged.is_some() => "accept",
            _ => "draft",
        }
    }
}

/// Redirects to the editor for the language that was typed, or else the first that the viewer may write.
pub async fn open(ui: Ui, Path(id): Path<String>) -> Result<Response> {
    let head = texts::find(&ui, &id).await?.head;
    let typed = ui
        .given("language")
        .as_deref()
        .map(|typed| known_locale(typed).or(Locale::parse_leniently(typed)))
        .field("language")?;
    let own =
        [head.default_locale.clone()].into_iter().chain(ui.translates()).find(|locale| ui.may_write(&head, locale));
    Ok(Redirect::to(&address(head.id, &typed.or(own).unwrap_or(head.default_locale))).into_response())
}

pub async fn show(ui: Ui, Path((id, locale)): Path<(String, String)>) -> Result<Response> {
    page(&ui, &id, &locale, Form::default()).await
}

pub async fn page(ui: &Ui, id: &str, locale: &str, mut form: Form) -> Result<Response> {
    let (app, actor, texts) = (&*ui.app, ui.actor, &Texts::read(ui, id, locale).await?);
    let (Texts { article, locale, .. }, id) = (texts, texts.article.head.id);
    // Someone who began from the live text goes on with it, whatever has been staged since.
    let began_live = ui.parameter("text") == "live" || form.get("staged") == "0";
    let staged = texts.staged().filter(|_| !began_live || form.error("expectedStaged").is_some());
    if !form.has(values::EDIT) {
        form.set("status", article.head.status.as_str());
        form.set("seen", texts.versions());
    }
    let rival = offer_text(ui, &mut form, texts, staged);
    form.fill("source_version", article.text.revision.version);
    form.offer("at", &minute(texts.goes_live_at(staged.is_some())));
    form.offer("coverId", &writing::cover_text(texts.cover.as_ref()));
    form.offer("tags", &tags_text(&articles::tags::tags_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default()));
    form.offer("kind", article.head.kind.as_str());
    form.offer("noindex", ticked(article.head.noindex));
    let ancestors = pages::ancestors(ui, article).await?;
    let parent = ancestors.last().filter(|last| Some(last.head.id) == article.head.lineage.parent());
    form.offer("parentId", parent.map_or("", |parent| parent.text.slug.as_str()));
    form.offer("date", &minute(article.head.published_at));
    form.offer("expiresAt", &minute(article.head.expires_at));

    let has_collided = rival.is_some();
    let changes = match rival.or(staged.map(|_| texts.live_side(ui))) {
        Some(before) => Some(Diff::between(ui, before, Side::typed(texts.own_type.as_ref(), &form)).await?),
        None => None,
    };
    let source = match *locale == article.head.default_locale {
        true => None,
        false => Some(content::whole_text(app, article.text.revision.id).await?),
    };
    let original =
        source.as_ref().map(|text| values::of_text(ui, texts.own_type.as_ref(), text, true)).unwrap_or_default();
    if let Some((field, typed)) =
        original.iter().find(|(field, _)| form.get(values::EDIT).trim_end() == format!("copy v.{}", field.id))
    {
        form.set(&values::name_of(field), typed);
    }
    let values = values::controls(ui, texts.own_type.as_ref(), &form, Some(locale), &original).await?;
    let source_changes = source_changes(ui, texts, staged, source.as_ref()).await?;
    let whole = ui.edit_target(&article.head, None);
    let history = if ui.may(Action::Propose(whole)) { Some(History::of_article(ui, id).await?) } else { None };
    let deleted = revisions::of_deleted_translations(app, actor, id).await?;
    Ok(form.show(Editor {
        ui,
        form: &form,
        article,
        locale,
        live: texts.live(),
        tabs: tabs(ui, texts, deleted.iter().map(|last| &last.locale)),
        source,
        values,
        max_body_chars: articles::max_body_chars(app, &article.head).await?,
        texts,
        staged,
        source_changes,
        whole,
        place: ui.edit_target(&article.head, Some(locale)),
        review: Review::read(ui, texts).await?,
        deleted_version: deleted
            .iter()
            .find(|last| last.locale == *locale && texts.staged().is_none())
            .map(|last| last.version),
        has_collided,
        ancestors,
        is_cover_described: !media::descriptions(app, article.head.cover_id.as_slice()).await?.is_empty(),
        changes,
        old_slugs: addresses::history_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default(),
        history,
    }))
}

/// Fills the form with the stored text. After a collision, returns the text that saving again would replace, and
/// lets that save through. Fields that were not touched then hold the other person's values.
fn offer_text(ui: &Ui, form: &mut Form, texts: &Texts, staged: Option<&Staged>) -> Option<Side> {
    let version = staged.map_or(texts.live_version(), |staged| staged.base_version);
    let staged_version = staged.map_or(0, |staged| staged.version);
    let shown = || if staged.is_some() { texts.newest_side(ui) } else { texts.live_side(ui) };
    let rival = if form.error("expectedVersion").is_some() {
        form.set("version", texts.live_version());
        Some(texts.live_side(ui))
    } else if form.error("seen").is_some() && staged.is_none() && form.get("version") != version.to_string() {
        form.set("version", version);
        Some(texts.live_side(ui))
    } else if form.error("expectedStaged").is_some() {
        form.set("staged", staged_version);
        form.set("version", version);
        // A reviewer who typed nothing is shown the newer staged text against the live one.
        Side::is_edited(form).then(shown)
    } else {
        None
    };
    form.fill("version", version);
    form.fill("staged", staged_version);
    for (name, stored) in shown().fields() {
        if rival.is_some() { form.offer_over(&name, &stored) } else { form.offer(&name, &stored) }
    }
    rival
}

async fn source_changes(
    ui: &Ui,
    texts: &Texts,
    staged: Option<&Staged>,
    original: Option<&Text>,
) -> Result<Option<Diff>> {
    let source_id = match (staged, texts.live()) {
        (Some(staged), _) => staged.source_id,
        (None, Some(live)) => sources::of_translations(&ui.app, ui.actor, &[live.id]).await?.remove(&live.id),
        (None, None) => None,
    };
    let source = revisions::by_ids(&ui.app, source_id.as_slice()).await?.into_values().next();
    let Some((source, original)) = source.zip(original) else { return Ok(None) };
    let words = |text: &Text| Text { metadata: None, folder: None, shared_values: None, ..text.clone() };
    let (before, now) = (words(&content::whole_text(&ui.app, source.revision.id).await?), words(original));
    if before == now {
        Ok(None)
    } else {
        Diff::between(ui, texts.side(ui, &before, ""), texts.side(ui, &now, "")).await.map(Some)
    }
}

fn tabs<'a>(ui: &Ui, texts: &'a Texts, deleted: impl Iterator<Item = &'a Locale>) -> Vec<Tab> {
    let live = texts.translations.iter().map(|text| match text.outdated {
        true => (&text.locale, "outdated", Some(ui.t("out-of-date"))),
        false => (&text.locale, "present", None),
    });
    let staged = texts.all_staged.iter().map(|staged| (&staged.locale, "present", None));
    let deleted = deleted.map(|locale| (locale, "missing", Some(ui.t("status-deleted"))));
    let own = ui.translates();
    let mut tabs: Vec<Tab> = Vec::new();
    for (locale, class, state) in live
        .chain(staged)
        .chain(deleted)
        .chain(own.iter().map(|locale| (locale, "missing", Some(ui.t("missing")))))
        .chain([(&texts.locale, "present", None)])
    {
        if ui.may_write(&texts.article.head, locale) && tabs.iter().all(|tab| tab.locale != *locale) {
            tabs.push(Tab { locale: locale.clone(), class, state });
        }
    }
    tabs
}
