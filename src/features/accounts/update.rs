//! Changes to an account.

use entity::account;
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{NotSet, Set, Unchanged},
    ColumnTrait, QueryFilter, SelectExt,
};

use super::{
    Account, MAX_NAME_CHARS, earlier_emails,
    email::Email,
    find,
    grants::{self, Grants},
    mail,
    passwords::Password,
    read, second_factor, tokens,
};
use crate::{
    domain::{
        Action, Actor, Channel, Details, Event, EventType, Field, Language, Problem, Result, Role, message, parse_all,
        parse_id, text,
    },
    features::{
        App,
        affected::{self, Shown},
    },
    store::{Lock, Write},
};

#[derive(Default)]
pub struct AccountChanges {
    pub email: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub password: Option<String>,
    pub grants: Grants,
}

pub async fn update(app: &App, actor: Actor, id: &str, changes: AccountChanges) -> Result<Account> {
    actor.require(Action::ManageAccounts)?;
    parse_all! {
        id = parse_id(id).field("id"),
        email = changes.email.as_deref().map(Email::parse).field("email"),
        name = changes.name.map(|name| text::required(&name, MAX_NAME_CHARS)).field("name"),
        password = changes.password.as_deref().map(Password::parse).field("password"),
        translates = changes.grants.locales(),
    }
    let password_hash = match password {
        Some(password) => Some(app.accounts.hasher.hash(password).await?),
        None => None,
    };

    let mut write = app.write_for(actor, Action::ManageAccounts).await?;
    let before = find(write.db(), id).await?;
    let is_invited = before.awaits_invitation && password_hash.is_some();
    let (role, disabled) =
        (changes.role.unwrap_or(before.role), changes.disabled.unwrap_or(before.disabled && !is_invited));
    if before.role == Role::Admin && !before.disabled && (role != Role::Admin || disabled) {
        ensure_another_admin(&write, id, if role == Role::Admin { "disabled" } else { "role" }).await?;
    }
    let may_publish = changes.grants.may_publish.unwrap_or(before.may_publish);
    grants::ensure_fits(role, may_publish)?;
    if let Some(locales) = translates {
        grants::set_locales(&write, id, locales).await?;
    }
    if let Some(email) = &email {
        email.ensure_free(write.db(), Some(id)).await?;
    }
    let has_new_email = email.as_ref().is_some_and(|email| email.spelled != before.email);
    if has_new_email {
        earlier_emails::note(&write, &before).await?;
        // Password links end, since they were sent to the earlier address.
        tokens::end_password_links(&write, id).await?;
    }
    let has_new_password = password_hash.is_some();
    let (email, email_key) = email.map_or((NotSet, NotSet), |email| (Set(email.spelled), Set(email.key)));
    let row = account::ActiveModel {
        id: Unchanged(id),
        email,
        email_key,
        name: name.map_or(NotSet, Set),
        role: Set(role),
        password_hash: password_hash.map_or(NotSet, |hash| Set(Some(hash))),
        disabled: Set(disabled),
        awaits_invitation: Set(before.awaits_invitation && disabled),
        may_publish: Set(may_publish),
        translates_only: changes.grants.translates_only.map_or(NotSet, Set),
        ..Default::default()
    };
    row.update(write.db()).await?;
    if disabled || has_new_password {
        tokens::end_all_but_keys(&write, id).await?;
    }
    if has_new_password {
        write.emit(Event::account(EventType::PasswordChanged, id));
    }
    if has_new_password && write.actor().channel() == Channel::Command {
        // The command is the way back in for an admin who has lost their phone too.
        second_factor::erase(&mut write, id).await?;
    }
    if has_new_email {
        mail::invite(app, &write, &find(write.db(), id).await?).await?;
    }
    commit_changes(app, write, &before).await
}

pub async fn rename(app: &App, actor: Actor, name: &str) -> Result<Account> {
    let id = actor.require(Action::ManageCredentials)?.id;
    let name = text::required(name, MAX_NAME_CHARS).field("name")?;
    let write = app.write_for(actor, Action::ManageCredentials).await?;
    let before = find(write.db(), id).await?;
    account::ActiveModel { id: Unchanged(id), name: Set(name), ..Default::default() }.update(write.db()).await?;
    commit_changes(app, write, &before).await
}

/// Stores the language in which the account's mail is written.
pub async fn remember_language(app: &App, id: i64, language: &Language) -> Result<()> {
    let write = app.store.write(Lock::Account(id)).await?;
    account::ActiveModel { id: Unchanged(id), language: Set(Some(language.tag.into())), ..Default::default() }
        .update(write.db())
        .await?;
    write.commit().await
}

/// Emits what `write` has changed since `before`, commits, and returns the account as it is now.
async fn commit_changes(app: &App, mut write: Write, before: &Account) -> Result<Account> {
    let after = find(write.db(), before.id).await?;
    if before.name != after.name {
        affected::announce(app, &mut write, Shown::Author, after.id).await?;
    }
    let details = Details::new()
        .changed("role", before.role, after.role)
        .changed("disabled", before.disabled, after.disabled)
        .changed("mayPublish", before.may_publish, after.may_publish)
        .changed("translates", before.translates(), after.translates())
        .changed("translatesOnly", before.translates_only, after.translates_only)
        .withheld("name", before.name != after.name)
        .withheld("email", before.email != after.email);
    if !details.is_empty() {
        write.emit(Event::account(EventType::AccountUpdated, after.id).with(details));
    }
    write.commit().await.map(|()| after)
}

pub async fn ensure_another_admin(write: &Write, id: i64, field: &'static str) -> Result<()> {
    if read::enabled_admins().filter(account::Column::Id.ne(id)).exists(write.db()).await? {
        return Ok(());
    }
    Err(Problem::not_allowed(message!("last-admin")).at(field))
}
