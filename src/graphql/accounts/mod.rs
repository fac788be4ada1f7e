//! Accounts, sessions and API keys.

pub mod access;
mod types;

use std::convert::identity;

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};
pub use types::Author;
use types::{Account, AccountConnection, NewApiKey, Role, Session};

use super::{
    scalars::{self, Nullable, patch, unclearable},
    scope::{Scope, shared},
};
use crate::{
    domain::{PageRequest, Result},
    features::accounts::{self, AccountChanges, Grants, NewAccount, keys, sessions},
};

/// A reader's new account.
#[derive(InputObject)]
struct SignUpInput {
    /// Trimmed, and compared without case.
    email: String,
    /// At most 100 characters.
    name: String,
    /// 15 to 256 characters.
    #[graphql(secret)]
    password: String,
}

/// A new account with any role.
#[derive(InputObject)]
struct CreateAccountInput {
    /// Trimmed, and compared without case.
    email: String,
    /// Shown to anyone as the author's name. At most 100 characters.
    name: String,
    /// 15 to 256 characters. Without it, the account is mailed a link to set one, where mail is set up.
    #[graphql(secret)]
    password: Option<String>,
    /// What the account may do.
    role: Role,
    /// Without it, the account can change nothing that the public sees. An admin always may.
    #[graphql(default = true)]
    may_publish: bool,
    /// The exact locales of anyone's articles that an author may work on.
    translates: Option<Vec<String>>,
    /// For an outside translator: such an author makes no articles and no links, and sees only the files that they work with.
    #[graphql(default)]
    translates_only: bool,
}

/// Changes to an account. What is omitted is kept.
#[derive(InputObject)]
struct UpdateAccountInput {
    /// A new e-mail address.
    email: MaybeUndefined<String>,
    /// A new name.
    name: MaybeUndefined<String>,
    /// A new role. The last enabled admin keeps theirs.
    role: Option<Role>,
    /// Disabling ends the account's sessions and stops its keys.
    disabled: Option<bool>,
    /// Without it, the account can change nothing that the public sees. An admin always may.
    may_publish: Option<bool>,
    /// Replaces the locales that it translates; `null` clears them.
    translates: MaybeUndefined<Vec<String>>,
    /// For an outside translator: such an author makes no articles and no links, and sees only the files that they work with.
    translates_only: Option<bool>,
    /// A new password, which ends the account's sessions.
    #[graphql(secret)]
    password: Option<String>,
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "AccountQueries")]
impl Queries {
    /// The caller's account; `null` without a token.
    async fn viewer(&self, context: &Context<'_>) -> Nullable<Account> {
        let Scope { app, actor, .. } = Scope::of(context);
        shared(context, || accounts::viewer(app, *actor)).await.map(|found| found.map(Account)).transpose()
    }

    /// All accounts, newest first. For admins.
    async fn accounts(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<AccountConnection> {
        let Scope { app, actor, .. } = Scope::of(context);
        let page = shared(context, || accounts::list(app, *actor, PageRequest::forward(first, after))).await;
        Some(page.map(|page| AccountConnection(page.map(Account))))
    }
}

#[derive(Default)]
pub struct Mutations;

#[Object(name = "AccountMutations")]
impl Mutations {
    /// Sets what a by-line says in one language, in at most 1,000 characters. Without `bio`, it removes that one. People set
    /// their own, and editors anyone's.
    async fn set_bio(
        &self,
        context: &Context<'_>,
        account_id: ID,
        locale: String,
        bio: Option<String>,
    ) -> Result<Author> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        accounts::bios::set(app, *actor, &account_id, &locale, bio.as_deref()).await.map(|author| (&author).into())
    }

    /// Makes a reader's account and signs it in, where `PERENE_SIGNUP` allows it. An address may make 10 an hour.
    async fn sign_up(&self, context: &Context<'_>, input: SignUpInput) -> Result<Session> {
        let SignUpInput { email, name, password } = input;
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        Ok(accounts::sign_up(app, *actor, *client, NewAccount { email, name, password: Some(password) }).await?.into())
    }

    /// Starts a session of 30 days. Ten failures in 15 minutes for one account from one address, or 30 for any,
    /// give `RATE_LIMITED`.
    async fn sign_in(
        &self,
        context: &Context<'_>,
        email: String,
        #[graphql(secret)] password: String,
        #[graphql(
            secret,
            desc = "The second factor's code, or a recovery code. Where one is needed, the error has `extensions.secondFactor`."
        )]
        code: Option<String>,
    ) -> Result<Session> {
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        let proof = sessions::Proof { email: &email, password, code: code.as_deref(), browser_marks: &[] };
        Ok(sessions::sign_in(app, *actor, *client, proof).await?.into())
    }

    /// Ends the session that sends it.
    async fn sign_out(&self, context: &Context<'_>) -> Result<bool> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        sessions::sign_out(app, *actor).await.map(|()| true)
    }

    /// Changes the caller's password, ends all their sessions and returns a new one.
    async fn change_password(
        &self,
        context: &Context<'_>,
        #[graphql(secret)] current: String,
        #[graphql(secret)] new: String,
    ) -> Result<Session> {
        let Scope { app, actor, client, .. } = Scope::for_write(context);
        Ok(sessions::change_password(app, *actor, *client, current, &new).await?.into())
    }

    /// Makes an account. For an admin's session.
    async fn create_account(&self, context: &Context<'_>, input: CreateAccountInput) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let CreateAccountInput { email, name, password, role, may_publish, translates, translates_only } = input;
        let grants = Grants { may_publish: Some(may_publish), translates, translates_only: Some(translates_only) };
        accounts::create(app, *actor, NewAccount { email, name, password }, role.into(), grants).await.map(Account)
    }

    /// Changes an account. For an admin's session.
    async fn update_account(&self, context: &Context<'_>, id: ID, input: UpdateAccountInput) -> Result<Account> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let changes = AccountChanges {
            email: unclearable(input.email),
            name: unclearable(input.name),
            role: input.role.map(Into::into),
            disabled: input.disabled,
            password: input.password,
            grants: Grants {
                may_publish: input.may_publish,
                translates: patch(input.translates, identity).map(Option::unwrap_or_default),
                translates_only: input.translates_only,
            },
        };
        accounts::update(app, *actor, &id, changes).await.map(Account)
    }

    /// Makes a key for the caller's account, with its role or a lower one. Needs a session.
    async fn create_api_key(
        &self,
        context: &Context<'_>,
        name: String,
        #[graphql(default_with = "Role::Reader")] role: Role,
        #[graphql(default = true, desc = "Without it, the key can change nothing that the public sees.")]
        may_publish: bool,
    ) -> Result<NewApiKey> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        let (key, token) = keys::create(app, *actor, &name, role.into(), may_publish).await?;
        Ok(NewApiKey { token, api_key: key.into() })
    }

    /// Stops a key at once: one's own, or anyone's for an admin. Needs a session.
    async fn revoke_api_key(&self, context: &Context<'_>, id: ID) -> Result<ID> {
        let Scope { app, actor, .. } = Scope::for_write(context);
        keys::revoke(app, *actor, &id).await.map(scalars::id)
    }
}
