//! Making accounts.

use anyhow::Context;
use entity::account;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{
    Account, MAX_NAME_CHARS,
    email::Email,
    find,
    passwords::Password,
    sessions::{self, Session},
};
use crate::{
    domain::{Actor, Error, Field, Result, Role, message, parse_all, text},
    features::App,
    store::{Lock, Write, sql},
};

pub struct NewAccount {
    pub email: String,
    pub name: String,
    pub password: String,
}

pub struct FirstAdmin {
    pub email: String,
    /// Present where we made it up, and so must show it.
    pub generated_password: Option<String>,
}

/// An account that is ready to be stored.
pub(super) struct Prepared {
    pub email: Email,
    pub name: String,
    pub password_hash: Option<String>,
}

pub async fn create(app: &App, actor: Actor, new: NewAccount, role: Role) -> Result<Account> {
    actor.require_session(Role::Admin)?;
    let prepared = new.prepare(app).await?;
    let write = app.store.write(Lock::State).await?;
    let account = insert(&write, prepared, role).await?;
    write.commit().await?;
    Ok(account)
}

pub async fn sign_up(app: &App, new: NewAccount) -> Result<Session> {
    if !app.config.signup {
        return Err(Error::Forbidden(message!("sign-up-closed")));
    }
    let prepared = new.prepare(app).await?;
    let write = app.store.write(Lock::State).await?;
    let account = insert(&write, prepared, Role::Reader).await?;
    sessions::begin(write, account).await
}

/// Does nothing once any account exists.
pub async fn create_first_admin(app: &App) -> anyhow::Result<Option<FirstAdmin>> {
    if super::any(app).await? {
        return Ok(None);
    }
    let given = app.config.admin_password.as_ref().map(|secret| secret.expose()).filter(|text| !text.is_empty());
    let password = given.map_or_else(|| Alphanumeric.sample_string(&mut rand::rng(), 24), str::to_owned);
    let new = NewAccount { email: app.config.admin_email.clone(), name: "Admin".into(), password: password.clone() };
    let prepared = new.prepare(app).await.context("PERENE_ADMIN_EMAIL or PERENE_ADMIN_PASSWORD cannot be used")?;
    let write = app.store.write(Lock::State).await?;
    if write.exists(sql!("FROM accounts")).await? {
        return Ok(None);
    }
    let email = insert(&write, prepared, Role::Admin).await?.email;
    write.commit().await?;
    Ok(Some(FirstAdmin { email, generated_password: given.is_none().then_some(password) }))
}

impl NewAccount {
    async fn prepare(self, app: &App) -> Result<Prepared> {
        parse_all! {
            email = Email::parse(&self.email).field("email"),
            name = text::required(&self.name, MAX_NAME_CHARS).field("name"),
            password = Password::parse(&self.password).field("password"),
        }
        Ok(Prepared { email, name, password_hash: Some(app.accounts.hasher.hash(password).await?) })
    }
}

pub(super) async fn insert(write: &Write, prepared: Prepared, role: Role) -> Result<Account> {
    prepared.email.ensure_free(write, None).await?;
    let row = account::ActiveModel {
        email: Set(prepared.email.spelled),
        email_key: Set(prepared.email.key),
        name: Set(prepared.name),
        role: Set(role.as_str().into()),
        password_hash: Set(prepared.password_hash),
        disabled: Set(false),
        created_at: Set(write.now.0),
        ..Default::default()
    };
    find(write, account::Entity::insert(row).exec(&**write).await?.last_insert_id).await
}
