//! Signing in and out, and changing one's own password.

use entity::{account, token};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, EntityTrait, QueryFilter,
};

use super::{
    Account, address_limits, credentials,
    email::Email,
    find,
    passwords::{self, Password},
    tokens,
};
use crate::{
    domain::{
        Action, Actor, Caller, Client, Credential, DAY, Error, Event, EventType, Field, Result, Role, Time, TokenKind,
        message,
    },
    features::App,
    store::Write,
};

const LIFETIME_DAYS: u32 = 30;
const WRONG: Error = Error::Unauthenticated(message!("wrong-password"));

pub struct Session {
    pub token: String,
    pub expires_at: Time,
    pub account: Account,
}

pub async fn sign_in(app: &App, actor: Actor, client: Client, email: &str, password: String) -> Result<Session> {
    passwords::ensure_on(app)?;
    let proven = address_limits::guess(app, actor, client, prove(app, client, email, password)).await?;
    let write = lock_for(app, proven.id, proven.role).await?;
    let account = confirm(&write, proven).await?;
    begin(write, account, None).await
}

pub async fn sign_out(app: &App, actor: Actor) -> Result<()> {
    let caller = actor.signed_in()?;
    let (Credential::Session { token_id } | Credential::Guest { token_id }) = caller.credential else {
        return actor.require(Action::ManageCredentials).map(drop);
    };
    let mut write = credentials::write(app, actor).await?;
    token::Entity::delete_by_id(token_id).exec(write.db()).await?;
    credentials::emit(&mut write, Event::account(EventType::SessionEnded, caller.id));
    write.commit().await
}

pub async fn change_password(app: &App, actor: Actor, client: Client, current: String, new: &str) -> Result<Session> {
    let id = actor.require(Action::ManageCredentials)?.id;
    passwords::ensure_on(app)?;
    let new = Password::parse(new).field("new")?;
    let email = find(app.store.read(), id).await?.email;
    let proven = address_limits::guess(app, actor, client, prove(app, client, &email, current)).await?;
    let hash = app.accounts.hasher.hash(new).await?;
    let mut write = credentials::write(app, actor).await?;
    let account = confirm(&write, proven).await?;
    account::ActiveModel { id: Unchanged(id), password_hash: Set(Some(hash)), ..Default::default() }
        .update(write.db())
        .await?;
    tokens::end_all_but_keys(&write, id).await?;
    credentials::emit(&mut write, Event::account(EventType::PasswordChanged, id));
    begin(write, account, None).await
}

/// Opens a write with the lock that this account needs to get a session.
pub(super) async fn lock_for(app: &App, id: i64, role: Role) -> Result<Write> {
    app.store.write(credentials::lock(in_session(id, role, 0))?).await
}

/// Issues a session and commits. With a `role`, the session is a guest's, limited to that role.
pub(super) async fn begin(mut write: Write, account: Account, role: Option<Role>) -> Result<Session> {
    let expires_at = write.now + DAY * LIFETIME_DAYS;
    let (id, token) = tokens::issue(
        &write,
        TokenKind::Session,
        account.id,
        Some(expires_at),
        token::ActiveModel { role: Set(role), ..Default::default() },
    )
    .await?;
    write.act_as(in_session(account.id, account.role, id), None);
    credentials::emit(&mut write, Event::account(EventType::SessionStarted, account.id));
    write.commit().await?;
    Ok(Session { token, expires_at, account })
}

pub(super) fn in_session(id: i64, role: Role, token_id: i64) -> Actor {
    Actor::Account(Caller::new(id, role, Credential::Session { token_id }))
}

/// Returns the account as it was when its password was found to be right.
async fn prove(app: &App, client: Client, email: &str, password: String) -> Result<account::Model> {
    let key = Email::parse(email).map(|email| email.key).unwrap_or_default();
    let holder = account::Entity::find().filter(account::Column::EmailKey.eq(&key)).one(app.store.read()).await?;
    let holder = holder.filter(|account| !account.disabled);
    let stored = holder.as_ref().and_then(|account| account.password_hash.clone());
    // The attempt is counted before the check, so that simultaneous guesses cannot overrun the limit,
    // and after the queue, so that simultaneous right passwords do not fill it.
    let permit = app.accounts.hasher.permit().await?;
    // The key includes the hash, so that a new password lifts the lock-out on every server.
    let attempt = (key + stored.as_deref().unwrap_or(""), client);
    app.accounts.failures.spend(attempt.clone(), app.clock.now())?;
    let is_right = permit.verify(password, stored).await?;
    let account = holder.filter(|_| is_right).ok_or(WRONG)?;
    app.accounts.failures.refund(&attempt);
    Ok(account)
}

/// Fails where the password changed, or the account was disabled, while it was being checked.
async fn confirm(write: &Write, proven: account::Model) -> Result<Account> {
    let unchanged = account::Entity::find_by_id(proven.id)
        .filter(account::Column::PasswordHash.eq(proven.password_hash))
        .filter(account::Column::Disabled.eq(false));
    unchanged.into_partial_model().one(write.db()).await?.ok_or(WRONG)
}
