//! Saving a translation as a new version.

use entity::{revision, translation};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, TryIntoModel,
};

use crate::{
    domain::{
        Details, EventType, Locale, Problem, Result, Slug, Time, message,
        model::Values,
        search::{self, BodyWords},
    },
    features::{
        addresses::text_links::{self, Links},
        articles::{
            edit::Edit,
            input::{Source, TextChange},
            review::{approval, sources, staged::Staged},
            search::index,
            slug_plan::SlugPlan,
            values::filter_keys,
        },
        content::{
            Text,
            text::{MAX_TRANSLATIONS, Saved, ensure_version},
        },
        media,
    },
};

/// Creates or updates a translation. Saving what is there already makes no version.
pub async fn save(edit: &mut Edit<'_>, locale: &Locale, mut change: TextChange) -> Result<()> {
    let saved = Saved::find(edit.db(), edit.head.id, locale).await?;
    ensure_version(saved.as_ref(), change.expected_version)?;
    let is_default = *locale == edit.head.default_locale;
    // Saving a whole text, even unchanged, says that it is up to date.
    let is_confirmed = is_default || change.body.is_some() && !change.keeps_outdated;
    let (slug_change, body_words) = (std::mem::take(&mut change.slug), change.body_words.take());
    let (source, editor_id) = (change.source, change.editor_id);
    let before = saved.as_ref().map(|saved| saved.text.clone()).unwrap_or_default();
    edit.settle_values(locale, &mut change, &before).await?;
    let text = change.applied_to(before.clone());
    if edit.head.status.is_public() && text != before && !change.may_lack_values {
        edit.ensure_whole(locale, &text)?;
    }
    let SlugPlan { slug, is_custom, may_suffix } =
        edit.slug_planner(locale, saved.as_ref()).plan(edit.db(), &text, slug_change).await?;
    let slug = if may_suffix { edit.slugs().first_available(slug, locale).await? } else { slug };

    let (old_slug, old_version) = saved.as_ref().map(|saved| (saved.slug(), saved.version)).unzip();
    let mut details = differences(saved.as_ref(), &text, &slug, is_custom);
    let mut row = match saved {
        Some(saved) => saved.translation.into_active_model(),
        None => blank_translation(edit.head.id, locale, free_slot(edit).await?, edit.write.now),
    };
    if old_slug.as_ref() != Some(&slug) {
        edit.take_slug(&slug, locale).await?;
        if let Some(old_slug) = old_slug {
            edit.slugs().retire(&old_slug, locale).await?;
        }
    }
    let mut sourcing = Details::new();
    let has_new_words = text.words() != before.words();
    if is_confirmed || has_new_words {
        let source_id = sources::resolve(edit, locale, source).await?;
        let is_current = is_default || !sources::current_among(edit.db(), source_id).await?.is_empty();
        // A change of source to a newer original with the same words is not reported, unless the caller named it.
        let has_moved = !is_default && old_version.is_some() && *row.source_id.as_ref() != source_id;
        sourcing = sourcing.changed("outdated", row.outdated.as_ref(), !is_current).withheld(
            "source",
            has_moved && (!is_current || *row.outdated.as_ref() || matches!(source, Source::Version(_))),
        );
        (row.source_id, row.outdated) = (Set(source_id), Set(!is_current));
    }
    if !details.is_empty() {
        let version = next_version(edit, locale).await?;
        details = details.changed("version", old_version, version);
        describe(&mut row, &text, &slug, is_custom, edit.write.now);
        let revision =
            revision_of(&row, version, editor_id.unwrap_or(edit.write.actor().signed_in()?.id), text.clone());
        row.revision_id = Set(revision::Entity::insert(revision).exec(edit.db()).await?.last_insert_id);
        approval::note_live_change(edit, locale).await?;
    }
    let details = details.and(sourcing);
    if !details.is_empty() {
        let row = row.save(edit.db()).await?.try_into_model()?;
        derive(edit, &row, old_version.map(|_| &before), &text, body_words).await?;
        edit.emit(EventType::TranslationSaved, Some(locale), details);
    }
    if has_new_words && is_default && old_version.is_some() {
        sources::mark_outdated(edit).await?;
    }
    Ok(())
}

/// Gives a live text other values as a new version, and leaves all else as it is: its slug, its review and its source.
pub(super) async fn save_values(
    edit: &mut Edit<'_>,
    saved: Saved,
    values: &Values,
    source_id: Option<i64>,
) -> Result<i64> {
    let (text, locale) = (saved.text.clone().with_values(values), saved.translation.locale.clone());
    if text == saved.text {
        return Ok(saved.translation.revision_id);
    }
    let (version, mut row) = (next_version(edit, &locale).await?, saved.translation.into_active_model());
    row.updated_at = Set(edit.write.now);
    let revision = revision::ActiveModel {
        source_id: Set(source_id),
        ..revision_of(&row, version, edit.write.actor().signed_in()?.id, text.clone())
    };
    row.revision_id = Set(revision::Entity::insert(revision).exec(edit.db()).await?.last_insert_id);
    let row = row.update(edit.db()).await?;
    derive(edit, &row, Some(&saved.text), &text, None).await?;
    if let Some(staged) =
        Staged::find(edit.db(), edit.head.id, &locale).await?.filter(|own| own.base_version == saved.version)
    {
        Staged { base_version: version, ..staged }.store(edit.db()).await?;
    }
    edit.emit(
        EventType::TranslationSaved,
        Some(&locale),
        text.difference_from(Some(&saved.text)).changed("version", saved.version, version),
    );
    Ok(row.revision_id)
}

/// Brings what is made from a live text in line with it: the uses of files, search terms, links and filter keys.
async fn derive(
    edit: &mut Edit<'_>,
    row: &translation::Model,
    before: Option<&Text>,
    text: &Text,
    body_words: Option<BodyWords>,
) -> Result<()> {
    let (blank, model, id, locale) = (Text::default(), edit.app.model(), edit.head.id, &row.locale);
    let (is_new, before, db) = (before.is_none(), before.unwrap_or(&blank), edit.write.db());
    if before.parts() != text.parts() {
        if before.may_use_files() {
            media::forget_uses(db, id, locale, false).await?;
        }
        media::note_uses(db, id, locale, false, text).await?;
    }
    if before.words() != text.words() || !before.has_same_values(text) {
        let key = index::key(id, row.slot);
        if !is_new {
            index::remove(db, &[key]).await?;
        }
        let tag_ids = index::tag_ids(db, [id]).await?.remove(&id).unwrap_or_default();
        index::insert(db, vec![(key, index::terms(&model, locale, text, body_words, &tag_ids))]).await?;
    }
    if before.body != text.body || !before.has_same_values(text) {
        let (model, own) = (model.clone(), text.clone());
        let links =
            edit.app.compute_on(text.body.len() + text.values_size() as usize, move || Links::of(&model, &own)).await?;
        text_links::replace(db, vec![(row.id, links)]).await?;
    }
    if *locale == edit.head.default_locale {
        edit.head.values_size = text.values_size();
        if before.shared_values != text.shared_values {
            filter_keys::replace(db, &model, vec![(id, text.values())]).await?;
        }
    }
    Ok(())
}

/// The next version number. It comes from the revisions, so that the count goes on after a translation is deleted.
async fn next_version(edit: &Edit<'_>, locale: &Locale) -> Result<i32> {
    let earlier = revision::Entity::find()
        .filter(revision::Column::ArticleId.eq(edit.head.id))
        .filter(revision::Column::Locale.eq(locale));
    Ok(edit.db().value::<Option<i32>>(earlier, revision::Column::Version.max()).await?.flatten().unwrap_or(0) + 1)
}

/// The details for the event of a save, except for the version.
pub(super) fn differences(saved: Option<&Saved>, text: &Text, slug: &Slug, is_custom: bool) -> Details {
    text.difference_from(saved.map(|saved| &saved.text)).changed("slug", saved.map(Saved::slug), slug).changed(
        "slugIsCustom",
        saved.is_some_and(|saved| saved.translation.slug_is_custom),
        is_custom,
    )
}

pub(super) fn blank_translation(article_id: i64, locale: &Locale, slot: i32, now: Time) -> translation::ActiveModel {
    translation::ActiveModel {
        article_id: Set(article_id),
        locale: Set(locale.clone()),
        slot: Set(slot),
        outdated: Set(false),
        source_id: Set(None),
        created_at: Set(now),
        ..Default::default()
    }
}

/// Sets what a translation copies from its new version.
pub(super) fn describe(row: &mut translation::ActiveModel, text: &Text, slug: &Slug, is_custom: bool, now: Time) {
    row.folded_title = Set(search::folded_copy(&text.title));
    (row.slug, row.slug_is_custom, row.updated_at) = (Set(slug.to_string()), Set(is_custom), Set(now));
}

/// Builds the revision for a translation row that [`describe`] has filled.
pub(super) fn revision_of(
    row: &translation::ActiveModel,
    version: i32,
    editor_id: i64,
    text: Text,
) -> revision::ActiveModel {
    revision::ActiveModel {
        article_id: Set(*row.article_id.as_ref()),
        locale: Set(row.locale.as_ref().clone()),
        version: Set(version),
        source_id: Set(*row.source_id.as_ref()),
        editor_id: Set(editor_id),
        created_at: Set(*row.updated_at.as_ref()),
        slug: Set(Slug::from_stored(row.slug.as_ref().clone()).segment().to_string()),
        body_size: Set(text.body.len() as i32),
        metadata_size: Set(text.metadata.as_ref().map_or(0, String::len) as i32),
        values_size: Set(text.values_size()),
        ..text.into()
    }
}

async fn free_slot(edit: &Edit<'_>) -> Result<i32> {
    let used: Vec<i32> = edit.db().column(edit.translations(), translation::Column::Slot).await?;
    (0..MAX_TRANSLATIONS).find(|slot| !used.contains(slot)).ok_or_else(|| {
        Problem::limit(MAX_TRANSLATIONS as usize, message!("too-many-translations", max = MAX_TRANSLATIONS))
            .at("locale")
    })
}
