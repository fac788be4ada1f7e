//! Single sign-on: finds or makes the account of a person whom the provider vouches for.

use entity::{account, identity};
use sea_orm::{ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, SelectExt};

pub use super::provider::Flow;
use super::{
    Account, MAX_NAME_CHARS, address_limits,
    create::{Prepared, insert},
    email::Email,
    find,
    provider::{Person, Provider},
    sessions::{self, Session},
    tokens,
};
use crate::{
    domain::{Actor, Client, Details, Error, Event, EventType, Result, Role, message},
    features::App,
    store::{Db, Lock, Write},
};

pub const CALLBACK_PATH: &str = "/auth/callback";
const NO_ACCOUNT: Error = Error::Forbidden(message!("no-account-for-identity"));

/// Returns where to send the browser, and what it must keep meanwhile.
pub async fn begin(app: &App) -> Result<(String, Flow)> {
    provider(app)?.begin(app.addresses.public.join(CALLBACK_PATH)).await
}

pub async fn finish(app: &App, client: Client, flow: Flow, state: &str, code: &str) -> Result<Session> {
    let person =
        provider(app)?.finish(app.addresses.public.join(CALLBACK_PATH), flow, [state, code], app.clock.now()).await?;
    sign_in(app, Actor::Anyone, client, person).await
}

pub async fn with_id_token(app: &App, actor: Actor, client: Client, token: &str) -> Result<Session> {
    sign_in(app, actor, client, provider(app)?.read(token, app.clock.now()).await?).await
}

fn provider(app: &App) -> Result<&Provider> {
    app.accounts.provider.as_ref().ok_or(Error::NotSetUp(message!("no-provider")))
}

async fn sign_in(app: &App, actor: Actor, client: Client, person: Person) -> Result<Session> {
    let (mut write, is_new) = match known(app.store.read(), &person).await? {
        Some(account) => (sessions::lock_for(app, account.id, account.role).await?, false),
        None if person.verified_email.is_none() => return Err(NO_ACCOUNT),
        None => (app.store.write(Lock::State).await?, true),
    };
    let account = match known(write.db(), &person).await? {
        None if is_new => join(app, &mut write, actor, client, &person).await?,
        known => known.filter(|account| !account.disabled).ok_or(NO_ACCOUNT)?,
    };
    sessions::begin(write, account, person.is_guest.then_some(Role::Reader)).await
}

async fn known(db: &Db, person: &Person) -> Result<Option<Account>> {
    match identity::Entity::find_by_id((person.issuer.clone(), person.subject.clone())).one(db).await? {
        Some(identity) => find(db, identity.account_id).await.map(Some),
        None => Ok(None),
    }
}

async fn join(app: &App, write: &mut Write, actor: Actor, client: Client, person: &Person) -> Result<Account> {
    let email = Email::parse(person.verified_email.as_deref().unwrap_or_default()).or(Err(NO_ACCOUNT))?;
    let (id, was_a_strangers) = match email.holder().one(write.db()).await? {
        Some(account) => {
            let held = identity::Entity::find()
                .filter(identity::Column::AccountId.eq(account.id))
                .filter(identity::Column::Issuer.eq(&person.issuer));
            if account.disabled || held.exists(write.db()).await? {
                return Err(NO_ACCOUNT);
            }
            (account.id, account.signed_up)
        }
        None if app.config.signup => {
            address_limits::spend_sign_up(app, actor, client)?;
            let name = person
                .name
                .as_deref()
                .filter(|name| !name.trim().is_empty())
                .or(email.spelled.split('@').next())
                .unwrap_or_default();
            let name = name.trim().chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
            (insert(write, Prepared::new(email, name, None), Role::Reader).await?.id, false)
        }
        None => return Err(NO_ACCOUNT),
    };
    // Whoever signed up never proved the address and may be lying in wait for its owner, so their access ends.
    if was_a_strangers {
        account::ActiveModel { id: Set(id), password_hash: Set(None), signed_up: Set(false), ..Default::default() }
            .update(write.db())
            .await?;
        tokens::end_all(write, id).await?;
    }
    let row = identity::Model { issuer: person.issuer.clone(), subject: person.subject.clone(), account_id: id };
    identity::Entity::insert(row.into_active_model()).exec_without_returning(write.db()).await?;
    write.emit(Event::account(EventType::IdentityLinked, id).with(Details::new().added("issuer", &person.issuer)));
    find(write.db(), id).await
}
