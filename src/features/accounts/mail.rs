//! Mails with invitations and password resets. Each is queued in a write, then sent and retried in the background.

use anyhow::{Context, anyhow};
use entity::{account, identity, mail, token};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Tokio1Executor,
    message::{Mailbox, header::ContentType},
};
use sea_orm::{
    ActiveValue::{NotSet, Set},
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, SelectExt,
};

use super::{
    address_limits,
    email::Email,
    password_links::{self, INVITATION_LIFE, PasswordLink},
    passwords,
};
use crate::{
    config::Config,
    domain::{Actor, Client, DAY, Error, Field, HOUR, Language, Preference, Result, message},
    features::{App, outbound},
    store::{
        Lock, Write,
        outbox::{self, PATIENCE},
    },
};

const RESETS_AN_HOUR: u64 = 3;
const MAILS_IN_ROUND: u64 = 20;

pub(super) struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub(super) fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        if config.smtp_url.is_some() != config.mail_from.is_some() {
            tracing::warn!("no mail is sent, since that takes both PERENE_SMTP_URL and PERENE_MAIL_FROM");
        }
        let Some((url, from)) = config.smtp_url.as_ref().zip(config.mail_from.as_ref()) else { return Ok(None) };
        outbound::choose_tls();
        // lettre's error is dropped, since it may quote the URL with its password.
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.expose()).map_err(|_| {
            anyhow!("PERENE_SMTP_URL must be smtps://user:password@host, smtp://host?tls=required or smtp://host")
        })?;
        Ok(Some(Self {
            transport: transport.build(),
            from: from.parse().context("PERENE_MAIL_FROM must be an e-mail address")?,
        }))
    }

    async fn send(&self, app: &App, mail: &mail::Model, to: &account::Model, url: &str) -> anyhow::Result<()> {
        let wanted = Preference::of_header(mail.language.as_ref().or(to.language.as_ref()).map(String::as_bytes));
        let (language, host) = (wanted.language(Language::of_console()), app.addresses.public.host());
        let words = if mail.is_invitation {
            message!("mail-invitation", host = host)
        } else {
            message!("mail-reset", host = host)
        };
        let [before, after] = ["before", "after"].map(|part| language.variant(&words, part).unwrap_or_default());
        let to = Mailbox::new(Some(to.name.replace(char::is_control, " ")), to.email.parse()?);
        let letter = lettre::Message::builder().from(self.from.clone()).to(to).subject(language.say(&words));
        let letter = letter
            .message_id(Some(format!("<{:032x}@{host}>", rand::random::<u128>())))
            .header(ContentType::TEXT_PLAIN);
        tokio::time::timeout(PATIENCE, self.transport.send(letter.body(format!("{before}\n\n{url}\n\n{after}\n"))?))
            .await??;
        Ok(())
    }
}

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
    queue(&write, email.holder_id(write.db()).await?, false, language).await?;
    write.commit().await
}

pub(super) async fn queue(
    write: &Write,
    account_id: Option<i64>,
    is_invitation: bool,
    language: Option<&Language>,
) -> Result<()> {
    let row = mail::ActiveModel {
        id: NotSet,
        account_id: Set(account_id),
        is_invitation: Set(is_invitation),
        language: Set(language.map(|language| language.tag.into())),
        attempts: Set(0),
        next_attempt_at: Set(Some(write.now)),
        created_at: Set(write.now),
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
        let sent = mailer.send(app, &mail, &to, &link.url).await;
        let write = app.store.write(Lock::Nothing).await?;
        let too_late = mail.created_at + if mail.is_invitation { DAY } else { HOUR };
        let retry_at = Some(outbox::retry_at(write.now, mail.attempts)).filter(|&at| sent.is_err() && at < too_late);
        outbox::set_next_attempt::<mail::Entity>(&write, mail.id, retry_at).await?;
        if let Err(cause) = sent {
            tracing::warn!(account_id = to.id, %cause, will_retry = retry_at.is_some(), "a mail was not sent");
            token::Entity::delete_by_id(link.token_id).exec(write.db()).await?;
            return write.commit().await;
        }
        write.commit().await?;
    }
    Ok(())
}

pub async fn forget_old(write: &Write) -> Result<u64> {
    Ok(mail::Entity::delete_many()
        .filter(mail::Column::CreatedAt.lte(write.now - DAY))
        .exec(write.db())
        .await?
        .rows_affected)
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
    let link =
        password_links::issue(app, &write, to.id, if mail.is_invitation { INVITATION_LIFE } else { HOUR }).await?;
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
