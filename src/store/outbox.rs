//! Work that is queued with a write and sent apart from it, with no lock held: mail, the events for webhooks, and
//! texts for a machine to translate.
//! Any number of servers may take from it at once.

use std::time::Duration;

use entity::{delivery, mail, task};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, sea_query::ExprTrait};

use super::Write;
use crate::domain::{Result, Time};

/// How long one attempt may take.
pub const PATIENCE: Duration = Duration::from_secs(15);
/// The wait after a first failure, which doubles with each further one.
const FIRST_RETRY: Duration = Duration::from_secs(5);
const MAX_DOUBLINGS: i32 = 14;

pub trait Outbox: EntityTrait {
    const ID: Self::Column;
    const ATTEMPTS: Self::Column;
    const NEXT_ATTEMPT_AT: Self::Column;
}

impl Outbox for delivery::Entity {
    const ID: Self::Column = delivery::Column::Id;
    const ATTEMPTS: Self::Column = delivery::Column::Attempts;
    const NEXT_ATTEMPT_AT: Self::Column = delivery::Column::NextAttemptAt;
}

impl Outbox for mail::Entity {
    const ID: Self::Column = mail::Column::Id;
    const ATTEMPTS: Self::Column = mail::Column::Attempts;
    const NEXT_ATTEMPT_AT: Self::Column = mail::Column::NextAttemptAt;
}

impl Outbox for task::Entity {
    const ID: Self::Column = task::Column::Id;
    const ATTEMPTS: Self::Column = task::Column::Attempts;
    const NEXT_ATTEMPT_AT: Self::Column = task::Column::NextAttemptAt;
}

/// Takes a due item for one attempt, by moving its next attempt past the end of this one.
/// Returns false where another server was quicker.
pub async fn lease<E: Outbox>(write: &Write, id: i64) -> Result<bool> {
    let counted = E::update_many().col_expr(E::ATTEMPTS, E::ATTEMPTS.into_expr().add(1));
    let later = counted.col_expr(E::NEXT_ATTEMPT_AT, (write.now + PATIENCE * 2).into());
    let if_due = later.filter(E::ID.eq(id)).filter(E::NEXT_ATTEMPT_AT.lte(write.now));
    Ok(if_due.exec(write.db()).await?.rows_affected > 0)
}

/// When to try again after a failure, given how many attempts came before the one that failed.
pub fn retry_at(now: Time, earlier_attempts: i32) -> Time {
    now + FIRST_RETRY * 2_u32.pow(earlier_attempts.clamp(0, MAX_DOUBLINGS) as u32)
}

/// Sets when an item is next due. Without a time, it is never due again.
pub async fn set_next_attempt<E: Outbox>(write: &Write, id: i64, at: Option<Time>) -> Result<()> {
    let update = E::update_many().col_expr(E::NEXT_ATTEMPT_AT, at.into()).filter(E::ID.eq(id));
    Ok(update.exec(write.db()).await.map(drop)?)
}
