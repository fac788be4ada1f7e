//! Hourly limits, counted in the database so that they hold across servers and restarts.

use entity::quota_spend;
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
};

use super::Write;
use crate::domain::{Channel, Error, HOUR, Quota, Result, Time, message};

/// Counts one act against an hourly `limit`, under the state lock. A limit of 0 is no limit, and commands are exempt.
pub async fn spend(write: &Write, quota: Quota, limit: u32) -> Result<()> {
    if limit == 0 || write.actor().channel() != Channel::Request {
        return Ok(());
    }
    let account_id = write.actor().signed_in()?.id;
    let oldest_that_counts = quota_spend::Entity::find()
        .filter(quota_spend::Column::AccountId.eq(account_id))
        .filter(quota_spend::Column::Kind.eq(quota))
        .filter(quota_spend::Column::SpentAt.gt(write.now - HOUR))
        .order_by_desc(quota_spend::Column::SpentAt)
        .offset(u64::from(limit - 1));
    if let Some(spent_at) = write.db().value::<Time>(oldest_that_counts, quota_spend::Column::SpentAt).await? {
        let limit = message!("api-limit-of-account", max = limit, what = quota);
        return Err(Error::RateLimited { limit, retry_after: write.now.seconds_until(spent_at + HOUR) });
    }
    let spend = quota_spend::ActiveModel {
        id: NotSet,
        account_id: Set(account_id),
        kind: Set(quota),
        spent_at: Set(write.now),
    };
    quota_spend::Entity::insert(spend).exec_without_returning(write.db()).await?;
    Ok(())
}

pub async fn forget_old(write: &Write) -> Result<u64> {
    let old = quota_spend::Entity::delete_many().filter(quota_spend::Column::SpentAt.lte(write.now - HOUR));
    Ok(old.exec(write.db()).await?.rows_affected)
}
