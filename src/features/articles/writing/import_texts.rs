//! Imported texts that go into a stored article: live, staged, or from an export that comes back.

use entity::import;
use sea_orm::EntityTrait;

use super::{
    editing, fingerprint,
    incoming::{ImportResult, ParsedText, note_on_suffix},
    new_article::Refusal,
    save::save,
};
use crate::{
    domain::{Details, Event, EventType, Locale, Result, Slug, Time},
    features::{
        Imported,
        addresses::tree::Prefixes,
        articles::{
            edit::Edit,
            input::SlugChange,
            review::{
                staged::{self, Schedule, Staged},
                staging,
            },
        },
        content::{Text, text::Saved},
    },
    store::Write,
};

impl ParsedText<'_> {
    /// Checks the values against the live text's, which [`Self::fingerprint`] needs. Hidden ones stay as they are.
    async fn settle(&mut self, edit: &Edit<'_>) -> Result<(), Refusal> {
        let (locale, index) = (&self.given.locale, self.index);
        let live = Saved::find(edit.db(), edit.head.id, locale).await?.map(|saved| saved.text).unwrap_or_default();
        edit.settle_values(locale, &mut self.change, &live)
            .await
            .map_err(|error| Refusal { text: index, ..error.into() })?;
        self.change.values.get_or_insert_with(|| live.values());
        Ok(())
    }

    fn fingerprint(&self) -> String {
        self.change.applied_to(Text::default()).hash()
    }
}

/// Saves or stages each text, and returns the segments that they were given.
pub(super) async fn store_all(
    edit: &mut Edit<'_>,
    texts: Vec<ParsedText<'_>>,
    may_suffix: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Slug>, Refusal> {
    let mut slugs = Vec::new();
    for mut text in texts {
        text.settle(edit).await?;
        let (locale, is_custom) = (&text.given.locale, text.given.slug_is_custom);
        let saved = Saved::find(edit.db(), edit.head.id, locale).await?;
        let prefixes = Prefixes::under(edit.db(), &edit.head.lineage).await?;
        if saved.is_none() {
            text.keep_prefix(&prefixes, &edit.head);
        }
        let mut segment = text.given.slug.segment();
        if may_suffix {
            let folder = text.change.folder.clone().unwrap_or_else(|| saved?.text.folder);
            let exact = SlugChange::Exact { segment, is_custom };
            let wanted =
                edit.slug_planner(locale, None).plan_under(&prefixes, &Text { folder, ..Text::default() }, exact)?.slug;
            let available = edit.slugs().first_available(wanted.clone(), locale).await?;
            notes.extend(note_on_suffix(&wanted, &available));
            segment = available.segment();
        }
        slugs.push(segment.clone());
        text.change.slug = SlugChange::Exact { segment, is_custom };
        let index = text.index;
        let stored = match text.staged {
            Some(at) => withdraw_and_stage(edit, text, at).await,
            None => make_live(edit, text).await.map(|()| None),
        };
        notes.extend(stored.map_err(|error| Refusal { text: index, ..error.into() })?);
    }
    Ok(slugs)
}

/// Stages a text that the source hides, and withdraws any live one in its language. Returns a note if it is refused.
async fn withdraw_and_stage(edit: &mut Edit<'_>, text: ParsedText<'_>, at: Option<Time>) -> Result<Option<String>> {
    if Saved::find(edit.db(), edit.head.id, &text.given.locale).await?.is_some() {
        editing::remove_translation(edit, &text.given.locale, EventType::TranslationWithdrawn).await?;
    }
    stage(edit, text, at).await
}

/// Stages each text that differs from the live one, for an account that may not change what readers see.
pub(super) async fn propose(mut edit: Edit<'_>, texts: Vec<ParsedText<'_>>) -> Result<(Write, ImportResult), Refusal> {
    let (id, mut notes, before) = (edit.head.id, Vec::new(), edit.row().await?.last_staged_version);
    for mut text in texts {
        text.settle(&edit).await?;
        let (given, index) = (Some(text.fingerprint()), text.index);
        let live = Saved::find(edit.db(), id, &text.given.locale).await?.map(|saved| saved.text.hash());
        if live != given && text.given.base != given {
            text.change.slug = if live.is_some() { SlugChange::Follow } else { text.change.slug };
            notes.extend(stage(&mut edit, text, None).await.map_err(|error| Refusal { text: index, ..error.into() })?);
        }
    }
    let is_staged = edit.row().await?.last_staged_version != before;
    notes.extend(is_staged.then(|| "Its changes are staged, since this account may not publish.".into()));
    let outcome = if is_staged { Imported::Updated } else { Imported::Unchanged };
    Ok((edit.finish().await?, ImportResult { id, outcome, notes }))
}

async fn stage(edit: &mut Edit<'_>, text: ParsedText<'_>, at: Option<Time>) -> Result<Option<String>> {
    let (locale, given) = (text.given.locale.clone(), text.fingerprint());
    let (earlier, last) = (Staged::find(edit.db(), edit.head.id, &locale).await?, last_imported(edit, &locale).await?);
    if earlier.as_ref().is_some_and(|earlier| Some(earlier.text.hash()) != last) {
        return Ok(Some(format!("Its staged text in `{locale}` was edited in Perene, and stays as it is.")));
    }
    let by = edit.write.actor().signed_in()?.signature();
    let earlier_at = earlier.as_ref().and_then(|earlier| earlier.schedule).map(|own| own.at);
    if last.as_ref() == Some(&given) && (earlier.is_none() || at.is_none() || at == earlier_at) {
        return Ok(None);
    }
    let composed = staging::compose(edit, &locale, text.change, None, None).await?;
    let version = staged::next_version(edit).await?;
    if let Some(others) = earlier.filter(|earlier| earlier.editor != by) {
        others.set_aside(&edit.write).await?;
    }
    Staged { version, editor: by, schedule: at.map(|at| Schedule { at, by }), ..composed }.store(edit.db()).await?;
    let details = Details::new().added("version", version).changed("applyAt", earlier_at, at);
    edit.write.emit(Event::translation(EventType::TranslationStaged, edit.head.id, &locale).with(details));
    remember(edit, &locale, given).await.map(|()| None)
}

/// Saves a text as live. A text that an earlier import staged in its language is removed, unless edited here.
async fn make_live(edit: &mut Edit<'_>, text: ParsedText<'_>) -> Result<()> {
    let locale = text.given.locale.clone();
    if let Some(earlier) = Staged::find(edit.db(), edit.head.id, &locale).await?
        && is_as_imported(edit, &locale, &earlier.text).await?
    {
        staging::remove(edit, &earlier).await?;
        import::Entity::delete_by_id(source(edit, &locale)).exec(edit.db()).await?;
    }
    save(edit, &locale, text.change).await
}

/// Whether `text` is what an import last gave for that language.
pub async fn is_as_imported(edit: &Edit<'_>, locale: &Locale, text: &Text) -> Result<bool> {
    Ok(last_imported(edit, locale).await? == Some(text.hash()))
}

/// Merges an export into an article that has changed since, saving each text that was edited only in the export.
pub(super) async fn merge(mut edit: Edit<'_>, texts: Vec<ParsedText<'_>>) -> Result<(Write, ImportResult), Refusal> {
    let mut notes = Vec::new();
    for mut text in texts.into_iter().filter(|text| text.given.staged.is_none()) {
        text.settle(&edit).await?;
        let (locale, given) = (text.given.locale.clone(), Some(text.fingerprint()));
        let stored = Saved::find(edit.db(), edit.head.id, &locale).await?.map(|saved| saved.text.hash());
        let last = last_imported(&edit, &locale).await?;
        let is_known = |own: &Option<String>| *own == text.given.base || last.is_some() && *own == last;
        if given == stored || is_known(&given) {
            continue;
        }
        if !is_known(&stored) {
            notes.push(format!("Its text in `{locale}` has changed in Perene since the export, and stays as it is."));
            continue;
        }
        save(&mut edit, &locale, text.change).await.map_err(|error| Refusal { text: text.index, ..error.into() })?;
        remember(&edit, &locale, given.unwrap_or_default()).await?;
    }
    let outcome = match (edit.has_changes(), notes.is_empty()) {
        (true, _) => Imported::Updated,
        (false, true) => Imported::Unchanged,
        (false, false) => Imported::EditedSince,
    };
    let id = edit.head.id;
    Ok((edit.finish().await?, ImportResult { id, outcome, notes }))
}

async fn last_imported(edit: &Edit<'_>, locale: &Locale) -> Result<Option<String>> {
    Ok(import::Entity::find_by_id(source(edit, locale)).one(edit.db()).await?.map(|row| row.fingerprint))
}

async fn remember(edit: &Edit<'_>, locale: &Locale, fingerprint: String) -> Result<()> {
    let row = import::Model { source: source(edit, locale), article_id: edit.head.id, fingerprint };
    fingerprint::store(edit.db(), vec![row]).await
}

fn source(edit: &Edit<'_>, locale: &Locale) -> String {
    format!("text {} {locale}", edit.head.id)
}
