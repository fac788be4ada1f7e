//! Making accounts.

use anyhow::Context;
use entity::account;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{
    Account, MAX_NAME_CHARS, address_limits,
    email::Email,
    grants::{self, Grants},
    mail,
    passwords::{self, Password},
    read,
    sessions::{self, Entrance, Session},
};
use crate::{
    domain::{
        Action, Actor, Client, Details, Error, Event, EventType, Field, Locale, Result, Role, message, parse_all, text,
    },
    features::App,
    store::{Lock, Write},
};

pub struct NewAccount {
    pub email: String,
    pub name: String,
    pub password: Option<String>,
}

pub struct FirstAdmin {
    pub email: String,
    /// The password, if it was generated here and so must be shown.
    pub generated_password: Option<String>,
}

/// An account that is ready to be stored.
pub(super) struct Prepared {
    pub email: Email,
    pub name: String,
    pub password_hash: Option<String>,
    pub grants: Grants,
    pub signed_up: bool,
    pub awaits_invitation: bool,
}

pub async fn create(app: &App, actor: Actor, new: NewAccount, role: Role, given: Grants) -> Result<Account> {
    actor.require(Action::ManageAccounts)?;
    let may_publish = given.may_publish.unwrap_or(true);
    parse_all! { _parts = new.parse(), _locales = given.locales(), _fits = grants::ensure_fits(role, may_publish) }
    let prepared = Prepared { grants: given, ..new.prepare(app).await? };
    let mut write = app.write_for(actor, Action::ManageAccounts).await?;
    let account = insert(&mut write, prepared, role).await?;
    mail::invite(app, &write, &account).await?;
    write.commit().await?;
    Ok(account)
}

pub async fn sign_up(app: &App, actor: Actor, client: Client, new: NewAccount) -> Result<Session> {
    if !app.config.signup {
        return Err(Error::Forbidden(message!("sign-up-closed")));
    }
    passwords::ensure_on(app)?;
    new.parse()?;
    address_limits::spend_sign_up(app, actor, client)?;
    let prepared = Prepared { signed_up: true, ..new.prepare(app).await? };
    let mut write = app.store.write(Lock::State).await?;
    let account = insert(&mut write, prepared, Role::Reader).await?;
    sessions::begin(write, account, Entrance::Password).await
}

/// Creates an admin from the settings, unless any account exists.
pub async fn create_first_admin(app: &App) -> anyhow::Result<Option<FirstAdmin>> {
    if super::any(app).await? {
        return Ok(None);
    }
    let given = app.config.admin_password.as_ref().map(|secret| secret.expose()).filter(|text| !text.is_empty());
    let password = given.map_or_else(|| Alphanumeric.sample_string(&mut rand::rng(), 24), str::to_owned);
    let new =
        NewAccount { email: app.config.admin_email.clone(), name: "Admin".into(), password: Some(password.clone()) };
    let prepared = new.prepare(app).await.context("PERENE_ADMIN_EMAIL or PERENE_ADMIN_PASSWORD cannot be used")?;
    let mut write = app.write_as(Actor::OPERATOR, Lock::State).await?;
    if read::any_in(write.db()).await? {
        return Ok(None);
    }
    let email = insert(&mut write, prepared, Role::Admin).await?.email;
    write.commit().await?;
    Ok(Some(FirstAdmin { email, generated_password: given.is_none().then_some(password) }))
}

impl Prepared {
    pub fn new(email: Email, name: String, password_hash: Option<String>) -> Self {
        Self { email, name, password_hash, grants: Grants::default(), signed_up: false, awaits_invitation: false }
    }
}

impl NewAccount {
    fn parse(&self) -> Result<(Email, String, Option<Password>)> {
        parse_all! {
            email = Email::parse(&self.email).field("email"),
            name = text::required(&self.name, MAX_NAME_CHARS).field("name"),
            password = self.password.as_deref().map(Password::parse).field("password"),
        }
        Ok((email, name, password))
    }

    async fn prepare(self, app: &App) -> Result<Prepared> {
        let (email, name, password) = self.parse()?;
        let Some(password) = password else { return Ok(Prepared::new(email, name, None)) };
        Ok(Prepared::new(email, name, Some(app.accounts.hasher.hash(password).await?)))
    }
}

pub(super) async fn insert(write: &mut Write, prepared: Prepared, role: Role) -> Result<Account> {
    prepared.email.ensure_free(write.db(), None).await?;
    let may_publish = prepared.grants.may_publish.unwrap_or(true);
    let translates = prepared.grants.locales()?.unwrap_or_default();
    let translates_only = prepared.grants.translates_only.unwrap_or(false);
    let row = account::ActiveModel {
        email: Set(prepared.email.spelled),
        email_key: Set(prepared.email.key),
        name: Set(prepared.name),
        role: Set(role),
        password_hash: Set(prepared.password_hash),
        disabled: Set(prepared.awaits_invitation),
        awaits_invitation: Set(prepared.awaits_invitation),
        may_publish: Set(may_publish),
        translates_only: Set(translates_only),
        created_at: Set(write.now),
        signed_up: Set(prepared.signed_up),
        ..Default::default()
    };
    let id = account::Entity::insert(row).exec(write.db()).await?.last_insert_id;
    let details = Details::new()
        .added("role", role)
        .added("disabled", prepared.awaits_invitation.then_some(true))
        .added("mayPublish", (!may_publish).then_some(false))
        .changed("translates", Vec::<Locale>::new(), &translates)
        .added("translatesOnly", translates_only.then_some(true));
    write.emit(Event::account(EventType::AccountCreated, id).with(details));
    grants::set_locales(write, id, translates).await?;
    read::find(write.db(), id).await
}
