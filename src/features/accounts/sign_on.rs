//! Single sign-on: finds or makes the account of a person whom the provider vouches for.

use entity::{account, identity};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, Select, SelectExt,
};

pub use super::provider::Flow;
use super::{
    Account, MAX_NAME_CHARS, address_limits,
    create::{Prepared, insert},
    email::Email,
    find,
    id_token::Person,
    provider::{Provider, refused},
    sessions::{self, Entrance, Session},
    tokens,
};
use crate::{
    domain::{Action, Actor, Client, Details, Error, Event, EventType, Result, Role, message},
    features::App,
    store::{Db, Lock, Write},
};

pub const CALLBACK_PATH: &str = "/auth/callback";

/// What the provider sends the browser back with.
pub struct Callback<'a> {
    pub state: &'a str,
    pub code: &'a str,
    pub error: &'a str,
}

/// Returns where to send the browser, and what it must keep meanwhile.
pub async fn begin(app: &App) -> Result<(String, Flow)> {
    provider(app)?.begin(&app.addresses.public.join(CALLBACK_PATH)).await
}

pub async fn finish(app: &App, client: Client, flow: Option<Flow>, callback: Callback<'_>) -> Result<Session> {
    sign_in(app, Actor::Anyone, client, vouched(app, flow, callback).await?).await
}

pub async fn with_id_token(app: &App, actor: Actor, client: Client, token: &str) -> Result<Session> {
    sign_in(app, actor, client, provider(app)?.read(token, app.clock.now()).await?).await
}

pub async fn finish_linking(app: &App, actor: Actor, flow: Option<Flow>, callback: Callback<'_>) -> Result<Account> {
    link(app, actor, vouched(app, flow, callback).await?).await
}

pub async fn link_with_id_token(app: &App, actor: Actor, token: &str) -> Result<Account> {
    actor.require(Action::ManageCredentials)?;
    link(app, actor, provider(app)?.read(token, app.clock.now()).await?).await
}

pub async fn is_linked(app: &App, account_id: i64) -> Result<bool> {
    let Some(issuer) = &app.config.oidc_issuer else { return Ok(false) };
    Ok(identities(account_id, issuer).exists(app.store.read()).await?)
}

async fn vouched(app: &App, flow: Option<Flow>, Callback { state, code, error }: Callback<'_>) -> Result<Person> {
    if !error.is_empty() {
        let name: String = error.chars().filter(|c| c.is_ascii_lowercase() || *c == '_').take(50).collect();
        let refusal = refused(&format!("the provider answered {name}"));
        return Err(if error == "access_denied" {
            Error::Unauthenticated(message!("sign-on-cancelled"))
        } else {
            refusal
        });
    }
    let flow = flow.ok_or_else(|| refused("the browser has no sign-in under way"))?;
    provider(app)?.finish(&app.addresses.public.join(CALLBACK_PATH), flow, [state, code], app.clock.now()).await
}

/// Makes `person` a way into the caller's account, whatever address the provider knows.
async fn link(app: &App, actor: Actor, person: Person) -> Result<Account> {
    let mut write = app.write_for(actor, Action::ManageCredentials).await?;
    let (caller, db) = (write.actor().signed_in()?, write.db());
    let account = find(db, caller.id).await?;
    match known(db, &person).await? {
        _ if person.is_guest => return Err(refused("the ID token was issued to another client")),
        // Signing in there would give the rights that this session is denied.
        _ if caller.role < account.role => return Err(Error::Forbidden(message!("factor-required"))),
        Some(own) if own.id == account.id => return Ok(account),
        None if !identities(account.id, &person.issuer).exists(db).await? => {
            remember(&mut write, account.id, &person).await?
        }
        _ => return Err(Error::Conflict { field: "idToken", message: message!("identity-taken") }),
    }
    write.commit().await.map(|()| account)
}

fn identities(account_id: i64, issuer: &str) -> Select<identity::Entity> {
    identity::Entity::find()
        .filter(identity::Column::AccountId.eq(account_id))
        .filter(identity::Column::Issuer.eq(issuer))
}

async fn remember(write: &mut Write, account_id: i64, person: &Person) -> Result<()> {
    let row = identity::Model { issuer: person.issuer.clone(), subject: person.subject.clone(), account_id };
    identity::Entity::insert(row.into_active_model()).exec_without_returning(write.db()).await?;
    write.emit(
        Event::account(EventType::IdentityLinked, account_id).with(Details::new().added("issuer", &person.issuer)),
    );
    Ok(())
}

fn no_account(cause: &str) -> Error {
    refused(cause);
    Error::Forbidden(message!("no-account-for-identity"))
}

fn provider(app: &App) -> Result<&Provider> {
    app.accounts.provider.as_ref().ok_or(Error::NotSetUp(message!("no-provider")))
}

async fn sign_in(app: &App, actor: Actor, client: Client, person: Person) -> Result<Session> {
    let (mut write, is_new) = match known(app.store.read(), &person).await? {
        Some(account) => (sessions::lock_for(app, account.id, account.role).await?, false),
        None if person.verified_email.is_none() => return Err(no_account("the provider has verified no address")),
        None => (app.store.write(Lock::State).await?, true),
    };
    let account = match known(write.db(), &person).await? {
        None if is_new => join(app, &mut write, actor, client, &person).await?,
        known => known.filter(|account| !account.disabled).ok_or_else(|| no_account("the account is disabled"))?,
    };
    sessions::begin(write, account, if person.is_guest { Entrance::Guest } else { Entrance::Provider }).await
}

async fn known(db: &Db, person: &Person) -> Result<Option<Account>> {
    match identity::Entity::find_by_id((person.issuer.clone(), person.subject.clone())).one(db).await? {
        Some(identity) => find(db, identity.account_id).await.map(Some),
        None => Ok(None),
    }
}

async fn join(app: &App, write: &mut Write, actor: Actor, client: Client, person: &Person) -> Result<Account> {
    let email = Email::parse(person.verified_email.as_deref().unwrap_or_default())
        .map_err(|_| no_account("the address is malformed"))?;
    let (id, was_a_strangers) = match email.holder().one(write.db()).await? {
        Some(account) => {
            if account.disabled || identities(account.id, &person.issuer).exists(write.db()).await? {
                return Err(no_account("the account with that address is disabled, or another subject's"));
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
        None => return Err(no_account("no account has that address")),
    };
    // Whoever signed up never proved the address and may be lying in wait for its owner, so their access ends.
    if was_a_strangers {
        account::ActiveModel { id: Set(id), password_hash: Set(None), signed_up: Set(false), ..Default::default() }
            .update(write.db())
            .await?;
        tokens::end_all(write, id).await?;
        super::second_factor::erase(write, id).await?;
    }
    remember(write, id, person).await?;
    find(write.db(), id).await
}
