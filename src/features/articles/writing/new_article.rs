//! An article that is parsed, and not stored yet.

use crate::{
    domain::{Error, Locale, Result, Slug, Tag, Time, search::BodyWords},
    features::{
        App,
        addresses::{claims::Claim, tree::Prefixes},
        articles::{
            input::TextChange,
            slug_plan::{SlugPlan, SlugPlanner},
        },
        content::{Head, Text},
    },
};

pub struct ToCreate {
    pub head: Head,
    /// The texts, with the default translation first and each locale once.
    pub texts: Vec<NewText>,
    /// The old slugs, oldest first.
    pub old_slugs: Vec<NewOldSlug>,
    pub tags: Vec<Tag>,
}

pub struct NewText {
    pub locale: Locale,
    pub text: Text,
    pub body_words: Option<BodyWords>,
    pub slug: Slug,
    pub is_custom: bool,
    /// Whether a slug that is taken gets a suffix, in place of a conflict.
    pub may_suffix: bool,
    /// Whether readers know the slug, even where the article is not published.
    pub was_public: bool,
    pub updated_at: Option<Time>,
}

#[derive(Clone)]
pub struct NewOldSlug {
    pub slug: Slug,
    pub locale: Locale,
    pub public: bool,
    pub tombstoned: bool,
}

/// An error, with the indexes of the article and the text that it is about. An index is 0 if it does not apply.
pub struct Refusal {
    pub article: usize,
    pub text: usize,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { article: 0, text: 0, error }
    }
}

impl ToCreate {
    /// What its texts claim, in the name of `article_id`.
    pub fn claims(&self, article_id: i64) -> impl Iterator<Item = Claim> {
        let Head { kind, is_home, .. } = self.head;
        self.texts.iter().map(move |NewText { locale, slug, may_suffix, .. }| Claim {
            article_id,
            kind,
            is_home,
            locale: locale.clone(),
            slug: slug.clone(),
            stem: may_suffix.then(|| slug.clone()),
        })
    }
}

impl NewText {
    /// Makes a new text from `change`, which must have a title and a body.
    pub fn of(app: &App, head: &Head, prefixes: &Prefixes, locale: Locale, change: TextChange) -> Result<Self> {
        let text = change.applied_to(Text::default());
        let planner = SlugPlanner { app, head, locale: &locale, saved: None };
        let SlugPlan { slug, is_custom, may_suffix } = planner.plan_under(prefixes, &text, change.slug)?;
        Ok(Self {
            locale,
            text,
            body_words: change.body_words,
            slug,
            is_custom,
            may_suffix,
            was_public: false,
            updated_at: None,
        })
    }
}
