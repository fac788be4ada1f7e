//! An admin's changes to an account.

use entity::account;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set, Unchanged},
};

use super::{Account, MAX_NAME_CHARS, email::Email, find, passwords::Password, sessions};
use crate::{
    domain::{Actor, Field, Problem, Result, Role, message, parse_all, parse_id, text},
    features::App,
    store::{Change, Lock, Write, sql},
};

#[derive(Default)]
pub struct AccountChanges {
    pub email: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub password: Option<String>,
}

pub async fn update(app: &App, actor: Actor, id: &str, changes: AccountChanges) -> Result<Account> {
    actor.require_session(Role::Admin)?;
    parse_all! {
        id = parse_id(id).field("id"),
        email = changes.email.as_deref().map(Email::parse).field("email"),
        name = changes.name.map(|name| text::required(&name, MAX_NAME_CHARS)).field("name"),
        password = changes.password.as_deref().map(Password::parse).field("password"),
    }
    let password_hash = match password {
        Some(password) => Some(app.accounts.hasher.hash(password).await?),
        None => None,
    };

    let mut write = app.store.write(Lock::State).await?;
    let before = find(&write, id).await?;
    let (role, disabled) = (changes.role.unwrap_or(before.role), changes.disabled.unwrap_or(before.disabled));
    if before.role == Role::Admin && !before.disabled && (role != Role::Admin || disabled) {
        ensure_another_admin(&write, id, if role == Role::Admin { "disabled" } else { "role" }).await?;
    }
    if let Some(email) = &email {
        email.ensure_free(&write, Some(id)).await?;
    }
    if name.as_ref().is_some_and(|name| *name != before.name) {
        write.record(Change::Content);
    }
    let ends_sessions = disabled || password_hash.is_some();
    let (email, email_key) = email.map_or((NotSet, NotSet), |email| (Set(email.spelled), Set(email.key)));
    let row = account::ActiveModel {
        id: Unchanged(id),
        email,
        email_key,
        name: name.map_or(NotSet, Set),
        role: Set(role.as_str().into()),
        password_hash: password_hash.map_or(NotSet, |hash| Set(Some(hash))),
        disabled: Set(disabled),
        created_at: NotSet,
    };
    row.update(&*write).await?;
    if ends_sessions {
        sessions::end_all(&write, id).await?;
    }
    let account = find(&write, id).await?;
    write.commit().await?;
    Ok(account)
}

async fn ensure_another_admin(write: &Write, id: i64, field: &'static str) -> Result<()> {
    if write.exists(sql!("FROM accounts WHERE role = ? AND NOT disabled AND id <> ?", Role::Admin.as_str(), id)).await?
    {
        return Ok(());
    }
    Err(Problem::not_allowed(message!("last-admin")).at(field))
}
