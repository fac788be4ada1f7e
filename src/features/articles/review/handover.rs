//! How a task passes from one state to the next, and how it ends.

use entity::{staged_translation, task, translation};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect,
    QueryTrait, sea_query::IntoCondition,
};

use crate::{
    domain::{Event, EventType, Locale, Result, ReturnCause, TaskState},
    features::articles::edit::Edit,
};

/// What a task becomes.
pub struct Handover {
    pub state: TaskState,
    pub note: Option<String>,
    pub cause: Option<ReturnCause>,
    pub by_id: i64,
}

pub async fn find(edit: &Edit<'_>, locale: &Locale) -> Result<Option<task::Model>> {
    let own = task::Entity::find().filter(task::Column::ArticleId.eq(edit.head.id));
    Ok(own.filter(task::Column::Locale.eq(locale)).one(edit.db()).await?)
}

/// Moves the task of `locale` to a new state, and creates it if there is none.
pub async fn hand_over(edit: &mut Edit<'_>, locale: &Locale, to: Handover) -> Result<task::Model> {
    let (id, now) = (edit.head.id, edit.write.now);
    let earlier = find(edit, locale).await?;
    if let Some(same) =
        earlier.clone().filter(|task| (task.state, &task.note, task.by_id) == (to.state, &to.note, to.by_id))
    {
        return Ok(same);
    }
    let new = task::ActiveModel {
        article_id: Set(id),
        locale: Set(locale.clone()),
        created_at: Set(now),
        ..Default::default()
    };
    let mut row = task::ActiveModel {
        state: Set(to.state),
        note: Set(to.note.clone()),
        cause: Set(to.cause),
        by_id: Set(to.by_id),
        updated_at: Set(now),
        machine_job: Set(None),
        attempts: Set(0),
        next_attempt_at: Set(None),
        ..earlier.clone().map_or(new, IntoActiveModel::into_active_model)
    };
    let kind = match to.state {
        TaskState::Requested => {
            (row.requested_by, row.request_note, row.submitted_by) = (Set(Some(to.by_id)), Set(to.note), Set(None));
            EventType::TaskRequested
        }
        TaskState::Submitted => {
            row.submitted_by = Set(Some(to.by_id));
            EventType::TaskSubmitted
        }
        TaskState::Returned => EventType::TaskReturned,
    };
    edit.write.emit(Event::translation(kind, id, locale));
    Ok(if earlier.is_some() { row.update(edit.db()).await? } else { row.insert(edit.db()).await? })
}

/// Deletes the article's `chosen` tasks, and returns whether there were any.
pub async fn end(edit: &Edit<'_>, chosen: impl IntoCondition) -> Result<bool> {
    let own = task::Entity::delete_many().filter(task::Column::ArticleId.eq(edit.head.id));
    Ok(own.filter(chosen).exec(edit.db()).await?.rows_affected > 0)
}

/// Ends the submission of a text that is gone. If the translation was requested, the task becomes a request again.
pub async fn end_submission(edit: &mut Edit<'_>, locale: &Locale) -> Result<()> {
    let Some(task) = find(edit, locale).await?.filter(|task| task.state == TaskState::Submitted) else { return Ok(()) };
    if let Some(by_id) = task.requested_by {
        let again = Handover { state: TaskState::Requested, note: task.request_note, cause: None, by_id };
        return hand_over(edit, locale, again).await.map(drop);
    }
    edit.write.emit(Event::translation(EventType::TaskCancelled, edit.head.id, locale));
    end(edit, task::Column::Id.eq(task.id)).await.map(drop)
}

/// Ends the review of a draft's own texts as it is published or scheduled. The review of a staged text goes on.
pub async fn end_with_draft(edit: &Edit<'_>) -> Result<()> {
    let own = edit.translations().select_only().column(translation::Column::Locale);
    let staged = staged_translation::Entity::find().filter(staged_translation::Column::ArticleId.eq(edit.head.id));
    let staged = staged.select_only().column(staged_translation::Column::Locale);
    let chosen = Condition::all()
        .add(task::Column::State.ne(TaskState::Requested))
        .add(task::Column::Locale.in_subquery(own.into_query()))
        .add(task::Column::Locale.not_in_subquery(staged.into_query()));
    end(edit, chosen).await.map(drop)
}
