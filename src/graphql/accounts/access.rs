//! Single sign-on, links to set a password, and leaving.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::types::{Account, Session};
use crate::{
    domain::Result,
    features::{
        accounts::{self, mail, password_links, sign_on},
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

    /// Makes a link to pass on to the account's owner. For an admin's session.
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
    ) -> Result<Session> {
        password_links::reset(&Scope::for_write(context).app, &token, &password).await.map(Into::into)
    }

    /// Changes the caller's name. Needs a session.
    async fn rename_viewer(&self, context: &Context<'_>, name: String) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        accounts::rename(app, *actor, &name).await.map(Account)
    }

    /// Disables an account, removes its password, identity and tokens for good, and cancels what it scheduled. For admins, also with a key.
    async fn lock_out_account(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(desc = "Also switches off the links that it made or re-pointed since then.")] links_since: Option<
            DateTime,
        >,
    ) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        leaving::lock_out(app, *actor, &id, links_since.as_ref().map(|time| time.0.as_str())).await.map(Account)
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
