//! The e-mail addresses that accounts had. A thief changes one, so that the mail for a new password goes to them.

use entity::earlier_email::{ActiveModel, Column, Entity, Model};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, sea_query::ExprTrait};

use super::Account;
use crate::{
    domain::{Action, Actor, DAY, Result},
    features::App,
    store::Write,
};

const DAYS_KEPT: u32 = 90;
const MOST_LISTED: u64 = 100;

pub type EarlierEmail = Model;

/// The addresses that an account had, and those of others that it changed, oldest first.
pub async fn around(app: &App, actor: Actor, account_id: i64) -> Result<Vec<EarlierEmail>> {
    actor.require(Action::ReadAccounts)?;
    let chosen = Entity::find().filter(Column::AccountId.eq(account_id).or(Column::ChangedBy.eq(account_id)));
    Ok(chosen.order_by_asc(Column::Id).limit(MOST_LISTED).all(app.store.read()).await?)
}

/// The address that an account had before it changed that itself, unless it has it again.
pub async fn lost_by(app: &App, actor: Actor, account: &Account) -> Result<Option<String>> {
    let own = around(app, actor, account.id)
        .await?
        .into_iter()
        .find(|own| own.account_id == account.id && own.changed_by == account.id);
    Ok(own.map(|own| own.email).filter(|email| *email != account.email))
}

pub(super) async fn note(write: &Write, before: &Account) -> Result<()> {
    let row = ActiveModel {
        account_id: Set(before.id),
        email: Set(before.email.clone()),
        changed_by: Set(write.actor().signed_in()?.id),
        changed_at: Set(write.now),
        ..Default::default()
    };
    Ok(Entity::insert(row).exec_without_returning(write.db()).await.map(drop)?)
}

pub async fn forget_old(write: &Write) -> Result<u64> {
    Ok(Entity::delete_many()
        .filter(Column::ChangedAt.lte(write.now - DAY * DAYS_KEPT))
        .exec(write.db())
        .await?
        .rows_affected)
}
