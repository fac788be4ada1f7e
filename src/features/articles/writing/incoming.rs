//! An article as an importer gives it, and as it is parsed.

use std::{borrow::Cow, collections::HashSet};

use entity::feed_id;

use super::new_article::{NewOldSlug, Refusal};
use crate::{
    domain::{Action, Actor, Field, Kind, Locale, Result, Slug, Tag, Time, model::Id, text},
    features::{
        App, Imported,
        accounts::ImportAuthor,
        addresses::tree::Prefixes,
        articles::{
            body::{self, BodyRules},
            input::{SlugChange, TextChange, TextInput},
        },
        content::Head,
    },
};

const MAX_FEED_ID_CHARS: usize = 2000;

#[derive(Clone)]
pub struct Incoming {
    /// Names the record in its source, the same on every run.
    pub source: String,
    pub author: ImportAuthor,
    pub kind: Kind,
    /// The id of its type, whose kind `kind` must be.
    pub type_id: Option<Id>,
    /// The source of the parent, which must have been imported before.
    pub parent: Option<String>,
    pub is_home: bool,
    pub noindex: bool,
    pub expires_at: Option<Time>,
    /// Whether other translations of the article may come with another run.
    pub is_part: bool,
    /// For a hidden article, the slugs that readers last saw, from which its public children have their prefix.
    pub last_public_slugs: Vec<(Locale, Slug)>,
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
    /// The whole slug. A new translation gets a folder where its parent does not give it this prefix.
    pub slug: Slug,
    pub slug_is_custom: bool,
    /// Whether readers know its slug, even where the article is a draft now.
    pub slug_was_public: bool,
    /// `Some` for a text that must not go live with its article. The inner value is when it may, if that is known.
    pub staged: Option<Option<Time>>,
    pub updated_at: Option<Time>,
    /// The hash that its text had when it was exported.
    pub base: Option<String>,
    /// The id that it had in feeds, which only a new translation takes.
    pub feed_id: Option<String>,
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
    /// As [`IncomingText::staged`].
    pub staged: Option<Option<Time>>,
}

impl Incoming {
    /// As much of the article as `actor` could make: one who may not publish makes a draft.
    pub(super) fn within_rights_of(&self, actor: Actor) -> Cow<'_, Self> {
        if actor.allows(Action::SetHome) && actor.allows(Action::AddOldSlug) {
            return Cow::Borrowed(self);
        }
        let mut own = Self { is_home: false, old_slugs: Vec::new(), ..self.clone() };
        if !actor.allows(Action::Publish) {
            (own.is_draft, own.expires_at) = (true, None);
            own.texts
                .iter_mut()
                .for_each(|text| (text.staged, text.slug_was_public) = (text.staged.map(|_| None), false));
        }
        Cow::Owned(own)
    }

    /// The rows that keep the ids which its texts had in feeds.
    pub(super) fn feed_ids(&self, article_id: i64) -> impl Iterator<Item = feed_id::Model> {
        let mut seen = HashSet::new();
        self.texts.iter().filter(move |own| self.kind == Kind::Post && seen.insert(&own.locale)).filter_map(
            move |own| {
                let feed_id = text::required(own.feed_id.as_ref()?, MAX_FEED_ID_CHARS).ok()?;
                Some(feed_id::Model { article_id, locale: own.locale.clone(), feed_id })
            },
        )
    }

    pub(super) fn parse(&self, app: &App) -> Result<Parsed<'_>, Refusal> {
        let mut texts = Vec::new();
        for (index, given) in self.texts.iter().enumerate() {
            let refusal = |error| Refusal { text: index, ..Refusal::from(error) };
            let mut change = given
                .text
                .clone()
                .whole()
                .check(BodyRules::of_imported(app, body::may_be_empty(self.kind, self.type_id)))
                .map_err(refusal)?;
            change.slug = SlugChange::Exact { segment: given.slug.segment(), is_custom: given.slug_is_custom };
            // Importing an unchanged translation does not mark it as up to date.
            (change.keeps_outdated, change.may_lack_values) = (true, true);
            texts.push(ParsedText { index, given, change, staged: given.staged });
        }
        let (mut old_slugs, mut notes) = (Vec::new(), Vec::new());
        for IncomingSlug { slug: name, locale, public, tombstoned } in self.old_slugs.clone() {
            match Slug::parse_old(&name) {
                Ok(slug) => old_slugs.push(NewOldSlug { slug, locale, public, tombstoned }),
                Err(problem) => notes.push(format!("The old slug `{name}` was left out. {problem}")),
            }
        }
        Ok(Parsed { given: self, texts, old_slugs, tags: Tag::parse_list(&self.tags).field("tags")?, notes })
    }
}

impl ParsedText<'_> {
    /// Gives a new translation the folder that it needs in order to keep its slug, if any.
    pub fn keep_prefix(&mut self, prefixes: &Prefixes, head: &Head) {
        let (IncomingText { locale, slug, .. }, folder) = (self.given, self.change.folder.clone().flatten());
        if head.kind != Kind::Data && prefixes.for_child(locale, folder.as_deref()) != slug.prefix() {
            self.change.folder = Some(Some(slug.prefix().into()));
        }
    }
}

pub(super) fn note_on_suffix(wanted: &Slug, slug: &Slug) -> Option<String> {
    (wanted != slug).then(|| format!("`{wanted}` belongs to another article, so this one is at `{slug}`."))
}

pub(super) fn note_on_old_slug(slug: &Slug) -> String {
    format!("The old slug `{slug}` belongs to another article, and was left with it.")
}
