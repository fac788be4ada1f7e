//! The arguments of reads and writes, as given and as checked.

use serde_json::{Value, json};

use super::body::BodyRules;
use crate::{
    domain::{
        Field, Locale, Metadata, Patch, Preference, Problem, Result, Slug, message, model::Values, parse_all,
        parse_article_id, search::BodyWords, text,
    },
    features::{App, content::Text},
};

const MAX_TITLE_CHARS: usize = 500;
pub const MAX_SUMMARY_CHARS: usize = 1000;

/// A text as the caller gives it. An omitted field keeps its present value.
#[derive(Clone, Debug, Default)]
pub struct TextInput {
    pub title: Option<String>,
    pub body: Option<String>,
    pub slug: Option<String>,
    pub reset_slug: bool,
    pub folder: Patch<String>,
    pub summary: Patch<String>,
    pub metadata: Patch<Value>,
    /// An object by the names of fields. A field that it omits keeps its value.
    pub values: Option<Value>,
    /// The version that the translation must have. 0 means that it must not exist yet.
    pub expected_version: Option<i32>,
    /// The version of the default locale that this text was made from.
    pub source_version: Option<i32>,
}

#[derive(Default)]
pub struct TextChange {
    pub source: Source,
    /// The account that wrote the text, if that is not the caller.
    pub editor_id: Option<i64>,
    pub title: Option<String>,
    pub body: Option<String>,
    /// The body's search words, which are found while parsing so that the lock is not held meanwhile.
    pub body_words: Option<BodyWords>,
    pub slug: SlugChange,
    pub folder: Patch<String>,
    pub keeps_outdated: bool,
    pub summary: Patch<String>,
    pub metadata: Patch<String>,
    /// The values as the caller gave them. They are checked under the lock, which turns them into `values`.
    pub given_values: Option<Value>,
    pub values: Option<Values>,
    /// Whether a public text may lack required values, which an import has judged by itself.
    pub may_lack_values: bool,
    pub expected_version: Option<i32>,
}

#[derive(Default)]
pub enum SlugChange {
    /// A slug that is not custom follows the title.
    #[default]
    Follow,
    /// A slug as given. It is derived later, since that needs the locale.
    Given(String),
    /// A segment that is taken as it is, and stays custom or not as it was at its origin.
    Exact {
        segment: Slug,
        is_custom: bool,
    },
    Reset,
}

/// The revision of the default locale that a text was made from.
#[derive(Clone, Copy, Default)]
pub enum Source {
    #[default]
    Present,
    Version(i32),
    /// A revision id that is carried over from a staged or an earlier text.
    Carried(Option<i64>),
    /// The last revision before the one with this id.
    Before(i64),
}

impl TextInput {
    /// Makes the title and the body required, for a text that may be new.
    pub(super) fn whole(self) -> Self {
        Self { title: Some(self.title.unwrap_or_default()), body: Some(self.body.unwrap_or_default()), ..self }
    }

    pub(super) async fn parse(self, app: &App, rules: BodyRules) -> Result<TextChange> {
        let mut change = self.check(rules)?;
        if let Some(body) = change.body.clone() {
            change.body_words = Some(app.compute_on(body.len(), move || BodyWords::of(&body)).await?);
        }
        Ok(change)
    }

    /// Checks the input like `parse`, but does not find the body's words.
    pub(super) fn check(self, rules: BodyRules) -> Result<TextChange> {
        let slug = match (self.slug, self.reset_slug) {
            (Some(_), true) => Err(Problem::invalid(message!("slug-and-reset"))),
            (Some(given), false) => Slug::check_given(&given).map(|()| SlugChange::Given(given)),
            (None, true) => Ok(SlugChange::Reset),
            (None, false) => Ok(SlugChange::Follow),
        };
        let metadata =
            self.metadata.map(|value| value.map(|value| Metadata::parse(&value).map(Metadata::into_text)).transpose());
        parse_all! {
                    title = self.title.map(|title| text::required(&title, MAX_TITLE_CHARS)).field("title"),
                    body = self.body.map(|body| rules.parse(body)).field("body"),
                    slug = slug.field("slug"),
        folder = self.folder.map(|folder| folder.as_deref().map(Slug::parse_folder).transpose()).field("folder"),
                    summary = text::patch(self.summary, MAX_SUMMARY_CHARS).field("summary"),
                    metadata = metadata.field("metadata"),
                    expected_version = parse_version(self.expected_version).field("expectedVersion"),
                }
        Ok(TextChange {
            source: self.source_version.map_or(Source::Present, Source::Version),
            title,
            body,
            slug,
            folder,
            summary,
            metadata,
            given_values: self.values.filter(|own| !own.is_null() && *own != json!({})),
            expected_version,
            ..TextChange::default()
        })
    }
}

impl TextChange {
    pub fn applied_to(&self, text: Text) -> Text {
        let text = if let Some(values) = &self.values { text.with_values(values) } else { text };
        Text {
            title: self.title.clone().unwrap_or(text.title),
            summary: self.summary.clone().unwrap_or(text.summary),
            body: self.body.clone().unwrap_or(text.body),
            metadata: self.metadata.clone().unwrap_or(text.metadata),
            folder: self.folder.clone().unwrap_or(text.folder),
            ..text
        }
    }
}

impl From<Text> for TextChange {
    fn from(text: Text) -> Self {
        let values = Some(text.values());
        let Text { title, summary, body, metadata, folder, .. } = text;
        Self {
            title: Some(title),
            summary: Some(summary),
            body: Some(body),
            metadata: Some(metadata),
            folder: Some(folder),
            values,
            ..Self::default()
        }
    }
}

/// Parses a filter's locales as leniently as any that are only asked for. `None` means no filter.
pub fn exact_locales(text: Option<&str>) -> Result<Option<Vec<Locale>>, Problem> {
    Ok(Some(Preference::parse(text)?.wanted().to_vec()).filter(|locales| !locales.is_empty()))
}

/// The `articleId` and `locale` arguments that name a translation.
pub fn parse_article_and_locale(id: &str, locale: &str) -> Result<(i64, Locale)> {
    parse_all! { id = parse_article_id(id).field("articleId"), locale = Locale::parse(locale).field("locale") }
    Ok((id, locale))
}

pub fn parse_version(version: Option<i32>) -> Result<Option<i32>, Problem> {
    match version {
        Some(..0) => Err(Problem::invalid(message!("version-negative"))),
        _ => Ok(version),
    }
}
