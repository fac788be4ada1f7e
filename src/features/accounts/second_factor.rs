//! A second factor: the codes of an authenticator app (RFC 6238), and recovery codes.

use std::time::Duration;

use data_encoding::{BASE32_NOPAD, HEXLOWER};
use entity::{second_factor, token};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use ring::hmac;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
use sha2::{Digest, Sha256};

use super::{Account, find, sessions};
use crate::{
    domain::{
        Action, Actor, Client, Credential, Details, Error, Event, EventType, Field, Problem, Result, Time, TokenKind,
        message, parse_id,
    },
    features::{App, qr},
    store::{Lock, Write},
};

const STEP_MILLISECONDS: i64 = 30_000;
const RECOVERY_CODES: usize = 10;
const MAX_WRONG: usize = 10;
const WRONG_COUNTS_FOR: Duration = Duration::from_secs(15 * 60);
const ALREADY_ON: Error = Error::Conflict { field: "code", message: message!("factor-is-on") };

/// What an authenticator app needs.
pub struct Setup {
    pub secret: String,
    pub uri: String,
    pub qr_svg: String,
}

impl Setup {
    pub fn of(app: &App, email: &str, secret: String) -> Result<Self> {
        let host = app.addresses.public.host().to_string();
        let [issuer, name] = [&host, email].map(|own| utf8_percent_encode(own, NON_ALPHANUMERIC));
        let uri =
            format!("otpauth://totp/{issuer}:{name}?secret={secret}&issuer={issuer}&algorithm=SHA1&digits=6&period=30");
        Ok(Self { qr_svg: qr::svg(&uri)?, secret, uri })
    }
}

/// Makes a new secret, which counts once a code of it is confirmed.
pub async fn begin(app: &App, actor: Actor, client: Client, password: String) -> Result<Setup> {
    let id = actor.require(Action::ManageCredentials)?.id;
    let proven = sessions::prove_own(app, actor, client, password).await?;
    let write = app.write_as(actor, Lock::Account(id)).await?;
    let account = sessions::confirm(&write, proven).await?;
    if account.has_second_factor {
        return Err(ALREADY_ON);
    }
    let secret = BASE32_NOPAD.encode(&rand::random::<[u8; 20]>());
    let (recovery_hashes, wrong_at) = Default::default();
    let row = second_factor::Model {
        account_id: id,
        secret: secret.clone(),
        is_confirmed: false,
        last_step: 0,
        recovery_hashes,
        wrong_at,
    };
    second_factor::Entity::delete_by_id(id).exec(write.db()).await?;
    second_factor::Entity::insert(row.into_active_model()).exec_without_returning(write.db()).await?;
    write.commit().await?;
    Setup::of(app, &account.email, secret)
}

/// Switches it on, ends the account's other sessions, and returns the recovery codes, which are never shown again.
pub async fn confirm(app: &App, actor: Actor, code: &str) -> Result<Vec<String>> {
    let caller = actor.require(Action::ManageCredentials)?;
    let write = app.write_as(actor, Lock::Account(caller.id)).await?;
    let row = second_factor::Entity::find_by_id(caller.id).one(write.db()).await?;
    let row = row.ok_or(Problem::not_allowed(message!("factor-not-begun")).at("code"))?;
    if row.is_confirmed {
        return Err(ALREADY_ON);
    }
    let secret = row.secret.clone();
    check(write, row, code).await.map_err(as_invalid)?;

    let mut write = app.write_for(actor, Action::ManageCredentials).await?;
    let codes = Vec::from_iter((0..RECOVERY_CODES).map(|_| {
        let letters = BASE32_NOPAD.encode(&rand::random::<[u8; 10]>()).to_lowercase();
        Vec::from_iter((0..4).map(|group| &letters[group * 4..][..4])).join("-")
    }));
    let switch_on = second_factor::Entity::update_many()
        .col_expr(second_factor::Column::IsConfirmed, true.into())
        .col_expr(
            second_factor::Column::RecoveryHashes,
            Vec::from_iter(codes.iter().map(|own| hash(own))).join(" ").into(),
        )
        .filter(second_factor::Column::AccountId.eq(caller.id))
        .filter(second_factor::Column::Secret.eq(secret))
        .filter(second_factor::Column::IsConfirmed.eq(false));
    if switch_on.exec(write.db()).await?.rows_affected == 0 {
        return Err(ALREADY_ON);
    }
    let own = if let Credential::Session { token_id } = caller.credential { token_id } else { 0 };
    let sessions = token::Entity::delete_many()
        .filter(token::Column::AccountId.eq(caller.id))
        .filter(token::Column::Kind.eq(TokenKind::Session));
    sessions.filter(token::Column::Id.ne(own)).exec(write.db()).await?;
    write.emit(event(caller.id, true));
    write.commit().await.map(|()| codes)
}

/// For an admin's session, or for the account's own with a code.
pub async fn remove(app: &App, actor: Actor, account_id: &str, code: Option<&str>) -> Result<Account> {
    let (caller, id) = (actor.require(Action::ManageCredentials)?, parse_id(account_id).field("accountId")?);
    let is_own = id == caller.id && (code.is_some() || !actor.allows(Action::ManageAccounts));
    if is_own {
        prove(app, id, code).await.map_err(as_invalid)?;
    }
    let mut write =
        app.write_for(actor, if is_own { Action::ManageCredentials } else { Action::ManageAccounts }).await?;
    erase(&mut write, id).await?;
    let account = find(write.db(), id).await?;
    write.commit().await.map(|()| account)
}

pub(super) async fn erase(write: &mut Write, account_id: i64) -> Result<()> {
    if find(write.db(), account_id).await?.has_second_factor {
        write.emit(event(account_id, false));
    }
    Ok(second_factor::Entity::delete_by_id(account_id).exec(write.db()).await.map(drop)?)
}

/// Spends `code` if the account has a second factor. Returns whether it has one.
pub(super) async fn prove(app: &App, account_id: i64, code: Option<&str>) -> Result<bool> {
    let confirmed =
        || second_factor::Entity::find_by_id(account_id).filter(second_factor::Column::IsConfirmed.eq(true));
    if confirmed().one(app.store.read()).await?.is_none() {
        return Ok(false);
    }
    let code = code.filter(|own| !own.trim().is_empty()).ok_or(NEEDS_CODE)?;
    let write = app.store.write(Lock::Account(account_id)).await?;
    let Some(row) = confirmed().one(write.db()).await? else { return Ok(false) };
    check(write, row, code).await.map(|()| true)
}

pub(super) const NEEDS_CODE: Error = Error::NeedsCode(message!("code-needed"));

/// Commits whether the code is right or wrong, since either is counted for all servers.
async fn check(write: Write, mut row: second_factor::Model, code: &str) -> Result<()> {
    let times = row.wrong_at.split(' ').filter_map(|own| own.parse().ok().map(Time));
    let mut wrong = Vec::from_iter(times.filter(|&at| at + WRONG_COUNTS_FOR > write.now));
    if wrong.len() >= MAX_WRONG {
        let retry_after = write.now.seconds_until(wrong[0] + WRONG_COUNTS_FOR);
        return Err(Error::RateLimited { limit: message!("api-wrong-codes"), retry_after });
    }
    let (now, typed) = (write.now.0 / STEP_MILLISECONDS, hash(code));
    let step = (now - 1..=now + 1).rfind(|&step| step > row.last_step && hash(&code_at(&row.secret, step)) == typed);
    let (used, unused): (Vec<_>, Vec<_>) = row.recovery_hashes.split(' ').partition(|own| *own == typed);
    let is_right = step.is_some() || !used.is_empty();
    wrong.extend((!is_right).then_some(write.now));
    (row.last_step, row.recovery_hashes) = (step.unwrap_or(row.last_step), unused.join(" "));
    row.wrong_at = Vec::from_iter(wrong.iter().map(|at| at.0.to_string())).join(" ");
    row.into_active_model().reset_all().update(write.db()).await?;
    write.commit().await?;
    if is_right { Ok(()) } else { Err(Error::NeedsCode(message!("code-wrong"))) }
}

fn code_at(secret: &str, step: i64) -> String {
    let key = hmac::Key::new(
        hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
        &BASE32_NOPAD.decode(secret.as_bytes()).unwrap_or_default(),
    );
    let digest = hmac::sign(&key, &step.to_be_bytes());
    let at = usize::from(digest.as_ref()[19] & 15);
    let number = u32::from_be_bytes(std::array::from_fn(|byte| digest.as_ref()[at + byte]));
    format!("{:06}", (number & 0x7fff_ffff) % 1_000_000)
}

/// A code's hash, however it is spaced or capitalised. A recovery code has 80 bits, so a plain hash is enough to store.
fn hash(code: &str) -> String {
    let plain = crate::domain::search::fold_text(code).replace(|c: char| !c.is_alphanumeric(), "");
    HEXLOWER.encode(&Sha256::digest(plain))
}

/// Someone who is signed in has only mistyped a field.
fn as_invalid(error: Error) -> Error {
    if let Error::NeedsCode(message) = error { Problem::invalid(message).at("code") } else { error }
}

fn event(account_id: i64, is_on: bool) -> Event {
    Event::account(EventType::AccountUpdated, account_id).with(Details::new().changed("secondFactor", !is_on, is_on))
}
