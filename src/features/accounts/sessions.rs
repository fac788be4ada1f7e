//! Signing in and out, and changing one's own password.

use entity::{account, token};
use sea_orm::{
    ActiveModelTrait,
    ActiveValue::{Set, Unchanged},
    ColumnTrait, EntityTrait, QueryFilter,
};
use sha2::{Digest, Sha256};

use super::{
    Account, address_limits, credentials,
    email::Email,
    find,
    passwords::{self, Password},
    second_factor, tokens,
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
    /// Shows that a browser has signed in to this account before. It ends with the password.
    pub browser_mark: Option<String>,
}

/// What someone gives to sign in.
#[derive(Default)]
pub struct Proof<'a> {
    pub email: &'a str,
    pub password: String,
    /// The second factor's code.
    pub code: Option<&'a str>,
    /// The [`Session::browser_mark`]s that this browser was given.
    pub browser_marks: &'a [String],
}

/// How a session began, which decides its rights.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entrance {
    Password,
    Provider,
    /// With an ID token that was meant for another program.
    Guest,
}

pub async fn sign_in(app: &App, actor: Actor, client: Client, proof: Proof<'_>) -> Result<Session> {
    passwords::ensure_on(app)?;
    let code = proof.code;
    let proven = prove(app, actor, client, proof).await?;
    let had_factor = second_factor::prove(app, proven.id, code).await?;
    let write = lock_for(app, proven.id, proven.role).await?;
    let account = confirm(&write, proven).await?;
    if account.has_second_factor && !had_factor {
        return Err(second_factor::NEEDS_CODE);
    }
    begin(write, account, Entrance::Password).await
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
    let proven = prove_own(app, actor, client, current).await?;
    let hash = app.accounts.hasher.hash(new).await?;
    let mut write = credentials::write(app, actor).await?;
    let account = confirm(&write, proven).await?;
    account::ActiveModel { id: Unchanged(id), password_hash: Set(Some(hash)), ..Default::default() }
        .update(write.db())
        .await?;
    tokens::end_all_but_keys(&write, id).await?;
    credentials::emit(&mut write, Event::account(EventType::PasswordChanged, id));
    begin(write, account, Entrance::Password).await
}

/// Opens a write with the lock that this account needs to get a session.
pub(super) async fn lock_for(app: &App, id: i64, role: Role) -> Result<Write> {
    app.store.write(credentials::lock(in_session(id, role, 0))?).await
}

/// Issues a session and commits.
pub(super) async fn begin(mut write: Write, account: Account, entrance: Entrance) -> Result<Session> {
    let expires_at = write.now + DAY * LIFETIME_DAYS;
    let (id, token) = tokens::issue(
        &write,
        TokenKind::Session,
        account.id,
        Some(expires_at),
        token::ActiveModel {
            role: Set((entrance == Entrance::Guest).then_some(Role::Reader)),
            by_password: Set(entrance == Entrance::Password),
            ..Default::default()
        },
    )
    .await?;
    write.act_as(in_session(account.id, account.role, id), None);
    credentials::emit(&mut write, Event::account(EventType::SessionStarted, account.id));
    let hash: Option<Option<String>> =
        write.db().value(account::Entity::find_by_id(account.id), account::Column::PasswordHash).await?;
    write.commit().await?;
    Ok(Session { token, expires_at, account, browser_mark: hash.flatten().as_deref().map(browser_mark) })
}

pub(super) fn in_session(id: i64, role: Role, token_id: i64) -> Actor {
    Actor::Account(Caller::new(id, role, Credential::Session { token_id }))
}

/// The password's hash is salted and secret, so nobody else can make this.
fn browser_mark(password_hash: &str) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(format!("known browser {password_hash}"))[..16])
}

/// Checks the password of someone who is signed in.
pub(super) async fn prove_own(app: &App, actor: Actor, client: Client, password: String) -> Result<account::Model> {
    passwords::ensure_on(app)?;
    let email = find(app.store.read(), actor.signed_in()?.id).await?.email;
    prove(app, actor, client, Proof { email: &email, password, ..Proof::default() }).await
}

/// Returns the account as it was when its password was found to be right.
async fn prove(app: &App, actor: Actor, client: Client, proof: Proof<'_>) -> Result<account::Model> {
    let key = Email::parse(proof.email).map(|email| email.key).unwrap_or_default();
    let holder = account::Entity::find().filter(account::Column::EmailKey.eq(&key)).one(app.store.read()).await?;
    let holder = holder.filter(|account| !account.disabled);
    let mark = holder.as_ref().and_then(|account| account.password_hash.as_deref()).map(browser_mark);
    // A known browser's wrong passwords are counted apart, so that a stranger at its address cannot shut it out.
    match mark.filter(|mark| proof.browser_marks.contains(mark)) {
        Some(mark) => verify(app, client, mark, holder, proof.password).await,
        None => address_limits::guess(app, actor, client, verify(app, client, key, holder, proof.password)).await,
    }
}

async fn verify(
    app: &App,
    client: Client,
    key: String,
    holder: Option<account::Model>,
    password: String,
) -> Result<account::Model> {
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
pub(super) async fn confirm(write: &Write, proven: account::Model) -> Result<Account> {
    let unchanged = account::Entity::find_by_id(proven.id)
        .filter(account::Column::PasswordHash.eq(proven.password_hash))
        .filter(account::Column::Disabled.eq(false));
    unchanged.into_partial_model().one(write.db()).await?.ok_or(WRONG)
}
