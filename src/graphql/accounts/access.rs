//! Single sign-on, links to set a password, and leaving.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::types::{Account, Session};
use crate::{
    domain::Result,
    features::{
        accounts::{self, mail, password_links, second_factor, sign_on},
        leaving,
    },
    graphql::{
        scalars::{self, DateTime},
        scope::Scope,
    },
};

/// Lets its holder set an account's password, once.
#[derive(SimpleObject)]
struct PasswordLink {
    /// From `PERENE_PASSWORD_URL`. It is shown only here.
    url: String,
    /// Three days after it was made.
    expires_at: DateTime,
}

/// What an authenticator app needs. It is shown only here.
#[derive(SimpleObject)]
struct SecondFactorSetup {
    /// In base 32, for typing. Codes follow RFC 6238, with SHA-1, 6 digits and 30 seconds.
    secret: String,
    /// The same as an `otpauth://` address.
    uri: String,
    /// That address as a QR code.
    qr_svg: String,
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "AccessMutations")]
impl Mutations {
    /// Starts a session for a person of the OpenID provider. From a token that was made for another program, it acts as a
    /// reader's and cannot change the account.
    async fn sign_in_with_id_token(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] id_token: String,
    ) -> Result<Session> {
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        sign_on::with_id_token(app, *actor, *client, &id_token).await.map(Into::into)
    }

    /// Makes a link to pass on to the account's owner, and ends their earlier ones. For an admin's session.
    async fn create_password_link(&self, context: &Context<'_>, account_id: ID) -> Result<PasswordLink> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let link = password_links::create(app, *actor, &account_id).await?;
        Ok(PasswordLink { url: link.url, expires_at: link.expires_at.into() })
    }

    /// Mails a link that works for an hour, at most 3 times an hour. The answer is the same for every address.
    async fn request_password_reset(&self, context: &Context<'_>, email: String) -> Result<bool> {
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        mail::request_reset(app, *actor, *client, &email, None).await.map(|()| true)
    }

    /// Spends a link's token. It ends the account's sessions and other links, and a reader's keys.
    async fn reset_password(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] token: String,
        #[graphql(secret)] password: String,
        #[graphql(secret, desc = "For an account with a second factor: its code, or a recovery code.")] code: Option<
            String,
        >,
    ) -> Result<Session> {
        password_links::reset(&Scope::for_write(context).app, &token, &password, code.as_deref()).await.map(Into::into)
    }

    /// Makes a new secret for an authenticator app. It counts once `confirmSecondFactor` has a code of it. Needs a session.
    async fn begin_second_factor(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] password: String,
    ) -> Result<SecondFactorSetup> {
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        let second_factor::Setup { secret, uri, qr_svg } = second_factor::begin(app, *actor, *client, password).await?;
        Ok(SecondFactorSetup { secret, uri, qr_svg })
    }

    /// Switches the second factor on, and ends the account's other sessions. The ten recovery codes are shown only here.
    async fn confirm_second_factor(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] code: String,
    ) -> Result<Vec<String>> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        second_factor::confirm(app, *actor, &code).await
    }

    /// For the account's own session with a code, or for an admin's session.
    async fn remove_second_factor(
        &self,
        context: &Context<'_>,
        account_id: ID,
        #[graphql(secret)] code: Option<String>,
    ) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        second_factor::remove(app, *actor, &account_id, code.as_deref()).await.map(Account)
    }

    /// Lets the person in an ID token sign in to the caller's account, whatever address the provider knows. Needs a session.
    async fn link_identity(&self, context: &Context<'_>, #[graphql(secret)] id_token: String) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        sign_on::link_with_id_token(app, *actor, &id_token).await.map(Account)
    }

    /// Changes the caller's name. Needs a session.
    async fn rename_viewer(&self, context: &Context<'_>, name: String) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        accounts::rename(app, *actor, &name).await.map(Account)
    }

    /// Disables an account, removes its password, second factor, identity, tokens and the password links that it made, and cancels
    /// what it scheduled. For admins, also with a key.
    async fn lock_out_account(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(desc = "Also switches off the links that it made or re-pointed since then.")] links_since: Option<
            DateTime,
        >,
    ) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        leaving::lock_out(app, *actor, &id, links_since.as_ref().map(|time| time.0.as_str()))
            .await
            .map(|(account, _)| Account(account))
    }

    /// Erases one's own account, or anyone's for an admin. History then names "Deleted account". Needs a session.
    async fn delete_account(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(desc = "Gets its articles and links, and is required where there are any. Only an admin gives it.")]
        give_articles_to: Option<ID>,
    ) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        leaving::delete(app, *actor, &id, give_articles_to.as_ref().map(|id| id.as_str())).await.map(scalars::id)
    }
}
