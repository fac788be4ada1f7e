//! The job that has a machine translate for a task. It sends only the units that have no translation yet.

use std::collections::{BTreeSet, HashMap};

use entity::task;
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};
use serde_json::json;

use super::{
    original::Original,
    translator::{Failure, PATIENCE, Translator},
};
use crate::{
    domain::{
        Action, Actor, Caller, Credential, Error, Preference, Result, ReturnCause, TaskState,
        units::{self, tagged},
    },
    features::{
        App, accounts,
        articles::{
            edit::Edit,
            review::{
                approval,
                handover::{self, Handover},
                staged::Staged,
                tasks::MachineJob,
            },
        },
        content,
    },
    store::{Lock, Write, outbox},
};

/// With the outbox's waits between them, these span about an hour and a half.
const MAX_ATTEMPTS: i32 = 11;

/// Why a job ends without a text.
enum Stop {
    Translator(Failure),
    StagedMeanwhile,
    /// The task was cancelled, or has passed to a person.
    Withdrawn,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl App {
    pub fn has_translator(&self) -> bool {
        self.translator.is_some()
    }
}

/// Does the job that has waited longest, if one is due. Any number of servers may run it at once.
pub async fn do_next(app: &App) -> Result<()> {
    let Some(translator) = &app.translator else { return Ok(()) };
    let due = task::Entity::find().filter(task::Column::NextAttemptAt.lte(app.clock.now()));
    let Some(task) = due.order_by_asc(task::Column::NextAttemptAt).one(app.store.watch()).await? else { return Ok(()) };
    let write = app.store.write(Lock::Nothing).await?;
    if !outbox::lease::<task::Entity>(&write, task.id).await? {
        return Ok(());
    }
    write.commit().await?;
    let (cause, detail) = match translate(app, translator, &task).await {
        Ok(()) | Err(Stop::Withdrawn) => return Ok(()),
        Err(Stop::Error(error)) if error.cause().is_some() => return Err(error),
        Err(Stop::Translator(Failure::Passing(cause))) if task.attempts + 1 < MAX_ATTEMPTS => {
            tracing::warn!(article_id = task.article_id, cause, "a machine's translation will be tried again");
            let write = app.store.write(Lock::Nothing).await?;
            let next_attempt_at = Set(Some(outbox::retry_at(write.now, task.attempts)));
            update_job(&write, task.id, task::ActiveModel { next_attempt_at, ..Default::default() }).await?;
            return write.commit().await;
        }
        Err(Stop::Translator(Failure::Passing(cause) | Failure::Lasting(cause))) => (ReturnCause::MachineFailed, cause),
        Err(Stop::Error(refusal)) => (ReturnCause::MachineFailed, refusal.to_string()),
        Err(Stop::Translator(Failure::Quota)) => (ReturnCause::MachineQuota, String::new()),
        Err(Stop::StagedMeanwhile) => (ReturnCause::StagedMeanwhile, String::new()),
    };
    give_back(app, &task, cause, &detail).await
}

async fn translate(app: &App, translator: &Translator, task: &task::Model) -> Result<(), Stop> {
    let (db, id, locale) = (app.store.read(), task.article_id, &task.locale);
    // The job acts with the rights that whoever asked has now.
    let asker =
        Some(accounts::find(db, task.by_id).await?).filter(|own| !own.disabled).ok_or(Error::NotFound("account"))?;
    let actor = Actor::Account(Caller::new(asker.id, asker.role, Credential::Clock));
    let head = content::by_ids(app, actor, &[id], &Preference::default())
        .await?
        .remove(&id)
        .ok_or(Error::NotFound("article"))?
        .head;
    actor.require(Action::Propose(head.edit_target(None, &[])))?;
    let original = Original::present(app, db, &head, locale).await?;
    let (all, mut job) = (
        original.units(),
        serde_json::from_str::<MachineJob>(task.machine_job.as_deref().unwrap_or_default()).unwrap_or_default(),
    );
    let tagged = |unit: &units::Unit| tagged::write(&unit.source, tagged::SHORT);
    let mut known = BTreeSet::from_iter(job.done.keys().cloned());
    let (due, texts): (Vec<_>, Vec<_>) = all
        .iter()
        .filter(|unit| unit.target.is_none() && known.insert(tagged(unit)))
        .map(|unit| (unit, tagged(unit)))
        .unzip();
    let mut sent = 0;
    while sent < texts.len() {
        note_progress(app, task, &job).await?;
        let batch = &texts[sent..sent + translator.batch_size(&texts[sent..])];
        let replies = translator.translate(batch, &head.default_locale, locale).await.map_err(Stop::Translator)?;
        for reply in replies {
            let fault = units::check(&due[sent].source, Some(&tagged::read(&reply))).err();
            if let Some(fault) = fault {
                return Err(Stop::Translator(Failure::Lasting(fault.to_string())));
            }
            job.done.insert(texts[sent].clone(), reply);
            sent += 1;
        }
    }

    let target =
        |unit: &units::Unit| unit.target.clone().or_else(|| job.done.get(&tagged(unit)).map(|own| tagged::read(own)));
    let targets = HashMap::from_iter(all.iter().filter_map(|unit| Some((unit.id.clone(), target(unit)?))));
    let mut edit = Edit::open_for(app, actor, id, Some(locale), Action::Propose).await?;
    ensure_wanted(&edit.write, task, task::ActiveModel { attempts: Set(0), ..Default::default() }).await?;
    edit.write.act_as(actor, job.key_name);
    original.stage(&mut edit, targets, true).await?;
    Ok(edit.commit().await?)
}

/// Stores what is translated so far, and holds the job for the next request.
async fn note_progress(app: &App, task: &task::Model, job: &MachineJob) -> Result<(), Stop> {
    let write = app.store.write(Lock::Nothing).await?;
    let (machine_job, next_attempt_at) =
        (Set(Some(json!(job).to_string())), Set(Some(write.now + PATIENCE + outbox::PATIENCE)));
    ensure_wanted(&write, task, task::ActiveModel { machine_job, next_attempt_at, ..Default::default() }).await?;
    Ok(write.commit().await?)
}

async fn ensure_wanted(write: &Write, task: &task::Model, columns: task::ActiveModel) -> Result<(), Stop> {
    if !update_job(write, task.id, columns).await? {
        return Err(Stop::Withdrawn);
    }
    Staged::find(write.db(), task.article_id, &task.locale).await?.map_or(Ok(()), |_| Err(Stop::StagedMeanwhile))
}

/// Returns false where the task no longer has a job.
async fn update_job(write: &Write, task_id: i64, columns: task::ActiveModel) -> Result<bool> {
    let update = task::Entity::update_many().set(columns).filter(task::Column::Id.eq(task_id));
    Ok(update.filter(task::Column::MachineJob.is_not_null()).exec(write.db()).await?.rows_affected > 0)
}

async fn give_back(app: &App, task: &task::Model, cause: ReturnCause, detail: &str) -> Result<()> {
    let chosen = |_| sea_orm::Condition::all().add(entity::article::Column::Id.eq(task.article_id));
    let mut edit = Edit::open_where(app, Actor::CLOCK, chosen, "article").await?;
    if update_job(&edit.write, task.id, task::ActiveModel { attempts: Set(0), ..Default::default() }).await? {
        let note = format!("{} {detail}", approval::explain(cause)).trim_end().into();
        let to = Handover { state: TaskState::Returned, note: Some(note), cause: Some(cause), by_id: task.by_id };
        handover::hand_over(&mut edit, &task.locale, to).await?;
    }
    edit.commit().await
}
