//! What the API shows of accounts.

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};

use crate::{
    domain::{Preference, Result},
    features::{
        accounts::{self, bios, keys, sessions},
        content,
    },
    graphql::{
        limits::list_size,
        media::Media,
        paging::connection,
        scalars::{DateTime, NaiveDate, Nullable, id},
        scope::Scope,
    },
};

/// What an account may do. Each role includes the ones before it.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "crate::domain::Role")]
pub enum Role {
    /// Keeps pins and API keys.
    Reader,
    /// Creates articles and links, and manages their own.
    Author,
    /// Manages everyone's articles and links.
    Editor,
    /// Manages accounts, anyone's keys, and webhooks.
    Admin,
}

/// What anyone may know of an account.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct Author {
    /// The account's id.
    id: ID,
    /// The account's name, as stored and unescaped.
    name: String,
    #[graphql(skip)]
    account_id: i64,
}

#[ComplexObject]
impl Author {
    /// In the language that best fits `locale`, or else the first that was written. As stored and unescaped.
    async fn bio(&self, context: &Context<'_>, locale: Option<String>) -> Nullable<String> {
        let choose = async {
            let (scope, wanted) = (Scope::local(context), Preference::asked(locale.as_deref(), false)?);
            let all = scope.loaders().bios.load(self.account_id).await?.unwrap_or_default();
            bios::choose(&all, &wanted).map(|bio| scope.spend(bio.text.len()).map(|()| bio.text.clone())).transpose()
        };
        choose.await.transpose()
    }

    /// The picture of their by-line.
    async fn avatar(&self, context: &Context<'_>) -> Nullable<Media> {
        match Scope::local(context).loaders().avatars.load(self.account_id).await.transpose()? {
            Ok(id) => Media::load(context, *id, None).await,
            Err(error) => Some(Err(error)),
        }
    }
}

impl Author {
    pub async fn load(context: &Context<'_>, account_id: i64) -> Result<Self> {
        Ok(Self::from(&*Scope::local(context).loaders().authors.load_existing(account_id).await?))
    }
}

impl From<&content::Author> for Author {
    fn from(author: &content::Author) -> Self {
        Self { id: id(author.id), name: author.name.clone(), account_id: author.id }
    }
}

pub struct Account(pub accounts::Account);

/// An account, as its owner and admins see it.
#[Object]
impl Account {
    /// Never reused.
    async fn id(&self) -> ID {
        id(self.0.id)
    }

    /// The address to sign in with.
    async fn email(&self) -> &str {
        &self.0.email
    }

    /// Shown to anyone as the author's name. As stored and unescaped.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// What the account may do.
    async fn role(&self) -> Role {
        self.0.role.into()
    }

    /// A disabled account cannot sign in, and its keys do not work.
    async fn disabled(&self) -> bool {
        self.0.disabled
    }

    /// Without it, the account can change nothing that the public sees.
    async fn may_publish(&self) -> bool {
        self.0.may_publish
    }

    /// The exact locales of anyone's articles that it may work on as an author.
    async fn translates(&self) -> Vec<String> {
        self.0.translates().iter().map(ToString::to_string).collect()
    }

    /// For an outside translator: such an author makes no articles and no links, and sees only the files that they work with.
    async fn translates_only(&self) -> bool {
        self.0.translates_only
    }

    /// Whether signing in with its password also takes a code.
    async fn has_second_factor(&self) -> bool {
        self.0.has_second_factor
    }

    /// Its keys, newest first, without their tokens.
    #[graphql(directive = list_size::apply(5))]
    async fn api_keys(&self, context: &Context<'_>) -> Result<Vec<ApiKey>> {
        let scope = Scope::of(context);
        let keys = scope.loaders().api_keys.load_list(self.0.id, ApiKey::from).await?;
        scope.spend_on_list(context, keys.len()).map(|()| keys)
    }

    /// When it was made.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }
}

connection! {
    /// A page of accounts.
    AccountConnection of Account
}

/// A signed-in account.
#[derive(SimpleObject)]
pub struct Session {
    /// Send it as `Authorization: Bearer TOKEN`. It is shown only here.
    token: String,
    /// When the token stops working.
    expires_at: DateTime,
    /// Who is signed in.
    account: Account,
}

impl From<sessions::Session> for Session {
    fn from(session: sessions::Session) -> Self {
        Self { token: session.token, expires_at: session.expires_at.into(), account: Account(session.account) }
    }
}

/// A token for a program, which works until it is revoked.
#[derive(SimpleObject)]
pub struct ApiKey {
    /// For `revokeApiKey`.
    id: ID,
    /// What the key is for. As stored and unescaped.
    name: String,
    /// The key acts with the lower of this and its account's present role.
    role: Role,
    /// Only if the key and its account both may.
    may_publish: bool,
    /// The last day on which it was used, in UTC.
    last_used_on: Option<NaiveDate>,
    /// When it was made.
    created_at: DateTime,
}

impl From<keys::ApiKey> for ApiKey {
    fn from(key: keys::ApiKey) -> Self {
        Self {
            id: id(key.id),
            last_used_on: key.last_used_on().map(NaiveDate),
            name: key.name,
            role: key.role.into(),
            may_publish: key.may_publish,
            created_at: key.created_at.into(),
        }
    }
}

/// A key that was just made.
#[derive(SimpleObject)]
pub struct NewApiKey {
    /// Send it as `Authorization: Bearer TOKEN`. It is shown only here.
    pub token: String,
    /// The key.
    pub api_key: ApiKey,
}
