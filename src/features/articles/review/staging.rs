//! One pending text for each article and locale, beside the live one. Readers notice nothing until it is applied.

use super::{
    handover, sources,
    staged::{self, Staged, ensure_staged},
};
use crate::{
    domain::{Action, Actor, Details, Error, Event, EventType, Field, Locale, Result, Signature, message, parse_all},
    features::{
        App,
        articles::{
            body::BodyRules,
            edit::Edit,
            input::{SlugChange, Source, TextChange, TextInput, parse_article_and_locale, parse_version},
        },
        content::{
            Article,
            text::{Saved, ensure_version},
        },
    },
};

/// Stages a text. Omitted fields come from the earlier staged text, or else from the live one.
pub async fn stage(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
    expected: Option<i32>,
) -> Result<Staged> {
    actor.signed_in()?;
    let rules = BodyRules::for_text(app, actor, id, &text).await?;
    parse_all! { translation = parse_article_and_locale(id, locale), proposal = Proposal::parse(rules, text, expected) }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let staged = proposal.stage(&mut edit, &locale).await?;
    edit.commit().await.map(|()| staged)
}

/// A text to stage, alone or as the first step of a write that also submits or approves it.
pub(in crate::features::articles) struct Proposal {
    pub change: TextChange,
    pub expected: Option<i32>,
}

impl Proposal {
    /// `expected` is the version of the staged text that it may replace.
    pub fn parse(rules: BodyRules, text: TextInput, expected: Option<i32>) -> Result<Self> {
        parse_all! { change = text.whole().check(rules), expected = parse_version(expected).field("expectedStaged") }
        Ok(Self { change, expected })
    }

    pub async fn stage(self, edit: &mut Edit<'_>, locale: &Locale) -> Result<Staged> {
        let earlier = Staged::find(edit.db(), edit.head.id, locale).await?;
        let staged = compose(edit, locale, self.change, earlier.as_ref(), self.expected).await?;
        let writer = edit.write.actor().signed_in()?.signature();
        let is_next_save = earlier.as_ref().is_some_and(|earlier| earlier.editor == writer);
        replace(edit, earlier, staged, is_next_save).await
    }
}

/// Stages a set-aside text again, with the caller as its editor.
pub async fn bring_back(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    version: i32,
    expected: Option<i32>,
) -> Result<Staged> {
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut kept = staged::set_aside_of(app, actor, &[id]).await?.into_values().flatten();
    let kept =
        kept.find(|one| one.locale == locale && one.version == version).ok_or(Error::NotFound("set-aside text"))?;
    let mut change =
        TextChange { slug: kept.slug_change(), source: Source::Carried(kept.source_id), ..kept.text.into() };
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let earlier = Staged::find(edit.db(), id, &locale).await?;
    if let Some(values) = change.values.as_mut().filter(|_| kept.source_id.is_some()) {
        // A text that was made from an original never held shared values.
        values.shared =
            Saved::find(edit.db(), id, &locale).await?.map(|live| live.text.values().shared).unwrap_or_default();
    }
    let composed = compose(&edit, &locale, change, earlier.as_ref(), expected).await?;
    // A slug is not taken over from the text that is replaced.
    let staged = replace(&mut edit, earlier, Staged { slug: kept.slug, reset_slug: false, ..composed }, false).await?;
    edit.commit().await.map(|()| staged)
}

/// Stores `staged` in place of `earlier`, which is set aside unless this is its own writer's next save of it.
pub(in crate::features::articles) async fn replace(
    edit: &mut Edit<'_>,
    earlier: Option<Staged>,
    mut staged: Staged,
    is_next_save: bool,
) -> Result<Staged> {
    if earlier.as_ref() == Some(&staged) {
        return Ok(staged);
    }
    staged.version = staged::next_version(edit).await?;
    (staged.editor, staged.updated_at) = (edit.write.actor().signed_in()?.signature(), edit.write.now);
    staged.key_name = edit.write.key_name().map(String::from);
    // The schedule survives only if the approver wrote the new text and may still release it.
    let cancelled = staged.schedule.take_if(|own| own.by != staged.editor || edit.require(Action::Release).is_err());
    if let Some(earlier) = earlier.filter(|_| !is_next_save) {
        earlier.set_aside(&edit.write).await?;
    }
    staged.store(edit.db()).await?;
    let details = Details::new()
        .added("version", staged.version)
        .added("byMachine", staged.by_machine.then_some(true))
        .removed("applyAt", cancelled.map(|schedule| schedule.at));
    edit.write.emit(Event::translation(EventType::TranslationStaged, edit.head.id, &staged.locale).with(details));
    Ok(staged)
}

/// Applies `change` to the staged or else the live text. The version, editor and time are not updated yet.
pub(in crate::features::articles) async fn compose(
    edit: &Edit<'_>,
    locale: &Locale,
    mut change: TextChange,
    earlier: Option<&Staged>,
    expected: Option<i32>,
) -> Result<Staged> {
    let live = Saved::find(edit.db(), edit.head.id, locale).await?;
    ensure_version(live.as_ref(), change.expected_version)?;
    ensure_staged(earlier, expected)?;
    let mut staged = earlier.cloned().unwrap_or_else(|| begin(edit, locale, live.as_ref()));
    edit.settle_values(locale, &mut change, &staged.text).await?;
    let text = change.applied_to(staged.text.clone());
    match std::mem::take(&mut change.slug) {
        SlugChange::Follow if staged.slug_is_custom || change.title.as_ref() == Some(&staged.text.title) => {}
        SlugChange::Follow => (staged.slug, staged.slug_is_custom) = (None, true),
        SlugChange::Reset => (staged.slug, staged.slug_is_custom, staged.reset_slug) = (None, true, true),
        given => {
            let slug = edit.slug_planner(locale, live.as_ref()).plan(edit.db(), &text, given).await?.slug;
            edit.slugs().ensure_available(&slug, locale).await?;
            (staged.slug, staged.slug_is_custom, staged.reset_slug) = (Some(slug.segment()), true, false);
        }
    }
    if text.folder != staged.text.folder {
        // The folder must leave room for the segment.
        edit.slug_planner(locale, live.as_ref()).plan(edit.db(), &text, staged.slug_change()).await?;
    }
    let source_id = sources::resolve(edit, locale, change.source).await?;
    Ok(Staged { source_id, text, by_machine: false, ..staged })
}

/// A copy of the live text, which has no version or editor yet.
pub(in crate::features::articles) fn begin(edit: &Edit<'_>, locale: &Locale, live: Option<&Saved>) -> Staged {
    Staged {
        article_id: edit.head.id,
        locale: locale.clone(),
        version: 0,
        base_version: live.map_or(0, |live| live.version),
        source_id: live.and_then(|live| live.translation.source_id),
        editor: Signature { account_id: 0, key_id: None },
        by_machine: false,
        key_name: None,
        updated_at: edit.write.now,
        slug: None,
        slug_is_custom: true,
        reset_slug: false,
        schedule: None,
        text: live.map(|live| live.text.clone()).unwrap_or_default(),
    }
}

pub async fn discard(app: &App, actor: Actor, id: &str, locale: &str, expected: Option<i32>) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let staged = Staged::expect(&edit, &locale, expected).await?;
    if staged.schedule.is_some() && edit.require(Action::Release).is_err() {
        return Err(Error::Forbidden(message!("approved-text-stays")));
    }
    remove(&mut edit, &staged).await?;
    staged.set_aside(&edit.write).await?;
    edit.commit_and_read(None).await
}

/// Takes a staged text away without putting it live.
pub(in crate::features::articles) async fn remove(edit: &mut Edit<'_>, staged: &Staged) -> Result<()> {
    let details =
        Details::new().removed("version", staged.version).removed("applyAt", staged.schedule.map(|own| own.at));
    edit.write.emit(Event::translation(EventType::TranslationDiscarded, edit.head.id, &staged.locale).with(details));
    staged.remove(edit.db()).await?;
    handover::end_submission(edit, &staged.locale).await
}
