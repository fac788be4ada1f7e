//! Approving a staged text to go live at a set time. An approval covers that text and the live one the approver saw.

use entity::staged_translation;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    handover::{self, Handover},
    staged::{Schedule, Staged},
};
use crate::{
    domain::{
        Action, Actor, Details, Event, EventType, Field, Locale, Message, Result, ReturnCause, TaskState, Time,
        message, parse_all,
    },
    features::{
        App,
        articles::{
            edit::Edit,
            input::{parse_article_and_locale, parse_version},
        },
        content::text::{Saved, ensure_version},
    },
};

/// The versions that a reviewer has read.
#[derive(Default)]
pub struct Reviewed {
    pub staged: Option<i32>,
    /// The live version that the staged text may replace, in place of the one that it began from.
    pub version: Option<i32>,
}

/// Approves a staged text to go live at `at`. Without `at`, it cancels the schedule.
pub async fn schedule(
    app: &App,
    actor: Actor,
    id: &str,
    locale: &str,
    at: Option<&str>,
    reviewed: Reviewed,
) -> Result<Staged> {
    actor.signed_in()?;
    parse_all! {
        translation = parse_article_and_locale(id, locale),
        at = at.map(Time::parse).field("at"),
        _staged = parse_version(reviewed.staged).field("expectedStaged"),
    }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Release).await?;
    let mut staged = Staged::expect(&edit, &locale, reviewed.staged).await?;
    schedule_in(&mut edit, &mut staged, at, reviewed.version).await?;
    edit.commit().await.map(|()| staged)
}

pub(in crate::features::articles) async fn schedule_in(
    edit: &mut Edit<'_>,
    staged: &mut Staged,
    at: Option<Time>,
    version: Option<i32>,
) -> Result<()> {
    edit.require(Action::Release)?;
    let live = Saved::find(edit.db(), edit.head.id, &staged.locale).await?;
    ensure_version(live.as_ref(), version)?;
    if at.is_some() && edit.head.status.is_public() {
        edit.ensure_whole(&staged.locale, &staged.text)?;
    }
    let rebased = Details::new().changed("baseVersion", staged.base_version, version.unwrap_or(staged.base_version));
    staged.base_version = version.unwrap_or(staged.base_version);
    let by = edit.write.actor().signed_in()?.signature();
    set_schedule(edit, staged, at.map(|at| Schedule { at, by }), rebased).await?;
    if staged.base_version != live.map_or(0, |live| live.version) {
        give_back_for(edit, staged, ReturnCause::LiveTextChanged).await?;
    }
    Ok(())
}

pub fn explain(cause: ReturnCause) -> Message {
    match cause {
        ReturnCause::LiveTextChanged => message!("returned-text-changed"),
        ReturnCause::SlugTaken => message!("returned-slug-taken"),
        ReturnCause::MachineFailed => message!("returned-machine-failed"),
        ReturnCause::MachineQuota => message!("returned-machine-quota"),
        ReturnCause::StagedMeanwhile => message!("returned-staged-meanwhile"),
    }
}

/// Cancels the schedule of each approved text of the article, or only of the one in `locale`.
pub(in crate::features::articles) async fn cancel(edit: &mut Edit<'_>, locale: Option<&Locale>) -> Result<()> {
    for mut staged in approved(edit, locale).await? {
        set_schedule(edit, &mut staged, None, Details::new()).await?;
    }
    Ok(())
}

/// Returns an approved text whose live text has changed or gone, so that the approver hears before it is due.
pub(in crate::features::articles) async fn note_live_change(edit: &mut Edit<'_>, locale: &Locale) -> Result<()> {
    for mut staged in approved(edit, Some(locale)).await? {
        give_back_for(edit, &mut staged, ReturnCause::LiveTextChanged).await?;
    }
    Ok(())
}

pub(in crate::features::articles) async fn give_back_for(
    edit: &mut Edit<'_>,
    staged: &mut Staged,
    cause: ReturnCause,
) -> Result<()> {
    give_back(edit, staged, explain(cause).to_string(), Some(cause)).await
}

/// Cancels the schedule of an approved text that cannot go live, and returns its task in the approver's name.
pub(in crate::features::articles) async fn give_back(
    edit: &mut Edit<'_>,
    staged: &mut Staged,
    note: String,
    cause: Option<ReturnCause>,
) -> Result<()> {
    let Some(Schedule { by, .. }) = staged.schedule else { return Ok(()) };
    set_schedule(edit, staged, None, Details::new()).await?;
    let to = Handover { state: TaskState::Returned, note: Some(note), cause, by_id: by.account_id };
    handover::hand_over(edit, &staged.locale, to).await.map(drop)
}

async fn approved(edit: &Edit<'_>, locale: Option<&Locale>) -> Result<Vec<Staged>> {
    let chosen = sea_orm::Condition::all()
        .add(staged_translation::Column::ArticleId.eq(edit.head.id))
        .add(staged_translation::Column::ApplyAt.is_not_null())
        .add_option(locale.map(|locale| staged_translation::Column::Locale.eq(locale)));
    Ok(staged_translation::Entity::find().filter(chosen).all(edit.db()).await?.into_iter().map(Staged::from).collect())
}

/// Stores `staged`, if the time or anything in `details` has changed.
async fn set_schedule(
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
