//! Saving a translation as a new version.

use entity::{revision, translation};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::{
    edit::Edit,
    input::{SlugChange, TextChange},
    slugs,
};
use crate::{
    domain::{Error, Field, Locale, Problem, Result, Slug},
    store::{Db, sql},
};

pub const MAX_TRANSLATIONS: i32 = 1000;

/// A translation as it is stored now.
pub struct Saved {
    pub translation: translation::Model,
    pub revision: revision::Model,
}

/// The parts of a translation that a version holds.
#[derive(Clone, Debug, Default, PartialEq)]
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
    let slug_change = std::mem::take(&mut change.slug);
    let before = saved.as_ref().map(Saved::text).unwrap_or_default();
    let text = before.clone().changed_by(change);
    let (slug, is_custom) = choose_slug(edit, locale, saved.as_ref(), &text.title, slug_change).await?;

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
    let revision_id = insert_revision(edit, locale, &slug, text).await?;
    let mut row = match saved {
        Some(saved) => saved.translation.into_active_model(),
        None => new_translation(edit, locale).await?,
    };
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
        let revision::Model { title, summary, body, metadata, .. } = self.revision.clone();
        Text { title, summary, body, metadata }
    }
}

impl Text {
    pub fn changed_by(self, change: TextChange) -> Self {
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
            message: format!("This translation is at version {present}, not {expected}. Read it again, then save."),
        }),
        _ => Ok(()),
    }
}

/// The slug after this change, and whether it is custom.
async fn choose_slug(
    edit: &Edit<'_>,
    locale: &Locale,
    saved: Option<&Saved>,
    title: &str,
    change: SlugChange,
) -> Result<(Slug, bool)> {
    let style = edit.app.config.slug_style;
    let derive = |title| Slug::from_title(title, locale, style);
    match (change, saved) {
        // Not derived again, so that it survives a change of the slug style.
        (SlugChange::Given(given), Some(saved)) if given == saved.translation.slug => Ok((saved.slug(), true)),
        (SlugChange::Given(given), _) => {
            let slug = Slug::parse_given(&given, locale, style).field("slug")?;
            if !slugs::is_available(edit, &slug).await? {
                return Err(slugs::taken(&slug));
            }
            Ok((slug, true))
        }
        (SlugChange::Follow, Some(saved))
            if saved.translation.slug_is_custom || derive(&saved.revision.title) == derive(title) =>
        {
            Ok((saved.slug(), saved.translation.slug_is_custom))
        }
        _ => Ok((slugs::first_available(edit, derive(title)).await?, false)),
    }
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
        let message = format!("An article has at most {MAX_TRANSLATIONS} translations.");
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
