//! The live and the staged text of one locale, and the form that edits them.

use super::diff::Side;
use crate::{
    console::{
        form::Form,
        ui::{Ui, in_utc},
        values,
    },
    domain::{
        Action, Error, Field, Locale, Message, Problem, Result, Status, Time, difference::with_line_breaks_of, message,
        model::Type,
    },
    features::{
        articles::{self, Staged, TextInput},
        content::{self, Article, Text, Translation},
        media::{self, Media},
    },
};

/// An article and its texts, as the editor page loads them.
pub struct Texts {
    /// The article in its default locale.
    pub article: Article,
    pub own_type: Option<Type>,
    pub locale: Locale,
    pub translations: Vec<Translation>,
    pub all_staged: Vec<Staged>,
    pub cover: Option<Media>,
    /// The whole live text; empty for a language that is being added.
    live_text: Text,
}

impl Texts {
    pub async fn read(ui: &Ui, id: &str, locale: &str) -> Result<Self> {
        let (app, actor) = (&*ui.app, ui.actor);
        let (article, locale) = (find(ui, id).await?, Locale::parse(locale).field("locale")?);
        actor.require(Action::Propose(ui.edit_target(&article.head, Some(&locale))))?;
        let id = article.head.id;
        let translations = content::translations_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default();
        let all_staged = articles::staged_of(app, actor, &[id]).await?.remove(&id).unwrap_or_default();
        let mut texts = Self {
            cover: media::by_ids(app, article.head.cover_id.as_slice()).await?.into_values().next(),
            own_type: app.model().type_of(article.head.type_id).cloned(),
            article,
            locale,
            translations,
            all_staged,
            live_text: Text::default(),
        };
        match texts.live() {
            Some(live) => texts.live_text = content::whole_text(app, live.revision.id).await?,
            None if texts.staged().is_none() => _ = super::known_locale(texts.locale.as_str()).field("language")?,
            None => {}
        }
        Ok(texts)
    }

    pub fn live(&self) -> Option<&Translation> {
        self.translations.iter().find(|text| text.locale == self.locale)
    }

    pub fn staged(&self) -> Option<&Staged> {
        self.all_staged.iter().find(|staged| staged.locale == self.locale)
    }

    pub fn live_version(&self) -> i32 {
        self.live().map_or(0, |live| live.revision.version)
    }

    /// A mark of the revisions that the page shows, so that a draft is published as it was read.
    pub fn versions(&self) -> String {
        articles::sitting::mark_of_texts(self.translations.iter().map(|text| text.revision.id).collect())
    }

    pub fn staged_version(&self) -> i32 {
        self.staged().map_or(0, |staged| staged.version)
    }

    /// When a scheduled article appears, or else the time that the staged text is approved for.
    pub fn goes_live_at(&self, of_staged: bool) -> Option<Time> {
        match self.article.head.status {
            Status::Scheduled => self.article.head.published_at,
            Status::Published => Some(self.staged().filter(|_| of_staged)?.schedule?.at),
            _ => None,
        }
    }

    /// Says so, if an action since these texts were read has cancelled the staged one's time.
    pub async fn lost_time(&self, ui: &Ui) -> Option<Message> {
        let (at, id) = (self.staged()?.schedule?.at, self.article.head.id);
        let now = articles::staged_of(&ui.app, ui.actor, &[id]).await.ok()?.remove(&id)?;
        let is_lost = now.iter().any(|staged| staged.locale == self.locale && staged.schedule.is_none());
        is_lost.then(|| message!("time-was-cancelled", time = in_utc(at)))
    }

    pub fn is_default(&self) -> bool {
        self.locale == self.article.head.default_locale
    }

    /// One of this locale's texts, as a form shows it.
    pub fn side(&self, ui: &Ui, text: &Text, slug: &str) -> Side {
        Side::new(text, slug, values::of_text(ui, self.own_type.as_ref(), text, self.is_default()))
    }

    pub fn live_side(&self, ui: &Ui) -> Side {
        self.side(
            ui,
            &self.live_text,
            self.live().map(|live| live.slug.segment()).as_ref().map_or("", |own| own.as_str()),
        )
    }

    /// What the form begins from: the staged text, or else the live one.
    pub fn newest_side(&self, ui: &Ui) -> Side {
        let Some(staged) = self.staged() else { return self.live_side(ui) };
        let live_slug = self.live().map(|live| live.slug.segment()).filter(|_| !staged.reset_slug);
        self.side(ui, &staged.text, staged.slug.as_ref().or(live_slug.as_ref()).map_or("", |slug| slug.as_str()))
    }

    /// Reads the form's text, with the line breaks that it is stored with.
    pub fn input(&self, ui: &Ui, form: &Form) -> Result<TextInput> {
        let stored = self.staged().filter(|_| form.get("staged") != "0").map_or(&self.live_text, |staged| &staged.text);
        let summary = stored.summary.as_deref().unwrap_or_default();
        Ok(TextInput {
            body: Some(with_line_breaks_of(&stored.body, form.get("body"))),
            summary: Some(form.given("summary").map(|typed| with_line_breaks_of(summary, &typed))),
            values: values::changed(ui, self.own_type.as_ref(), form)?,
            ..text_input(form)?
        })
    }
}

/// Finds an article, in its default locale.
pub async fn find(ui: &Ui, id: &str) -> Result<Article> {
    content::by_id(&ui.app, ui.actor, id, None, false).await?.ok_or(Error::NotFound("article"))
}

/// The slug is sent only if it was changed, or every save would make it custom. An emptied slug follows the title.
pub fn text_input(form: &Form) -> Result<TextInput> {
    let parse = |json: String| serde_json::from_str(&json).map_err(|_| Problem::invalid(message!("json-malformed")));
    let slug = form.changed("slug");
    Ok(TextInput {
        title: Some(form.text("title")),
        body: Some(form.text("body")),
        reset_slug: slug.as_ref().is_some_and(|slug| slug.trim().is_empty()),
        slug: slug.filter(|slug| !slug.trim().is_empty()),
        folder: Some(form.given("folder")),
        summary: Some(form.given("summary")),
        metadata: Some(form.given("metadata").map(parse).field("metadata")?),
        expected_version: form.get("version").parse().ok(),
        values: None,
        source_version: form.get("source_version").parse().ok(),
    })
}
