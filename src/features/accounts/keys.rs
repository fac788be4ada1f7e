//! API keys, which last until they are revoked.

use std::collections::HashMap;

use entity::token;
use sea_orm::{ActiveValue::Set, FromQueryResult};

use super::{
    MAX_NAME_CHARS, find,
    tokens::{self, Kind},
};
use crate::{
    domain::{Actor, Error, Field, Problem, Result, Role, Time, message, parse_id, text},
    features::{App, group},
    store::{Lock, Sql, sql},
};

const MAX_KEYS: usize = 100;

#[derive(Clone, Debug, FromQueryResult)]
pub struct ApiKey {
    pub id: i64,
    pub account_id: i64,
    pub name: String,
    pub role: Role,
    pub created_at: Time,
}

/// Returns the key and its token, which is never shown again.
pub async fn create(app: &App, actor: Actor, name: &str, role: Role) -> Result<(ApiKey, String)> {
    let account_id = actor.require_session(Role::Reader)?.id;
    let name = text::required(name, MAX_NAME_CHARS).field("name")?;
    let write = app.store.write(Lock::Account(account_id)).await?;
    if role > find(&write, account_id).await?.role {
        return Err(Error::Forbidden(message!("key-above-account")));
    }
    let keys = sql!("FROM tokens WHERE account_id = ? AND kind = ?", account_id, Kind::Key.as_str());
    if write.count(keys).await? >= MAX_KEYS as i64 {
        return Err(Problem::limit(MAX_KEYS, message!("too-many-keys", max = MAX_KEYS)).at("name"));
    }
    let details = token::ActiveModel {
        name: Set(Some(name.clone())),
        role: Set(Some(role.as_str().into())),
        ..Default::default()
    };
    let (id, token) = tokens::issue(&write, Kind::Key, account_id, None, details).await?;
    let key = ApiKey { id, account_id, name, role, created_at: write.now };
    write.commit().await?;
    Ok((key, token))
}

pub async fn revoke(app: &App, actor: Actor, id: &str) -> Result<i64> {
    let caller = actor.require_session(Role::Reader)?;
    let id = parse_id(id).field("id")?;
    let write = app.store.write(Lock::Nothing).await?;
    let delete = sql!(
        "DELETE FROM tokens WHERE id = ? AND kind = ? AND (account_id = ? OR ?)",
        id,
        Kind::Key.as_str(),
        caller.id,
        actor.is(Role::Admin),
    );
    if write.run(delete).await? == 0 {
        return Err(Error::NotFound("API key"));
    }
    write.commit().await?;
    Ok(id)
}

/// The keys of accounts that the caller was allowed to read, newest first.
pub async fn of_accounts(app: &App, account_ids: &[i64]) -> Result<HashMap<i64, Vec<ApiKey>>> {
    let select = sql!(
        "SELECT id, account_id, name, role, created_at FROM tokens WHERE account_id IN ? AND kind = ? ORDER BY id DESC",
        Sql::list(account_ids.iter().copied()),
        Kind::Key.as_str(),
    );
    Ok(group(app.store.read().all(select).await?, |key: &ApiKey| key.account_id))
}
