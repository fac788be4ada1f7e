//! Reading accounts.

use std::collections::HashMap;

use sea_orm::FromQueryResult;

use super::email::Email;
use crate::{
    domain::{Actor, Cursor, Error, Field, Page, PageRequest, Result, Role, Time, parse_id},
    features::App,
    store::{Db, Direction, Sql, keyset, sql},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct Account {
    pub id: i64,
    pub email: String,
    pub name: String,
    pub role: Role,
    pub disabled: bool,
    pub created_at: Time,
}

/// What anyone may know of an account.
#[derive(Clone, Debug, FromQueryResult)]
pub struct Author {
    pub id: i64,
    pub name: String,
}

impl From<Account> for Author {
    fn from(account: Account) -> Self {
        Self { id: account.id, name: account.name }
    }
}

pub async fn viewer(app: &App, actor: Actor) -> Result<Option<Account>> {
    let Some(caller) = actor.caller() else { return Ok(None) };
    find(app.store.read(), caller.id).await.map(Some)
}

pub async fn list(app: &App, actor: Actor, page: PageRequest) -> Result<Page<Account>> {
    actor.require(Role::Admin)?;
    let window = page.parse("accounts")?;
    let rows = app.store.read().all(select(sql!("TRUE ?", keyset(&window, "id", "id", Direction::Descending)))).await?;
    Ok(window.page(rows, |account: &Account| Cursor::by_id(account.id)))
}

pub async fn by_id(app: &App, actor: Actor, id: &str) -> Result<Account> {
    actor.require(Role::Admin)?;
    find(app.store.read(), parse_id(id).field("id")?).await
}

pub async fn authors(app: &App, ids: &[i64]) -> Result<HashMap<i64, Author>> {
    let select = sql!("SELECT id, name FROM accounts WHERE id IN ?", Sql::list(ids.iter().copied()));
    Ok(app.store.read().all::<Author>(select).await?.into_iter().map(|author| (author.id, author)).collect())
}

/// A database without an account holds nothing else either.
pub async fn any(app: &App) -> Result<bool> {
    app.store.read().exists(sql!("FROM accounts")).await
}

/// For the command line, which needs no token.
pub async fn by_email(app: &App, email: &str) -> Result<Option<Account>> {
    let Ok(email) = Email::parse(email) else { return Ok(None) };
    app.store.read().one(select(sql!("email_key = ?", email.key))).await
}

/// For the command line, which needs no token.
pub async fn first_admin(app: &App) -> Result<Option<Account>> {
    let admins = sql!("role = ? AND NOT disabled ORDER BY id LIMIT 1", Role::Admin.as_str());
    app.store.read().one(select(admins)).await
}

pub async fn find(db: &Db, id: i64) -> Result<Account> {
    db.one(select(sql!("id = ?", id))).await?.ok_or(Error::NotFound("account"))
}

fn select(condition: Sql) -> Sql {
    sql!("SELECT id, email, name, role, disabled, created_at FROM accounts WHERE ?", condition)
}
