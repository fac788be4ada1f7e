//! One pending text for each article and locale, beside the live one. Readers notice nothing until it is applied.

use super::{
    sources,
    staged::{self, Schedule, Staged, ensure_staged},
};
use crate::{
    domain::{Action, Actor, Details, Error, Event, EventType, Field, Locale, Result, Time, parse_all},
    features::{
        App,
        articles::{
            addresses::{claims, plan::plan_slug, slugs},
            edit::Edit,
            input::{SlugChange, Source, TextChange, TextInput, parse_place, parse_version},
            rows::Article,
            text::{Saved, ensure_version},
        },
    },
};

/// What is omitted comes from the earlier staged text, or else the live one.
pub async fn stage(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    text: TextInput,
    expected: Option<i32>,
) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! {
        place = parse_place(id, locale),
        change = text.whole().parse(app).await,
        expected = parse_version(expected).field("expectedStaged"),
    }
    let (id, locale) = place;
    replace(Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?, locale, change, expected, |_| {})
        .await
}

/// Stages a text that was set aside, in the name of whoever does so.
pub async fn bring_back(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    version: i32,
    expected: Option<i32>,
) -> Result<Staged> {
    let (id, locale) = parse_place(id, locale)?;
    let mut kept = staged::set_aside_of(app, actor, &[id]).await?.into_values().flatten();
    let kept =
        kept.find(|one| one.locale == locale && one.version == version).ok_or(Error::NotFound("set-aside text"))?;
    let change = TextChange { slug: kept.slug_change(), source: Source::Carried(kept.source_id), ..kept.text.into() };
    let edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    replace(edit, locale, change, expected, |staged| (staged.slug, staged.reset_slug) = (kept.slug, false)).await
}

/// `correct` undoes what must not be taken over from the text that is replaced.
async fn replace(
    mut edit: Edit<'_>,
    locale: Locale,
    change: TextChange,
    expected: Option<i32>,
    correct: impl FnOnce(&mut Staged),
) -> Result<Staged> {
    let earlier = Staged::find(edit.db(), edit.head.id, &locale).await?;
    let mut staged = compose(&edit, &locale, change, earlier.as_ref(), expected).await?;
    correct(&mut staged);
    if earlier.as_ref() == Some(&staged) {
        return Ok(staged);
    }
    staged.version = staged::next_version(&edit).await?;
    (staged.editor_id, staged.updated_at) = (edit.write.actor().signed_in()?.id, edit.write.now);
    // What was approved for that time is not what would appear.
    let cancelled = staged.schedule.take_if(|_| edit.require(Action::Release).is_err());
    if let Some(others) = earlier.filter(|earlier| earlier.editor_id != staged.editor_id) {
        others.set_aside(&edit.write).await?;
    }
    staged.store(edit.db()).await?;
    let details =
        Details::new().added("version", staged.version).removed("applyAt", cancelled.map(|schedule| schedule.at));
    edit.write.emit(Event::translation(EventType::TranslationStaged, edit.head.id, &locale).with(details));
    edit.commit().await.map(|()| staged)
}

/// `change` on top of what is there, still with the version, editor and time of that.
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
    match std::mem::take(&mut change.slug) {
        SlugChange::Follow if staged.slug_is_custom || change.title.as_ref() == Some(&staged.text.title) => {}
        SlugChange::Follow => (staged.slug, staged.slug_is_custom) = (None, true),
        SlugChange::Reset => (staged.slug, staged.slug_is_custom, staged.reset_slug) = (None, true, true),
        given => {
            let slug = plan_slug(edit.app, locale, live.as_ref(), "", given)?.into_slug();
            if !slugs::is_unowned_or_own(edit, &slug).await? {
                return Err(slugs::taken(&slug));
            }
            claims::ensure_unclaimed(edit, locale, &slug, "slug").await?;
            (staged.slug, staged.slug_is_custom, staged.reset_slug) = (Some(slug), true, false);
        }
    }
    let source_id = sources::resolve(edit, locale, change.source).await?;
    Ok(Staged { source_id, text: change.applied_to(staged.text), ..staged })
}

/// A copy of the live text, which has no version or editor yet.
pub(in crate::features::articles) fn begin(edit: &Edit<'_>, locale: &Locale, live: Option<&Saved>) -> Staged {
    Staged {
        article_id: edit.head.id,
        locale: locale.clone(),
        version: 0,
        base_version: live.map_or(0, |live| live.version),
        source_id: live.and_then(|live| live.translation.source_id),
        editor_id: 0,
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
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let staged = Staged::expect(&edit, &locale, expected).await?;
    edit.write.emit(
        Event::translation(EventType::TranslationDiscarded, id, &locale)
            .with(Details::new().removed("version", staged.version)),
    );
    staged.remove(edit.db()).await?;
    staged.set_aside(&edit.write).await?;
    edit.commit_and_read(None).await
}

/// What a reviewer has read.
#[derive(Clone, Copy, Default)]
pub struct Expected {
    pub staged: Option<i32>,
    /// The live version that the staged text may replace, in place of the one that it began from.
    pub version: Option<i32>,
}

/// Without `at`, it cancels the schedule.
pub async fn schedule(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    at: Option<&str>,
    expected: Expected,
) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! {
        place = parse_place(id, locale),
        at = at.map(Time::parse).field("at"),
        version = parse_version(expected.staged).field("expectedStaged"),
    }
    let (id, locale) = place;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Release).await?;
    let mut staged = Staged::expect(&edit, &locale, version).await?;
    ensure_version(Saved::find(edit.db(), id, &locale).await?.as_ref(), expected.version)?;
    let rebased =
        Details::new().changed("baseVersion", staged.base_version, expected.version.unwrap_or(staged.base_version));
    staged.base_version = expected.version.unwrap_or(staged.base_version);
    let by = edit.write.actor().signed_in()?.id;
    set_schedule(&mut edit, &mut staged, at.map(|at| Schedule { at, by }), rebased).await?;
    edit.commit().await.map(|()| staged)
}

/// Stores `staged`, if the time or anything in `details` has changed.
pub(in crate::features::articles) async fn set_schedule(
    edit: &mut Edit<'_>,
    staged: &mut Staged,
    schedule: Option<Schedule>,
    details: Details,
) -> Result<()> {
    let details = details.changed("applyAt", staged.schedule.map(|own| own.at), schedule.map(|own| own.at));
    if !details.is_empty() {
        staged.schedule = schedule;
        staged.store(edit.db()).await?;
        edit.write
            .emit(Event::translation(EventType::TranslationScheduled, edit.head.id, &staged.locale).with(details));
    }
    Ok(())
}
