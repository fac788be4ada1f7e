//! API keys, which last until they are revoked.

use std::collections::HashMap;

use entity::{account, token};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, DerivePartialModel, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, Select,
};

use super::{MAX_NAME_CHARS, credentials, find, tokens};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Problem, Result, Role, Time, TokenKind, message,
        parse_id, text,
    },
    features::{App, conditions, group},
};

const MAX_KEYS: usize = 100;

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "token::Entity")]
pub struct ApiKey {
    pub id: i64,
    pub account_id: i64,
    pub name: String,
    pub role: Role,
    /// True only if both the key and its account may publish.
    #[sea_orm(from_expr = "conditions::key_may_publish()")]
    pub may_publish: bool,
    pub created_at: Time,
    pub last_used_day: Option<i64>,
}

impl ApiKey {
    pub fn last_used_on(&self) -> Option<Time> {
        self.last_used_day.map(Time::start_of_day)
    }
}

/// Returns the key and its token, which is never shown again.
pub async fn create(app: &App, actor: Actor, name: &str, role: Role, may_publish: bool) -> Result<(ApiKey, String)> {
    let account_id = actor.require(Action::ManageCredentials)?.id;
    let name = text::required(name, MAX_NAME_CHARS).field("name")?;
    let mut write = credentials::write(app, actor).await?;
    let account = find(write.db(), account_id).await?;
    if role > write.actor().signed_in()?.role {
        return Err(Error::Forbidden(message!("key-above-account")));
    }
    if all().filter(token::Column::AccountId.eq(account_id)).count(write.db()).await? >= MAX_KEYS as u64 {
        return Err(Problem::limit(MAX_KEYS, message!("too-many-keys", max = MAX_KEYS)).at("name"));
    }
    let columns = token::ActiveModel {
        name: Set(Some(name.clone())),
        role: Set(Some(role)),
        may_publish: Set(may_publish),
        ..Default::default()
    };
    let (id, token) = tokens::issue(&write, TokenKind::Key, account_id, None, columns).await?;
    let details =
        Details::new().added("name", &name).added("role", role).added("mayPublish", (!may_publish).then_some(false));
    credentials::emit(&mut write, Event::account(EventType::KeyCreated, account_id).with(details));
    let key = ApiKey {
        id,
        account_id,
        name,
        role,
        may_publish: may_publish && account.may_publish,
        created_at: write.now,
        last_used_day: None,
    };
    write.commit().await?;
    Ok((key, token))
}

/// Revokes a key, and with it the preview tokens that it made.
pub async fn revoke(app: &App, actor: Actor, id: &str) -> Result<i64> {
    let caller = actor.require(Action::ManageCredentials)?;
    let id = parse_id(id).field("id")?;
    let mut write = credentials::write(app, actor).await?;
    let key = all().filter(token::Column::Id.eq(id)).into_partial_model::<ApiKey>().one(write.db()).await?;
    let key = key.filter(|key| key.account_id == caller.id || write.actor().allows(Action::ManageAccounts));
    let key = key.ok_or(Error::NotFound("API key"))?;
    token::Entity::delete_by_id(id).exec(write.db()).await?;
    let details = Details::new().removed("name", key.name).removed("role", key.role);
    credentials::emit(&mut write, Event::account(EventType::KeyRevoked, key.account_id).with(details));
    write.commit().await?;
    Ok(id)
}

/// The keys of accounts that the caller was allowed to read, newest first.
pub async fn of_accounts(app: &App, account_ids: &[i64]) -> Result<HashMap<i64, Vec<ApiKey>>> {
    let select = all().filter(token::Column::AccountId.is_in(account_ids.iter().copied()));
    let keys = select.order_by_desc(token::Column::Id).into_partial_model().all(app.store.read()).await?;
    Ok(group(keys, |key: &ApiKey| key.account_id))
}

fn all() -> Select<token::Entity> {
    token::Entity::find().inner_join(account::Entity).filter(token::Column::Kind.eq(TokenKind::Key))
}
