//! Whose turn it is, for each article and locale.

use entity::{staged_translation, task, translation};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::Set,
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait, SelectExt,
    sea_query::{Expr, IntoCondition},
};

use super::{staged::Staged, staging, task_list::Task};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Locale, Message, Problem, Result, ReturnCause, Status,
        TaskState, message, parse_all, parse_article_id, text,
    },
    features::{
        App,
        articles::{edit::Edit, input::parse_place, rows::Article},
    },
};

const MAX_NOTE_CHARS: usize = 2000;

/// What a task becomes.
pub struct Handover {
    pub state: TaskState,
    pub note: Option<String>,
    pub cause: Option<ReturnCause>,
    pub by_id: i64,
}

/// A task for each of `locales`, in one write.
pub async fn request(app: &App, actor: Actor, id: &str, locales: &[&str], note: Option<&str>) -> Result<Vec<Task>> {
    actor.signed_in()?;
    parse_all! {
        id = parse_article_id(id).field("articleId"),
        locales = locales.iter().map(|tag| Locale::parse(tag)).collect::<Result<Vec<_>, _>>().field("locale"),
        note = parse_note(note),
    }
    let mut edit = Edit::open_for(app, actor, id, None, Action::Propose).await?;
    let mut rows = Vec::new();
    for locale in &locales {
        rows.push(hand_over_as_caller(&mut edit, locale, TaskState::Requested, note.clone()).await?);
    }
    let article = edit.commit_and_read(None).await?;
    Ok(rows.into_iter().map(|stored| Task { stored, article: article.clone() }).collect())
}

pub async fn submit(app: &App, actor: Actor, id: &str, locale: &str, note: Option<&str>) -> Result<Task> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), note = parse_note(note) }
    let (id, locale) = place;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Propose).await?;
    let in_draft = edit.translations().filter(translation::Column::Locale.eq(&locale));
    if Staged::find(edit.db(), id, &locale).await?.is_none()
        && !(edit.head.status == Status::Draft && in_draft.exists(edit.db()).await?)
    {
        return Err(Problem::not_allowed(message!("nothing-to-submit")).at("locale"));
    }
    let stored = hand_over_as_caller(&mut edit, &locale, TaskState::Submitted, note).await?;
    Ok(Task { stored, article: edit.commit_and_read(None).await? })
}

/// A text that needs changes does not appear at its time either.
pub async fn return_for_changes(app: &App, actor: Actor, id: &str, locale: &str, note: &str) -> Result<Task> {
    actor.signed_in()?;
    parse_all! { place = parse_place(id, locale), note = text::required(note, MAX_NOTE_CHARS).field("note") }
    let (id, locale) = place;
    let mut edit = Edit::open_for(app, actor, id, Some(&locale), Action::Release).await?;
    find(&edit, &locale).await?.ok_or(Error::NotFound("task"))?;
    if let Some(mut staged) = Staged::find(edit.db(), id, &locale).await? {
        staging::set_schedule(&mut edit, &mut staged, None, Details::new()).await?;
    }
    let stored = hand_over_as_caller(&mut edit, &locale, TaskState::Returned, Some(note)).await?;
    Ok(Task { stored, article: edit.commit_and_read(None).await? })
}

pub async fn cancel(app: &App, actor: Actor, id: &str, locale: &str) -> Result<Article> {
    actor.signed_in()?;
    let (id, locale) = parse_place(id, locale)?;
    let mut edit = Edit::open_for(app, actor, id, None, Action::Propose).await?;
    if !end(&edit, task::Column::Locale.eq(&locale)).await? {
        return Err(Error::NotFound("task"));
    }
    edit.write.emit(Event::translation(EventType::TaskCancelled, id, &locale));
    edit.commit_and_read(None).await
}

pub fn explain(cause: ReturnCause) -> Message {
    match cause {
        ReturnCause::LiveTextChanged => message!("returned-text-changed"),
        ReturnCause::SlugTaken => message!("returned-slug-taken"),
    }
}

/// Makes the task where there is none.
pub(in crate::features::articles) async fn hand_over(
    edit: &mut Edit<'_>,
    locale: &Locale,
    to: Handover,
) -> Result<task::Model> {
    let (id, now) = (edit.head.id, edit.write.now);
    let earlier = find(edit, locale).await?;
    if let Some(same) =
        earlier.clone().filter(|task| (task.state, &task.note, task.by_id) == (to.state, &to.note, to.by_id))
    {
        return Ok(same);
    }
    let kind = match to.state {
        TaskState::Requested => EventType::TaskRequested,
        TaskState::Submitted => EventType::TaskSubmitted,
        TaskState::Returned => EventType::TaskReturned,
    };
    edit.write.emit(Event::translation(kind, id, locale));
    let new = task::ActiveModel {
        article_id: Set(id),
        locale: Set(locale.clone()),
        created_at: Set(now),
        ..Default::default()
    };
    let row = task::ActiveModel {
        state: Set(to.state),
        note: Set(to.note),
        cause: Set(to.cause),
        by_id: Set(to.by_id),
        updated_at: Set(now),
        ..earlier.clone().map_or(new, IntoActiveModel::into_active_model)
    };
    Ok(if earlier.is_some() { row.update(edit.db()).await? } else { row.insert(edit.db()).await? })
}

/// Returns whether the article had any of the `chosen` tasks.
pub(in crate::features::articles) async fn end(edit: &Edit<'_>, chosen: impl IntoCondition) -> Result<bool> {
    let own = task::Entity::delete_many().filter(task::Column::ArticleId.eq(edit.head.id));
    Ok(own.filter(chosen).exec(edit.db()).await?.rows_affected > 0)
}

/// As a draft is published or scheduled: the submissions of its own text, and not about a staged one.
pub(in crate::features::articles) async fn end_with_draft(edit: &Edit<'_>) -> Result<()> {
    let staged = staged_translation::Entity::find().filter(staged_translation::Column::ArticleId.eq(edit.head.id));
    let chosen = task::Column::State
        .eq(TaskState::Submitted)
        .into_condition()
        .add(
            task::Column::Locale
                .in_subquery(edit.translations().select_only().column(translation::Column::Locale).into_query()),
        )
        .add(
            task::Column::Locale
                .not_in_subquery(staged.select_only().column(staged_translation::Column::Locale).into_query()),
        );
    end(edit, chosen).await.map(drop)
}

/// As an article is deleted, nothing waits for anyone, or for a time.
pub(in crate::features::articles) async fn end_with_article(edit: &Edit<'_>) -> Result<()> {
    let unschedule = staged_translation::Entity::update_many()
        .col_expr(staged_translation::Column::ApplyAt, Expr::null())
        .col_expr(staged_translation::Column::ScheduledBy, Expr::null());
    unschedule.filter(staged_translation::Column::ArticleId.eq(edit.head.id)).exec(edit.db()).await?;
    end(edit, sea_orm::Condition::all()).await.map(drop)
}

async fn hand_over_as_caller(
    edit: &mut Edit<'_>,
    locale: &Locale,
    state: TaskState,
    note: Option<String>,
) -> Result<task::Model> {
    let by_id = edit.write.actor().signed_in()?.id;
    hand_over(edit, locale, Handover { state, note, cause: None, by_id }).await
}

async fn find(edit: &Edit<'_>, locale: &Locale) -> Result<Option<task::Model>> {
    let own = task::Entity::find().filter(task::Column::ArticleId.eq(edit.head.id));
    Ok(own.filter(task::Column::Locale.eq(locale)).one(edit.db()).await?)
}

fn parse_note(note: Option<&str>) -> Result<Option<String>> {
    text::optional(note.unwrap_or_default(), MAX_NOTE_CHARS).field("note")
}
