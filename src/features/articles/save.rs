//! Saving a translation as a new version.

use entity::{revision, translation};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter,
};

use super::{
    edit::Edit,
    input::{SlugChange, TextChange},
    search_index, slugs,
};
use crate::{
    domain::{Error, Field, Locale, Problem, Result, Slug, message},
    features::App,
    store::{Db, sql},
};

pub const MAX_TRANSLATIONS: i32 = 1000;

/// A translation as it is stored now.
pub struct Saved {
    pub translation: translation::Model,
    pub revision: revision::Model,
}

/// The parts of a translation that a version holds.
#[derive(Clone, Debug, Default, PartialEq, FromQueryResult)]
pub struct Text {
    pub title: String,
    pub summary: Option<String>,
    pub body: String,
    pub metadata: Option<String>,
}

/// Creates or updates a translation. Saving what is there already makes no version.
pub async fn save(edit: &mut Edit<'_>, locale: &Locale, mut change: TextChange) -> Result<()> {
    let saved = Saved::find(&edit.write, edit.head.id, locale).await?;
    ensure_version(saved.as_ref(), change.expected_version)?;
    let is_default = *locale == edit.head.default_locale;
    // Saving a whole text, even unchanged, says that it is up to date.
    if let Some(saved) = saved
        .as_ref()
        .filter(|saved| saved.translation.outdated && (is_default || change.body.is_some() && !change.keeps_outdated))
    {
        edit.write.run(sql!("UPDATE translations SET outdated = FALSE WHERE id = ?", saved.translation.id)).await?;
        edit.touch();
    }
    let (slug_change, body_words) = (std::mem::take(&mut change.slug), change.body_words.take());
    let before = saved.as_ref().map(Saved::text).unwrap_or_default();
    let text = before.clone().changed_by(change);
    let (slug, is_custom) = match plan_slug(edit.app, locale, saved.as_ref(), &text.title, slug_change)? {
        SlugPlan::Keep { slug, is_custom } => (slug, is_custom),
        SlugPlan::Custom(slug) => (slug, true),
        SlugPlan::Derived(slug) => (slugs::first_available(edit, slug).await?, false),
    };

    let old_slug = saved.as_ref().map(Saved::slug);
    let same_slug = old_slug.as_ref() == Some(&slug);
    if same_slug && text == before && saved.as_ref().is_some_and(|saved| saved.translation.slug_is_custom == is_custom)
    {
        return Ok(());
    }
    edit.touch();
    if !same_slug {
        slugs::take(edit, &slug, locale).await?;
        if let Some(old_slug) = old_slug {
            slugs::retire(edit, &old_slug, locale).await?;
        }
    }
    let existed = saved.is_some();
    let mut row = match saved {
        Some(saved) => saved.translation.into_active_model(),
        None => new_translation(edit, locale).await?,
    };
    if (&text.title, &text.summary, &text.body) != (&before.title, &before.summary, &before.body) {
        row.outdated = Set(false);
        let key = search_index::key(edit.head.id, *row.slot.as_ref());
        if existed {
            search_index::remove(&edit.write, key).await?;
        }
        search_index::insert(&edit.write, vec![(key, search_index::terms(locale, &text, body_words))]).await?;
        if existed && is_default {
            let others = sql!(
                "UPDATE translations SET outdated = TRUE WHERE article_id = ? AND locale <> ?",
                edit.head.id,
                locale
            );
            edit.write.run(others).await?;
        }
    }
    let revision_id = insert_revision(edit, locale, &slug, text).await?;
    row.slug = Set(slug.to_string());
    row.slug_is_custom = Set(is_custom);
    row.revision_id = Set(revision_id);
    row.updated_at = Set(edit.write.now.0);
    row.save(&*edit.write).await?;
    Ok(())
}

impl Saved {
    pub async fn find(db: &Db, article_id: i64, locale: &Locale) -> Result<Option<Self>> {
        let found = translation::Entity::find()
            .filter(translation::Column::ArticleId.eq(article_id))
            .filter(translation::Column::Locale.eq(locale));
        let Some(translation) = found.one(db).await? else { return Ok(None) };
        let revision = revision::Entity::find_by_id(translation.revision_id).one(db).await?;
        Ok(revision.map(|revision| Self { translation, revision }))
    }

    pub fn slug(&self) -> Slug {
        Slug::from_stored(self.translation.slug.clone())
    }

    pub fn text(&self) -> Text {
        self.revision.clone().into()
    }
}

impl From<revision::Model> for Text {
    fn from(revision::Model { title, summary, body, metadata, .. }: revision::Model) -> Self {
        Self { title, summary, body, metadata }
    }
}

impl Text {
    pub fn parsed_metadata(&self) -> Result<Option<serde_json::Value>> {
        self.metadata.as_deref().map(serde_json::from_str).transpose().map_err(Error::internal)
    }

    pub(super) fn changed_by(self, change: TextChange) -> Self {
        Self {
            title: change.title.unwrap_or(self.title),
            summary: change.summary.unwrap_or(self.summary),
            body: change.body.unwrap_or(self.body),
            metadata: change.metadata.unwrap_or(self.metadata),
        }
    }
}

pub fn ensure_version(saved: Option<&Saved>, expected: Option<i32>) -> Result<()> {
    let present = saved.map_or(0, |saved| saved.revision.version);
    match expected {
        Some(expected) if expected != present => Err(Error::Conflict {
            field: "expectedVersion",
            message: message!("version-stale", present = present, expected = expected),
        }),
        _ => Ok(()),
    }
}

/// What a change does to a slug, before any other article's slugs are looked at.
pub(super) enum SlugPlan {
    Keep {
        slug: Slug,
        is_custom: bool,
    },
    /// A conflict where it is taken.
    Custom(Slug),
    /// Gets a suffix where it is taken.
    Derived(Slug),
}

impl SlugPlan {
    pub fn into_slug(self) -> Slug {
        let (Self::Keep { slug, .. } | Self::Custom(slug) | Self::Derived(slug)) = self;
        slug
    }
}

pub(super) fn plan_slug(
    app: &App,
    locale: &Locale,
    saved: Option<&Saved>,
    title: &str,
    change: SlugChange,
) -> Result<SlugPlan> {
    let style = app.config.slug_style;
    let derive = |title| Slug::from_title(title, locale, style);
    Ok(match (change, saved) {
        // Not derived again, so that it survives a change of the slug style.
        (SlugChange::Given(given), Some(saved)) if given == saved.translation.slug => {
            SlugPlan::Keep { slug: saved.slug(), is_custom: true }
        }
        (SlugChange::Imported { slug, is_custom }, _) => SlugPlan::Keep { slug, is_custom },
        (SlugChange::Given(given), _) => SlugPlan::Custom(Slug::parse_given(&given, locale, style).field("slug")?),
        (SlugChange::Follow, Some(saved))
            if saved.translation.slug_is_custom || derive(&saved.revision.title) == derive(title) =>
        {
            SlugPlan::Keep { slug: saved.slug(), is_custom: saved.translation.slug_is_custom }
        }
        _ => SlugPlan::Derived(derive(title)),
    })
}

async fn insert_revision(edit: &Edit<'_>, locale: &Locale, slug: &Slug, text: Text) -> Result<i64> {
    // From the revisions, so that the count goes on where a translation was deleted.
    let last = sql!("SELECT MAX(version) FROM revisions WHERE article_id = ? AND locale = ?", edit.head.id, locale);
    let last = edit.write.value::<Option<i32>>(last).await?.flatten();
    let row = revision::ActiveModel {
        id: NotSet,
        article_id: Set(edit.head.id),
        locale: Set(locale.to_string()),
        version: Set(last.unwrap_or(0) + 1),
        editor_id: Set(edit.editor_id),
        created_at: Set(edit.write.now.0),
        slug: Set(slug.to_string()),
        title: Set(text.title),
        summary: Set(text.summary),
        body_size: Set(text.body.len() as i32),
        metadata_size: Set(text.metadata.as_ref().map_or(0, String::len) as i32),
        metadata: Set(text.metadata),
        body: Set(text.body),
    };
    Ok(revision::Entity::insert(row).exec(&*edit.write).await?.last_insert_id)
}

async fn new_translation(edit: &Edit<'_>, locale: &Locale) -> Result<translation::ActiveModel> {
    let used: Vec<i32> =
        edit.write.values(sql!("SELECT slot FROM translations WHERE article_id = ?", edit.head.id)).await?;
    let slot = (0..MAX_TRANSLATIONS).find(|slot| !used.contains(slot)).ok_or_else(|| {
        let message = message!("too-many-translations", max = MAX_TRANSLATIONS);
        Problem::limit(MAX_TRANSLATIONS as usize, message).at("locale")
    })?;
    Ok(translation::ActiveModel {
        article_id: Set(edit.head.id),
        locale: Set(locale.to_string()),
        slot: Set(slot),
        outdated: Set(false),
        created_at: Set(edit.write.now.0),
        ..Default::default()
    })
}
