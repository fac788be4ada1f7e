//! Hourly limits, counted in the database so that they hold across servers and restarts.

use entity::quota_spend;
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{Write, sql};
use crate::domain::{Caller, Credential, Error, HOUR, Result, Time};

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Quota {
    Articles,
    Links,
}

/// Spends one of `limit` an hour, under the state lock. A limit of 0 is none, and operators have none.
pub async fn spend(write: &Write, caller: Caller, quota: Quota, limit: u32) -> Result<()> {
    if limit == 0 || caller.credential == Credential::Operator {
        return Ok(());
    }
    let kind: &str = quota.into();
    let oldest_that_counts = sql!(
        "SELECT spent_at FROM quota_spends WHERE account_id = ? AND kind = ? AND spent_at > ?
         ORDER BY spent_at DESC LIMIT 1 OFFSET ?",
        caller.id,
        kind,
        write.now - HOUR,
        i64::from(limit - 1),
    );
    if let Some(spent_at) = write.value::<Time>(oldest_that_counts).await? {
        let what = format!("This account has reached its limit of {limit} {kind} an hour.");
        return Err(Error::RateLimited { what, retry_after: write.now.seconds_until(spent_at + HOUR) });
    }
    let spend = quota_spend::ActiveModel {
        account_id: Set(caller.id),
        kind: Set(kind.into()),
        spent_at: Set(write.now.0),
        ..Default::default()
    };
    quota_spend::Entity::insert(spend).exec_without_returning(&**write).await?;
    Ok(())
}

pub async fn forget_old(write: &Write) -> Result<u64> {
    write.run(sql!("DELETE FROM quota_spends WHERE spent_at <= ?", write.now - HOUR)).await
}
