//! Mails with invitations and password resets. Each is queued in a write, then sent and retried in the background.

use entity::{account, identity, mail, token};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, SelectExt,
    sea_query::ExprTrait,
};

use super::{
    Account, address_limits,
    email::Email,
    find,
    password_links::{self, INVITATION_LIFE, PasswordLink},
    passwords,
    smtp::{self, Letter},
};
use crate::{
    domain::{Action, Actor, Client, DAY, Error, Field, HOUR, Language, Preference, Problem, Result, message},
    features::App,
    store::{Lock, Write, outbox},
};

const RESETS_AN_HOUR: u64 = 3;
const MAILS_IN_ROUND: u64 = 20;
/// How long a mail that failed is shown to admins.
const DAYS_FAILURE_KEPT: u32 = 30;

pub type Mail = mail::Model;

/// Queues a reset link, with the same work for known and unknown addresses. Whether to send it is decided later.
pub async fn request_reset(
    app: &App,
    actor: Actor,
    client: Client,
    email: &str,
    language: Option<&Language>,
) -> Result<()> {
    passwords::ensure_on(app)?;
    if !app.has_mail() {
        return Err(Error::NotSetUp(message!("no-mail")));
    }
    let email = Email::parse(email).field("email")?;
    address_limits::spend_mail(app, actor, client)?;
    let write = app.store.write(Lock::Nothing).await?;
    queue(&write, email.holder_id(write.db()).await?, false, language.map(|own| own.tag.into())).await?;
    write.commit().await
}

/// Whether an invitation is the way in for this account.
pub fn can_invite(app: &App, account: &Account) -> bool {
    app.has_mail() && !account.has_password && !account.disabled && smtp::can_reach(&account.email)
}

/// Queues an invitation in place of any earlier mail, in the language of the admin's console.
pub(super) async fn invite(app: &App, write: &Write, account: &Account) -> Result<()> {
    mail::Entity::delete_many().filter(mail::Column::AccountId.eq(account.id)).exec(write.db()).await?;
    if !can_invite(app, account) {
        return Ok(());
    }
    let admin = account::Entity::find_by_id(write.actor().signed_in()?.id);
    let language: Option<Option<String>> = write.db().value(admin, account::Column::Language).await?;
    queue(write, Some(account.id), true, language.flatten()).await
}

/// The last mail of each of these accounts, where it failed.
pub async fn failed(app: &App, actor: Actor, account_ids: &[i64]) -> Result<Vec<Mail>> {
    actor.require(Action::ReadAccounts)?;
    let own = mail::Entity::find().filter(mail::Column::AccountId.is_in(account_ids.iter().copied()));
    let mut last =
        own.order_by_asc(mail::Column::AccountId).order_by_desc(mail::Column::Id).all(app.store.read()).await?;
    last.dedup_by_key(|own| own.account_id);
    last.retain(|own| own.failure.is_some());
    Ok(last)
}

pub async fn send_again(app: &App, actor: Actor, account_id: i64) -> Result<()> {
    let write = app.write_for(actor, Action::ManageAccounts).await?;
    let own = mail::Column::AccountId.eq(account_id);
    let last = mail::Entity::find()
        .filter(own.clone())
        .order_by_desc(mail::Column::Id)
        .one(write.db())
        .await?
        .ok_or(Error::NotFound("mail"))?;
    if find(write.db(), account_id).await?.disabled {
        return Err(Problem::not_allowed(message!("account-is-disabled")).at("accountId"));
    }
    mail::Entity::delete_many().filter(own).exec(write.db()).await?;
    queue(&write, Some(account_id), last.is_invitation, last.language).await?;
    write.commit().await
}

async fn queue(write: &Write, account_id: Option<i64>, is_invitation: bool, language: Option<String>) -> Result<()> {
    let row = mail::ActiveModel {
        account_id: Set(account_id),
        is_invitation: Set(is_invitation),
        language: Set(language),
        attempts: Set(0),
        next_attempt_at: Set(Some(write.now)),
        created_at: Set(write.now),
        issuer_id: Set(write.actor().account_id()),
        ..Default::default()
    };
    Ok(mail::Entity::insert(row).exec_without_returning(write.db()).await.map(drop)?)
}

/// Sends the mails that are due. Any number of servers may run this at once.
pub async fn send_due(app: &App) -> Result<()> {
    let Some(mailer) = &app.accounts.mailer else { return Ok(()) };
    let due =
        mail::Entity::find().filter(mail::Column::NextAttemptAt.lte(app.clock.now())).order_by_asc(mail::Column::Id);
    for mail in due.limit(MAILS_IN_ROUND).all(app.store.watch()).await? {
        let Some((to, link)) = lease(app, &mail).await? else { continue };
        let host = app.addresses.public.host().to_string();
        let failure = mailer.send(&host, letter(&host, &mail, &to, &link.url)).await.err();
        let write = app.store.write(Lock::Nothing).await?;
        let too_late = mail.created_at + if mail.is_invitation { DAY } else { HOUR };
        let is_passing = failure.as_ref().is_some_and(|own| !own.is_permanent);
        let retry_at = Some(outbox::retry_at(write.now, mail.attempts)).filter(|&at| is_passing && at < too_late);
        let cause = failure.as_ref().map(|own| own.cause.replace(char::is_control, " "));
        let outcome =
            mail::ActiveModel { next_attempt_at: Set(retry_at), failure: Set(cause.clone()), ..Default::default() };
        mail::Entity::update_many().set(outcome).filter(mail::Column::Id.eq(mail.id)).exec(write.db()).await?;
        if let Some(failure) = failure {
            tracing::warn!(account_id = to.id, cause, will_retry = retry_at.is_some(), "a mail was not sent");
            if !failure.may_have_arrived {
                token::Entity::delete_by_id(link.token_id).exec(write.db()).await?;
            }
        }
        write.commit().await?;
        if is_passing {
            break;
        }
    }
    Ok(())
}

fn letter<'a>(host: &str, mail: &Mail, to: &'a account::Model, url: &str) -> Letter<'a> {
    let wanted = Preference::of_header(mail.language.as_ref().or(to.language.as_ref()).map(String::as_bytes));
    let language = wanted.language(Language::of_console());
    let words =
        if mail.is_invitation { message!("mail-invitation", host = host) } else { message!("mail-reset", host = host) };
    let [before, after] = ["before", "after"].map(|part| language.variant(&words, part).unwrap_or_default());
    Letter {
        name: &to.name,
        email: &to.email,
        subject: language.say(&words),
        text: format!("{before}\n\n{url}\n\n{after}\n"),
    }
}

pub async fn forget_old(write: &Write) -> Result<u64> {
    let is_older = |days| mail::Column::CreatedAt.lte(write.now - DAY * days);
    let is_old = is_older(1).and(mail::Column::Failure.is_null()).or(is_older(DAYS_FAILURE_KEPT));
    Ok(mail::Entity::delete_many().filter(is_old).exec(write.db()).await?.rows_affected)
}

/// Claims a mail and issues its link. `None` where another server has the mail, or it is not to be sent.
async fn lease(app: &App, mail: &mail::Model) -> Result<Option<(account::Model, PasswordLink)>> {
    let write = app.store.write(mail.account_id.map_or(Lock::Nothing, Lock::Account)).await?;
    let to = recipient(&write, mail).await?;
    if !outbox::lease::<mail::Entity>(&write, mail.id).await? {
        return Ok(None);
    }
    let Some(to) = to else {
        mail::Entity::delete_by_id(mail.id).exec(write.db()).await?;
        return write.commit().await.map(|()| None);
    };
    let link = password_links::issue(
        app,
        &write,
        to.id,
        mail.issuer_id,
        if mail.is_invitation { INVITATION_LIFE } else { HOUR },
    )
    .await?;
    outbox::set_next_attempt::<mail::Entity>(&write, mail.id, Some(write.now + smtp::PATIENCE + outbox::PATIENCE))
        .await?;
    write.commit().await.map(|()| Some((to, link)))
}

async fn recipient(write: &Write, mail: &mail::Model) -> Result<Option<account::Model>> {
    let Some(id) = mail.account_id else { return Ok(None) };
    let resets =
        mail::Entity::find().filter(mail::Column::AccountId.eq(id)).filter(mail::Column::IsInvitation.eq(false));
    let earlier =
        resets.filter(mail::Column::Attempts.gt(0)).filter(mail::Column::CreatedAt.gt(mail.created_at - HOUR));
    let is_too_many = !mail.is_invitation && mail.attempts == 0 && earlier.count(write.db()).await? >= RESETS_AN_HOUR;
    // A provider-only account gets no link: a password would bypass the provider, and outlast a dismissal there.
    let has_identity = identity::Entity::find().filter(identity::Column::AccountId.eq(id)).exists(write.db()).await?;
    let account = account::Entity::find_by_id(id).one(write.db()).await?;
    Ok(account
        .filter(|account| !account.disabled && !is_too_many && (account.password_hash.is_some() || !has_identity)))
}
