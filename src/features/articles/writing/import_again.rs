//! Brings an article that is here already in line with its source, unless someone has edited it here.

use entity::{article, feed_id, translation};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel};

use super::{
    editing, fingerprint, import_texts,
    incoming::{ImportResult, Parsed, note_on_old_slug},
    new_article::{NewOldSlug, Refusal},
    original, publishing, typing,
};
use crate::{
    domain::{Action, Actor, Details, Error, EventType, Locale, Result, Slug, Status},
    features::{
        App, Imported,
        addresses::{claims, slugs},
        articles::{
            edit::{self, Edit},
            tags,
        },
        content::text::Saved,
    },
    store::Write,
};

/// How an incoming article was recognised as the one with this id.
pub enum Earlier {
    /// An import from the same source left the article with this fingerprint.
    Imported { id: i64, fingerprint: String },
    /// The article was exported from here with `fingerprint`. `imported` is from any later import of that export.
    Exported { id: i64, fingerprint: String, imported: Option<String> },
    /// The article has the incoming one's slug, and may have come from a folder that has moved.
    WithSlug { id: i64, slug: Slug },
}

pub async fn update(
    app: &App,
    rights: Actor,
    mut write: Write,
    article: Parsed<'_>,
    earlier: Earlier,
) -> Result<(Write, ImportResult), Refusal> {
    let given = article.given;
    given.author.act_in(&mut write).await?;
    let (Earlier::Imported { id, .. } | Earlier::Exported { id, .. } | Earlier::WithSlug { id, .. }) = earlier;
    let head = edit::editable(write.db(), write.actor(), article::Column::Id.eq(id))
        .await?
        .ok_or(Error::NotFound("article"))?;
    let (present, is_deleted) = (fingerprint::of(write.db(), id).await?, head.status == Status::Deleted);
    let is_edited = match &earlier {
        Earlier::Imported { fingerprint, .. } => *fingerprint != present,
        Earlier::Exported { fingerprint, imported, .. } => {
            *fingerprint != present && imported.as_ref() != Some(&present)
        }
        Earlier::WithSlug { slug, .. } if is_deleted => return Err(claims::taken(slug).into()),
        Earlier::WithSlug { .. } => false,
    };
    if !matches!(earlier, Earlier::WithSlug { .. }) {
        rights.require(Action::Edit { owner: head.author.id })?;
        if !rights.allows(Action::Save(head.edit_target(None, &[])))
            && (!is_edited || matches!(earlier, Earlier::Exported { .. }))
        {
            return import_texts::propose(Edit::of(app, write, head), article.texts).await;
        }
    }
    if is_edited && matches!(earlier, Earlier::Exported { .. }) && !is_deleted {
        return import_texts::merge(Edit::of(app, write, head), article.texts).await;
    }
    if is_edited {
        return Ok((write, ImportResult { id, outcome: Imported::EditedSince, notes: Vec::new() }));
    }
    let mut edit = Edit::of(app, write, head);
    let notes = fill(&mut edit, article).await?;
    let outcome = match (edit.has_changes(), &earlier) {
        (true, Earlier::WithSlug { slug, .. }) => return Err(claims::taken(slug).into()),
        (true, _) => Imported::Updated,
        (false, _) => Imported::Unchanged,
    };
    let write = edit.finish().await?;
    if outcome == Imported::Updated
        || !matches!(earlier, Earlier::Imported { .. } | Earlier::Exported { imported: Some(_), .. })
    {
        fingerprint::remember(write.db(), vec![(given.source.clone(), id)]).await?;
    }
    Ok((write, ImportResult { id, outcome, notes }))
}

/// Applies the incoming article to the stored one, and returns notes on what was not stored as given.
async fn fill(
    edit: &mut Edit<'_>,
    Parsed { given, texts, old_slugs, tags, mut notes }: Parsed<'_>,
) -> Result<Vec<String>, Refusal> {
    let is_new_to = |locale: &Locale| given.texts.iter().all(|text| text.locale.language() != locale.language());
    if given.is_part && is_new_to(&edit.head.default_locale) {
        return add_translations(edit, Parsed { given, texts, old_slugs, tags, notes }).await;
    }
    let default_locale = given.texts.first().ok_or(Error::NotFound("text"))?.locale.clone();
    if default_locale != edit.head.default_locale
        && Saved::find(edit.db(), edit.head.id, &default_locale).await?.is_some()
    {
        original::move_default(edit, default_locale.clone()).await?;
    }
    edit.head.default_locale = default_locale;
    let has_new_kind = match edit.app.model().type_of(given.type_id) {
        Some(own) => typing::give_type(edit, own).await?,
        None => edit.head.type_id.is_none() && edit.set_kind(given.kind).await?,
    };
    let given_slugs = import_texts::store_all(edit, texts, given.may_suffix, &mut notes).await?;
    for present in edit.slugs().present().await? {
        // An earlier import stored this text under another language, so that translation is removed.
        if given_slugs.contains(&present.slug.segment())
            && !(given.is_part && is_new_to(&present.locale))
            && given.texts.iter().all(|text| text.locale != present.locale)
        {
            editing::remove_translation(edit, &present.locale, EventType::TranslationDeleted).await?;
        }
    }
    if has_new_kind {
        edit.ensure_kind_fits().await?;
    }
    for locale in given.texts.iter().filter(|text| text.slug_was_public).map(|text| &text.locale) {
        if edit.make_slugs_public(translation::Column::Locale.eq(locale)).await? {
            edit.emit(EventType::SlugAdded, Some(locale), Details::new());
        }
    }
    for old in &old_slugs {
        notes.extend(add_old_slug(edit, old).await?);
    }
    tags::set_imported(edit, tags).await?;
    (edit.head.cover_id, edit.head.noindex) =
        (given.cover_id.or(edit.head.cover_id), given.noindex || edit.head.noindex);
    edit.head.expires_at = given.expires_at.or(edit.head.expires_at);
    match given.is_draft {
        true => publishing::set(edit, Status::Draft, given.date.filter(|&date| date <= edit.write.now)),
        false => publishing::set_published(edit, given.date).await?,
    }
    Ok(notes)
}

/// Adds the translations that one file of an export has to the article that another file made.
async fn add_translations(
    edit: &mut Edit<'_>,
    Parsed { given, mut texts, old_slugs, mut notes, .. }: Parsed<'_>,
) -> Result<Vec<String>, Refusal> {
    for row in given.feed_ids(edit.head.id) {
        if Saved::find(edit.db(), row.article_id, &row.locale).await?.is_none() {
            feed_id::Entity::insert(row.into_active_model())
                .on_conflict_do_nothing()
                .exec_without_returning(edit.db())
                .await
                .map_err(Error::from)?;
        }
    }
    let is_later = given.date > edit.head.published_at.max(Some(edit.write.now));
    if given.is_draft || is_later {
        texts.iter_mut().for_each(|text| text.staged = text.staged.or(Some(given.date.filter(|_| !given.is_draft))));
    }
    import_texts::store_all(edit, texts, given.may_suffix, &mut notes).await?;
    for old in old_slugs.iter().filter(|_| !given.is_draft && !is_later) {
        notes.extend(add_old_slug(edit, old).await?);
    }
    Ok(notes)
}

/// Adds an old slug. Unlike `addOldSlug`, it leaves another article's slug alone, and returns a note instead.
async fn add_old_slug(edit: &mut Edit<'_>, old: &NewOldSlug) -> Result<Option<String>> {
    let (NewOldSlug { slug, locale, .. }, stored) = (old, slugs::find(edit.db(), &old.slug).await?);
    if stored.as_ref().is_some_and(|row| row.article_id != edit.head.id) {
        return Ok(Some(note_on_old_slug(slug)));
    }
    if slugs::users(edit.db(), slug).await?.iter().any(|user| user.locale == *locale) {
        return Ok(None);
    }
    let is_news = stored.as_ref().is_none_or(|row| old.public && !row.public);
    if is_news {
        edit.slugs().store(slug, old.public, stored.map_or(old.tombstoned, |row| row.tombstoned)).await?;
    }
    if edit.slugs().retire(slug, locale).await? || is_news {
        edit.emit(EventType::SlugAdded, Some(locale), Details::new().added("oldSlug", slug));
    }
    Ok(None)
}
