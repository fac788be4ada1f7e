//! Reading accounts.

use std::collections::HashMap;

use entity::{account, translator};
use sea_orm::{
    ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, Func},
};

use super::email::Email;
use crate::{
    domain::{Action, Actor, Cursor, Error, Field, Locale, Page, PageRequest, Result, Role, Time, parse_id},
    features::{App, conditions, content::Author},
    store::{Db, constant, newest_first},
};

#[derive(Clone, Debug, PartialEq, DerivePartialModel)]
#[sea_orm(entity = "account::Entity")]
pub struct Account {
    pub id: i64,
    pub email: String,
    pub name: String,
    pub role: Role,
    pub disabled: bool,
    pub may_publish: bool,
    pub translates_only: bool,
    pub awaits_invitation: bool,
    /// The locales that the account translates, separated by spaces.
    #[sea_orm(from_expr = "locales()")]
    locales: Option<String>,
    #[sea_orm(from_expr = "account::Column::PasswordHash.is_not_null()")]
    pub has_password: bool,
    #[sea_orm(from_expr = "conditions::has_second_factor()")]
    pub has_second_factor: bool,
    pub created_at: Time,
}

impl Account {
    pub fn translates(&self) -> Vec<Locale> {
        let mut all: Vec<_> =
            self.locales.iter().flat_map(|all| all.split(' ')).map(|tag| Locale::from_stored(tag.into())).collect();
        all.sort();
        all
    }
}

fn locales() -> Expr {
    let joined = Func::cust("string_agg").args([translator::Column::Locale.into_expr(), constant(" ")]);
    conditions::locales_of_the_account().select_only().expr(joined).into_query().into()
}

impl From<Account> for Author {
    fn from(account: Account) -> Self {
        Self { id: account.id, name: account.name }
    }
}

pub async fn viewer(app: &App, actor: Actor) -> Result<Option<Account>> {
    let Some(caller) = actor.caller() else { return Ok(None) };
    find(app.store.read(), caller.id).await.map(Some)
}

pub async fn list(app: &App, actor: Actor, page: PageRequest) -> Result<Page<Account>> {
    actor.require(Action::ReadAccounts)?;
    let window = page.parse("accounts")?;
    let select =
        newest_first(account::Entity::find().filter(account::Column::Deleted.eq(false)), &window, account::Column::Id);
    let rows = select.into_partial_model().all(app.store.read()).await?;
    Ok(window.page(rows, |account: &Account| Cursor::by_id(account.id)))
}

pub async fn by_id(app: &App, actor: Actor, id: &str) -> Result<Account> {
    actor.require(Action::ReadAccounts)?;
    find(app.store.read(), parse_id(id).field("id")?).await
}

pub async fn authors(app: &App, ids: &[i64]) -> Result<HashMap<i64, Author>> {
    let select = account::Entity::find().filter(account::Column::Id.is_in(ids.iter().copied()));
    let authors = select.into_partial_model::<Author>().all(app.store.read()).await?;
    Ok(authors.into_iter().map(|author| (author.id, author)).collect())
}

/// The accounts that can take over another's articles and links, by name.
pub async fn heirs(app: &App, actor: Actor) -> Result<Vec<Author>> {
    actor.require(Action::ReadAccounts)?;
    let writers = account::Entity::find()
        .filter(account::Column::Role.ne(Role::Reader))
        .filter(account::Column::Disabled.eq(false));
    Ok(writers.order_by_asc(account::Column::Name).into_partial_model().all(app.store.read()).await?)
}

/// Every locale that someone translates.
pub async fn translated_locales(app: &App) -> Result<Vec<Locale>> {
    app.store.read().column(translator::Entity::find().distinct(), translator::Column::Locale).await
}

/// Whether any account exists. A database without one holds nothing else either.
pub async fn any(app: &App) -> Result<bool> {
    any_in(app.store.read()).await
}

pub(super) async fn any_in(db: &Db) -> Result<bool> {
    Ok(db.value::<i64>(account::Entity::find(), account::Column::Id).await?.is_some())
}

/// For the command line, which needs no token.
pub async fn by_email(app: &App, email: &str) -> Result<Option<Account>> {
    let Ok(email) = Email::parse(email) else { return Ok(None) };
    Ok(email.holder().into_partial_model().one(app.store.read()).await?)
}

/// For the command line, which needs no token.
pub async fn first_admin(app: &App) -> Result<Option<Account>> {
    Ok(enabled_admins().order_by_asc(account::Column::Id).into_partial_model().one(app.store.read()).await?)
}

pub async fn find(db: &Db, id: i64) -> Result<Account> {
    account::Entity::find_by_id(id)
        .filter(account::Column::Deleted.eq(false))
        .into_partial_model()
        .one(db)
        .await?
        .ok_or(Error::NotFound("account"))
}

pub(super) fn enabled_admins() -> Select<account::Entity> {
    account::Entity::find().filter(account::Column::Role.eq(Role::Admin)).filter(account::Column::Disabled.eq(false))
}
