//! Review tasks, which say whose turn it is for each article and locale.

use std::collections::HashMap;

use entity::{task, translation};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, SelectExt};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    approval,
    handover::{self, Handover},
    staged::Staged,
    task_list::Task,
};
use crate::{
    domain::{
        Action, Actor, Error, Event, EventType, Field, Locale, Problem, Result, Status, TaskState, message, parse_all,
        parse_article_id, text,
    },
    features::{
        App,
        articles::{edit::Edit, input::parse_article_and_locale},
        content::Article,
    },
};

const MAX_NOTE_CHARS: usize = 2000;

/// What a task holds while a machine translates for it. The database has it as JSON.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::features::articles) struct MachineJob {
    /// The API key that asked.
    pub key_name: Option<String>,
    /// Each unit that is translated so far, by its source, so that no attempt pays for it again.
    pub done: HashMap<String, String>,
}

/// Requests a translation into each of `locales`, in one write.
pub async fn request(
    app: &App,
    actor: Actor,
    id: &str,
    locales: &[&str],
    note: Option<&str>,
    by_machine: bool,
) -> Result<Vec<Task>> {
    actor.signed_in()?;
    if by_machine && !app.has_translator() {
        return Err(Error::NotSetUp(message!("no-translator")));
    }
    parse_all! {
        id = parse_article_id(id).field("articleId"),
        locales = locales.iter().map(|tag| Locale::parse(tag)).collect::<Result<Vec<_>, _>>().field("locale"),
        note = parse_note(note),
    }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Propose).await?;
    let mut rows = Vec::new();
    for locale in &locales {
        if handover::find(&edit, locale).await?.is_some_and(|task| task.state == TaskState::Submitted) {
            return Err(Error::Conflict { field: "locale", message: message!("already-submitted", locale = locale) });
        }
        let task = hand_over_as_caller(&mut edit, locale, TaskState::Requested, note.clone()).await?;
        if by_machine {
            queue_for_machine(&edit, &task).await?;
        }
        rows.push(task);
    }
    let article = edit.commit_and_read(None).await?;
    Ok(rows.into_iter().map(|stored| Task { stored, article: article.clone() }).collect())
}

async fn queue_for_machine(edit: &Edit<'_>, task: &task::Model) -> Result<()> {
    if task.locale == edit.head.default_locale {
        return Err(Problem::not_allowed(message!("is-the-original", locale = task.locale)).at("locale"));
    } else if Staged::find(edit.db(), edit.head.id, &task.locale).await?.is_some() {
        return Err(Error::Conflict { field: "locale", message: message!("already-staged", locale = task.locale) });
    } else if task.machine_job.is_some() {
        return Ok(());
    }
    let job = MachineJob { key_name: edit.write.key_name().map(String::from), ..Default::default() };
    let (machine_job, next_attempt_at) = (Set(Some(json!(job).to_string())), Set(Some(edit.write.now)));
    let row = task::ActiveModel { id: Set(task.id), machine_job, next_attempt_at, ..Default::default() };
    Ok(task::Entity::update(row).exec_without_returning(edit.db()).await.map(drop)?)
}

pub async fn submit(app: &App, actor: Actor, id: &str, locale: &str, note: Option<&str>) -> Result<Task> {
    actor.signed_in()?;
    parse_all! { translation = parse_article_and_locale(id, locale), note = parse_note(note) }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let stored = submit_in(&mut edit, &locale, note).await?;
    Ok(Task { stored, article: edit.commit_and_read(None).await? })
}

/// Submits the staged text of `locale`, or else the draft's own.
pub(in crate::features::articles) async fn submit_in(
    edit: &mut Edit<'_>,
    locale: &Locale,
    note: Option<String>,
) -> Result<task::Model> {
    let in_draft = edit.translations().filter(translation::Column::Locale.eq(locale));
    if Staged::find(edit.db(), edit.head.id, locale).await?.is_none()
        && !(edit.head.status == Status::Draft && in_draft.exists(edit.db()).await?)
    {
        return Err(Problem::not_allowed(message!("nothing-to-submit")).at("locale"));
    }
    hand_over_as_caller(edit, locale, TaskState::Submitted, note).await
}

/// Returns a text for changes, and cancels its schedule so that it does not go live meanwhile.
pub async fn return_for_changes(app: &App, actor: Actor, id: &str, locale: &str, note: &str) -> Result<Task> {
    actor.signed_in()?;
    parse_all! { translation = parse_article_and_locale(id, locale), note = text::required(note, MAX_NOTE_CHARS).field("note") }
    let (id, locale) = translation;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Release).await?;
    handover::find(&edit, &locale).await?.ok_or(Error::NotFound("task"))?;
    approval::cancel(&mut edit, Some(&locale)).await?;
    let stored = hand_over_as_caller(&mut edit, &locale, TaskState::Returned, Some(note)).await?;
    Ok(Task { stored, article: edit.commit_and_read(None).await? })
}

/// Cancels a task. Its text stays staged, but loses its schedule.
pub async fn cancel(app: &App, actor: Actor, id: &str, locale: &str) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_article_and_locale(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, None, Action::Propose).await?;
    if !handover::end(&edit, task::Column::Locale.eq(&locale)).await? {
        return Err(Error::NotFound("task"));
    }
    approval::cancel(&mut edit, Some(&locale)).await?;
    edit.write.emit(Event::translation(EventType::TaskCancelled, id, &locale));
    edit.commit_and_read(None).await
}

async fn hand_over_as_caller(
    edit: &mut Edit<'_>,
    locale: &Locale,
    state: TaskState,
    note: Option<String>,
) -> Result<task::Model> {
    let by_id = edit.write.actor().signed_in()?.id;
    handover::hand_over(edit, locale, Handover { state, note, cause: None, by_id }).await
}

pub(in crate::features::articles) fn parse_note(note: Option<&str>) -> Result<Option<String>> {
    text::optional(note.unwrap_or_default(), MAX_NOTE_CHARS).field("note")
}
