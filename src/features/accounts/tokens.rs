//! Bearer tokens: random, and stored only as hashes.

use std::sync::PoisonError;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use entity::token;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter};
use sha2::{Digest, Sha256};

use crate::{
    domain::{Actor, EditScope, Result, Time, TokenKind},
    features::{
        App,
        callers::{Holder, INVALID_TOKEN},
    },
    store::{Lock, Write},
};

/// 40 letters and digits are 238 bits, so a plain hash is enough to store.
const RANDOM_CHARS: usize = 40;

/// A token's prefix names its kind, which also lets secret scanners find a leaked one.
pub fn is_of_kind(token: &str, kind: TokenKind) -> bool {
    let random = token.strip_prefix("perene_").and_then(|rest| rest.strip_prefix(<&str>::from(kind)));
    random.is_some_and(|random| random.len() == 1 + RANDOM_CHARS)
}

pub async fn authenticate(app: &App, token: &str) -> Result<Actor> {
    let holder = holder(app, token, &[TokenKind::Session, TokenKind::Key]).await?;
    let holder = holder.ok_or(INVALID_TOKEN)?;
    // The caches catch up first, so that a caller who is answered from them is never behind any server's write.
    if holder.actor().edit_scope() == EditScope::None && app.config.cache_mb > 0 {
        app.store.freshness().catch_up(app.store.read(), holder.last_event).await?;
    }
    if holder.kind == TokenKind::Key && holder.last_used_day < Some(app.clock.now().day()) {
        app.accounts.used_keys.lock().unwrap_or_else(PoisonError::into_inner).insert(holder.id);
    }
    Ok(holder.actor())
}

pub async fn holder(app: &App, token: &str, kinds: &[TokenKind]) -> Result<Option<Holder>> {
    if !kinds.iter().any(|&kind| is_of_kind(token, kind)) {
        return Ok(None);
    }
    Ok(Holder::by_hash(app.store.read(), &hash(token), app.clock.now())
        .await?
        .map(|own| own.under(app.config.second_factor)))
}

/// Stores a new token, with the further `columns` that are set, and returns its id and its only clear copy.
pub async fn issue(
    write: &Write,
    kind: TokenKind,
    account_id: i64,
    expires_at: Option<Time>,
    columns: token::ActiveModel,
) -> Result<(i64, String)> {
    let token = format!("perene_{kind}_{}", Alphanumeric.sample_string(&mut rand::rng(), RANDOM_CHARS));
    let row = token::ActiveModel {
        account_id: Set(account_id),
        kind: Set(kind),
        hash: Set(hash(&token)),
        created_at: Set(write.now),
        expires_at: Set(expires_at),
        ..columns
    };
    Ok((token::Entity::insert(row).exec(write.db()).await?.last_insert_id, token))
}

/// Ends an account's tokens except its API keys, when it gets a new password or is disabled.
pub(in crate::features) async fn end_all_but_keys(write: &Write, account_id: i64) -> Result<()> {
    let tokens = token::Entity::delete_many().filter(token::Column::AccountId.eq(account_id));
    tokens.filter(token::Column::Kind.ne(TokenKind::Key)).exec(write.db()).await?;
    Ok(())
}

pub(super) async fn end_password_links(write: &Write, account_id: i64) -> Result<()> {
    let tokens = token::Entity::delete_many().filter(token::Column::AccountId.eq(account_id));
    Ok(tokens.filter(token::Column::Kind.eq(TokenKind::Password)).exec(write.db()).await.map(drop)?)
}

pub(in crate::features) async fn end_all(write: &Write, account_id: i64) -> Result<()> {
    Ok(token::Entity::delete_many().filter(token::Column::AccountId.eq(account_id)).exec(write.db()).await.map(drop)?)
}

/// Stores the day on which keys were used. It runs apart from requests, so that a read never waits for a writer.
pub async fn note_used_keys(app: &App) -> Result<()> {
    let used = std::mem::take(&mut *app.accounts.used_keys.lock().unwrap_or_else(PoisonError::into_inner));
    for id in used {
        let write = app.store.write(Lock::Nothing).await?;
        let update = token::Entity::update_many().col_expr(token::Column::LastUsedDay, write.now.day().into());
        update.filter(token::Column::Id.eq(id)).exec(write.db()).await?;
        write.commit().await?;
    }
    Ok(())
}

pub async fn forget_expired(write: &Write) -> Result<u64> {
    Ok(token::Entity::delete_many()
        .filter(token::Column::ExpiresAt.lte(write.now))
        .exec(write.db())
        .await?
        .rows_affected)
}

fn hash(token: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}
