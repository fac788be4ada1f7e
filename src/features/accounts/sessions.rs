//! Signing in and out, and changing one's own password.

use super::{
    Account,
    email::Email,
    find,
    passwords::Password,
    tokens::{self, Kind},
};
use crate::{
    domain::{Actor, Client, Credential, DAY, Error, Field, Result, Role, Time, message},
    features::App,
    store::{Lock, Write, sql},
};

const LIFETIME_DAYS: u32 = 30;
const WRONG: Error = Error::Unauthenticated(message!("wrong-password"));

pub struct Session {
    pub token: String,
    pub expires_at: Time,
    pub account: Account,
}

/// A password that was right when it was checked.
struct Proof {
    account_id: i64,
    hash: String,
}

pub async fn sign_in(app: &App, client: Client, email: &str, password: String) -> Result<Session> {
    let (write, account) = prove(app, client, email, password).await?.lock(app).await?;
    begin(write, account).await
}

pub async fn sign_out(app: &App, actor: Actor) -> Result<()> {
    let caller = actor.require_session(Role::Reader)?;
    let Credential::Session { token_id } = caller.credential else { return Ok(()) };
    let write = app.store.write(Lock::Account(caller.id)).await?;
    write.run(sql!("DELETE FROM tokens WHERE id = ?", token_id)).await?;
    write.commit().await
}

pub async fn change_password(app: &App, actor: Actor, client: Client, current: String, new: &str) -> Result<Session> {
    let caller = actor.require_session(Role::Reader)?;
    let new = Password::parse(new).field("new")?;
    let email = find(app.store.read(), caller.id).await?.email;
    let proof = prove(app, client, &email, current).await?;
    let hash = app.accounts.hasher.hash(new).await?;
    let (write, account) = proof.lock(app).await?;
    write.run(sql!("UPDATE accounts SET password_hash = ? WHERE id = ?", hash, account.id)).await?;
    end_all(&write, account.id).await?;
    begin(write, account).await
}

/// Issues a session and commits.
pub(super) async fn begin(write: Write, account: Account) -> Result<Session> {
    let expires_at = write.now + DAY * LIFETIME_DAYS;
    let (_, token) = tokens::issue(&write, Kind::Session, account.id, Some(expires_at), Default::default()).await?;
    write.commit().await?;
    Ok(Session { token, expires_at, account })
}

pub(super) async fn end_all(write: &Write, account_id: i64) -> Result<()> {
    let sessions = sql!("DELETE FROM tokens WHERE account_id = ? AND kind = ?", account_id, Kind::Session.as_str());
    write.run(sessions).await.map(drop)
}

async fn prove(app: &App, client: Client, email: &str, password: String) -> Result<Proof> {
    let key = Email::parse(email).map(|email| email.key).unwrap_or_default();
    let select = sql!(
        "SELECT id, password_hash FROM accounts WHERE email_key = ? AND NOT disabled AND password_hash IS NOT NULL",
        &key
    );
    let stored = app.store.read().value::<(i64, String)>(select).await?;
    // Counted before the check, so that simultaneous guesses cannot overrun the limit,
    // and after the queue, so that simultaneous right passwords do not fill it.
    let turn = app.accounts.hasher.turn().await?;
    // With the hash, so that a new password lifts the lock on every server.
    let attempt = (key + stored.as_ref().map_or("", |(_, hash)| hash), client);
    app.accounts.failures.spend(attempt.clone(), app.clock.now())?;
    let is_right = turn.verify(password, stored.as_ref().map(|(_, hash)| hash.clone())).await?;
    let (account_id, hash) = stored.filter(|_| is_right).ok_or(WRONG)?;
    app.accounts.failures.refund(&attempt);
    Ok(Proof { account_id, hash })
}

impl Proof {
    /// Fails where the password changed, or the account was disabled, while it was being checked.
    async fn lock(self, app: &App) -> Result<(Write, Account)> {
        let write = app.store.write(Lock::Account(self.account_id)).await?;
        let unchanged =
            sql!("FROM accounts WHERE id = ? AND password_hash = ? AND NOT disabled", self.account_id, self.hash);
        if !write.exists(unchanged).await? {
            return Err(WRONG);
        }
        let account = find(&write, self.account_id).await?;
        Ok((write, account))
    }
}
