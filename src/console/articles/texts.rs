//! The live and the staged text of one locale, and the form that edits them.

use super::diff::Side;
use crate::{
    console::{form::Form, ui::Ui, values},
    domain::{Action, Error, Field, Locale, Problem, Result, message, model::Type},
    features::{
        articles::{self, Staged, TextInput},
        content::{self, Article, Text, Translation},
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
        articles::mark_of_texts(self.translations.iter().map(|text| text.revision.id).collect())
    }

    pub fn staged_version(&self) -> i32 {
        self.staged().map_or(0, |staged| staged.version)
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

    /// Reads the form's text. An untouched body is taken as stored, because a browser changes its line breaks.
    pub fn input(&self, ui: &Ui, form: &Form) -> Result<TextInput> {
        let stored = &self.staged().map_or(&self.live_text, |staged| &staged.text).body;
        let input = TextInput { values: values::changed(ui, self.own_type.as_ref(), form)?, ..text_input(form)? };
        Ok(if form.get("body") == stored.replace("\r\n", "\n") {
            TextInput { body: Some(stored.clone()), ..input }
        } else {
            input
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
