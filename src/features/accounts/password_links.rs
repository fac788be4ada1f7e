//! Links by which people set their own password.

use std::time::Duration;

use entity::{account, mail, token};
use sea_orm::{ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, sea_query::ExprTrait};

use super::{
    credentials, find,
    passwords::{self, Password},
    second_factor,
    sessions::{self, Entrance, Session},
    tokens,
};
use crate::{
    domain::{
        Action, Actor, Details, Error, Event, EventType, Field, Problem, Result, Role, Time, TokenKind, message,
        parse_id,
    },
    features::{App, callers::Holder},
    store::{Lock, Write},
};

pub(super) const INVITATION_LIFE: Duration = Duration::from_secs(3 * 24 * 60 * 60);
const SPENT: Error = Error::Unauthenticated(message!("password-link-spent"));

pub struct PasswordLink {
    pub(super) token_id: i64,
    pub url: String,
    pub expires_at: Time,
}

pub async fn create(app: &App, actor: Actor, account_id: &str) -> Result<PasswordLink> {
    actor.require(Action::ManageAccounts)?;
    passwords::ensure_on(app)?;
    let id = parse_id(account_id).field("accountId")?;
    let mut write = app.write_for(actor, Action::ManageAccounts).await?;
    let account = find(write.db(), id).await?;
    if account.awaits_invitation {
        account::ActiveModel { id: Set(id), disabled: Set(false), awaits_invitation: Set(false), ..Default::default() }
            .update(write.db())
            .await?;
        write.emit(Event::account(EventType::AccountUpdated, id).with(Details::new().changed("disabled", true, false)));
    } else if account.disabled {
        return Err(Problem::not_allowed(message!("account-is-disabled")).at("accountId"));
    }
    tokens::end_password_links(&write, id).await?;
    let link = issue(app, &write, id, write.actor().account_id(), INVITATION_LIFE).await?;
    write.emit(
        Event::account(EventType::PasswordLinkCreated, id).with(Details::new().added("expiresAt", link.expires_at)),
    );
    write.commit().await.map(|()| link)
}

pub(super) async fn issue(
    app: &App,
    write: &Write,
    account_id: i64,
    issuer_id: Option<i64>,
    life: Duration,
) -> Result<PasswordLink> {
    let expires_at = write.now + life;
    let (token_id, token) = tokens::issue(
        write,
        TokenKind::Password,
        account_id,
        Some(expires_at),
        token::ActiveModel { issuer_id: Set(issuer_id), ..Default::default() },
    )
    .await?;
    let template =
        app.config.password_url.clone().unwrap_or_else(|| app.addresses.public.join("/admin/password?token={token}"));
    Ok(PasswordLink { token_id, url: template.replace("{token}", &token), expires_at })
}

/// Checks a link's token without spending it, since mail scanners open links.
pub async fn needs_code(app: &App, token: &str) -> Result<bool> {
    Ok(find(app.store.read(), check(app, token).await?.account_id).await?.has_second_factor)
}

async fn check(app: &App, token: &str) -> Result<Holder> {
    passwords::ensure_on(app)?;
    tokens::holder(app, token, &[TokenKind::Password]).await?.ok_or(SPENT)
}

pub async fn reset(app: &App, token: &str, password: &str, code: Option<&str>) -> Result<Session> {
    let Holder { id: token_id, account_id: id, .. } = check(app, token).await?;
    let password = Password::parse(password).field("password")?;
    let had_factor = second_factor::prove(app, id, code).await?;
    let hash = app.accounts.hasher.hash(password).await?;
    let mut write = app.store.write(Lock::State).await?;
    // The account's row is updated first, since that waits for whatever a reader does under their own lock.
    account::ActiveModel { id: Set(id), password_hash: Set(Some(hash)), ..Default::default() }
        .update(write.db())
        .await?;
    Holder::by_id(&write, token_id).await?.ok_or(SPENT)?;
    let account = find(write.db(), id).await?;
    if account.has_second_factor && !had_factor {
        return Err(second_factor::NEEDS_CODE);
    }
    // Staff keep their API keys, since their sites run on them.
    if account.role == Role::Reader {
        tokens::end_all(&write, id).await?
    } else {
        tokens::end_all_but_keys(&write, id).await?
    }
    mail::Entity::delete_many()
        .filter(mail::Column::AccountId.eq(id))
        .filter(mail::Column::Attempts.eq(0).or(mail::Column::Failure.is_not_null()))
        .exec(write.db())
        .await?;
    write.act_as(sessions::in_session(id, account.role, 0), None);
    credentials::emit(&mut write, Event::account(EventType::PasswordChanged, id));
    sessions::begin(write, account, Entrance::Password).await
}
