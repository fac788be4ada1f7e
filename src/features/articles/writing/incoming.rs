//! An article as an importer gives it, and as it is parsed.

use super::new_article::{NewOldSlug, Refusal};
use crate::{
    domain::{Field, Kind, Locale, Result, Slug, Tag, Time},
    features::{
        App, Imported,
        accounts::ImportAuthor,
        articles::input::{SlugChange, TextChange, TextInput},
    },
};

#[derive(Clone)]
pub struct Incoming {
    /// Names the record in its source, the same on every run.
    pub source: String,
    pub author: ImportAuthor,
    pub kind: Kind,
    /// The texts, with the default translation first.
    pub texts: Vec<IncomingText>,
    /// The old slugs, oldest first.
    pub old_slugs: Vec<IncomingSlug>,
    pub tags: Vec<String>,
    pub cover_id: Option<i64>,
    pub is_draft: bool,
    /// The publication date. Without it, an article that is not a draft is published now.
    pub date: Option<Time>,
    /// Whether a slug that is taken gets a suffix, in place of failing the article.
    pub may_suffix: bool,
    pub origin: Option<ExportedFrom>,
}

/// The article that an export was made from, which may be in this very database.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct ExportedFrom {
    pub id: i64,
    pub created: i64,
    pub fingerprint: String,
}

#[derive(Clone)]
pub struct IncomingText {
    pub locale: Locale,
    pub text: TextInput,
    pub slug_is_custom: bool,
    /// Whether readers know its slug, even where the article is a draft now.
    pub slug_was_public: bool,
    /// `Some` for a text that must not go live with its article. The inner value is when it may, if that is known.
    pub staged: Option<Option<Time>>,
    pub updated_at: Option<Time>,
    /// The hash that its text had when it was exported.
    pub base: Option<String>,
}

#[derive(Clone)]
pub struct IncomingSlug {
    pub slug: String,
    pub locale: Locale,
    pub public: bool,
    pub tombstoned: bool,
}

pub struct ImportResult {
    pub id: i64,
    pub outcome: Imported,
    /// Notes on what was not stored as given.
    pub notes: Vec<String>,
}

/// The parts of an [`Incoming`] that need parsing.
pub(super) struct Parsed<'a> {
    pub given: &'a Incoming,
    pub texts: Vec<ParsedText<'a>>,
    pub old_slugs: Vec<NewOldSlug>,
    pub tags: Vec<Tag>,
    pub notes: Vec<String>,
}

pub(super) struct ParsedText<'a> {
    /// The text's position among the article's texts.
    pub index: usize,
    pub given: &'a IncomingText,
    pub change: TextChange,
}

impl Incoming {
    /// Parses the article. If deriving changes a slug, the original becomes an old slug, so its address still answers.
    pub(super) fn parse(&self, app: &App) -> Result<Parsed<'_>, Refusal> {
        let (mut texts, mut names) = (Vec::new(), self.old_slugs.clone());
        for (index, given) in self.texts.iter().enumerate() {
            let refusal = |error| Refusal { text: index, ..Refusal::from(error) };
            let mut change = given.text.clone().whole().check(app).map_err(refusal)?;
            if let SlugChange::Given(name) = change.slug {
                let slug =
                    Slug::parse_given(&name, &given.locale, app.config.slug_style).field("slug").map_err(refusal)?;
                if given.staged.is_none() && Slug::parse_old(&name).is_ok_and(|original| original != slug) {
                    // A draft's original slug is only a working title, so it is not public.
                    names.push(IncomingSlug {
                        slug: name,
                        locale: given.locale.clone(),
                        public: !self.is_draft,
                        tombstoned: false,
                    });
                }
                change.slug = SlugChange::Imported { slug, is_custom: given.slug_is_custom };
            }
            // Importing an unchanged translation does not mark it as up to date.
            change.keeps_outdated = true;
            texts.push(ParsedText { index, given, change });
        }
        let (mut old_slugs, mut notes) = (Vec::new(), Vec::new());
        for IncomingSlug { slug: name, locale, public, tombstoned } in names {
            match Slug::parse_old(&name) {
                Ok(slug) => old_slugs.push(NewOldSlug { slug, locale, public, tombstoned }),
                Err(problem) => notes.push(format!("The old slug `{name}` was left out. {problem}")),
            }
        }
        Ok(Parsed { given: self, texts, old_slugs, tags: Tag::parse_list(&self.tags).field("tags")?, notes })
    }
}

impl ParsedText<'_> {
    pub fn slug(&self) -> Option<&Slug> {
        if let SlugChange::Imported { slug, .. } = &self.change.slug { Some(slug) } else { None }
    }
}

pub(super) fn note_on_suffix(wanted: &Slug, slug: &Slug) -> Option<String> {
    (wanted != slug).then(|| format!("`{wanted}` belongs to another article, so this one is at `{slug}`."))
}

pub(super) fn note_on_old_slug(slug: &Slug) -> String {
    format!("The old slug `{slug}` belongs to another article, and was left with it.")
}
