//! Finds whom a token stands for, when a request begins and again under each write's lock.

use entity::{account, token};
use sea_orm::{
    ColumnTrait, Condition, DerivePartialModel, EntityTrait, PartialModelTrait, QueryFilter, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait, SelectStatement},
};

use super::{App, conditions};
use crate::{
    config::SecondFactorRule,
    domain::{Action, Actor, Caller, Credential, Error, Result, Role, Time, TokenKind, message},
    store::{Db, Lock, Write, last_event},
};

pub const INVALID_TOKEN: Error = Error::Unauthenticated(message!("token-invalid"));

/// A valid token.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "token::Entity")]
pub struct Holder {
    pub id: i64,
    pub account_id: i64,
    pub kind: TokenKind,
    pub last_used_day: Option<i64>,
    role: Option<Role>,
    #[sea_orm(from_expr = "account::Column::Role")]
    account_role: Role,
    name: Option<String>,
    #[sea_orm(from_expr = "conditions::key_may_publish()")]
    may_publish: bool,
    #[sea_orm(from_expr = "Expr::exists(conditions::locales_of_the_account().into_query())")]
    translates: bool,
    #[sea_orm(from_expr = "account::Column::TranslatesOnly")]
    translates_only: bool,
    #[sea_orm(from_expr = "token::Column::ByPassword.into_expr().and(conditions::has_second_factor().not())")]
    has_only_password: bool,
    /// The article that a preview token shows.
    pub article_id: Option<i64>,
    /// The id of the log's last event when the token was read.
    #[sea_orm(from_expr = "last_event()")]
    pub last_event: i64,
}

impl Holder {
    pub async fn by_id(write: &Write, id: i64) -> Result<Option<Self>> {
        Ok(write.db().all(&Self::select(token::Column::Id.eq(id), write.now)).await?.pop())
    }

    pub async fn by_hash(db: &Db, hash: &str, now: Time) -> Result<Option<Self>> {
        Ok(db.all(&Self::select(token::Column::Hash.eq(hash), now)).await?.pop())
    }

    fn select(chosen: Expr, now: Time) -> SelectStatement {
        let unexpired = Condition::any().add(token::Column::ExpiresAt.is_null()).add(token::Column::ExpiresAt.gt(now));
        let valid = token::Entity::find().inner_join(account::Entity).filter(account::Column::Disabled.eq(false));
        Self::select_cols(valid.filter(chosen).filter(unexpired).select_only()).into_query()
    }

    /// Where staff must have a second factor, a session that has shown only a password is a reader's.
    pub fn under(mut self, rule: SecondFactorRule) -> Self {
        if rule == SecondFactorRule::Staff && self.has_only_password {
            self.account_role = Role::Reader;
        }
        self
    }

    pub fn actor(&self) -> Actor {
        let &Self { id: token_id, account_role, .. } = self;
        let credential = match self.kind {
            TokenKind::Session if self.role.is_some() => Credential::Guest { token_id },
            TokenKind::Session => Credential::Session { token_id },
            TokenKind::Key | TokenKind::Preview | TokenKind::Password => Credential::Key { token_id, account_role },
        };
        let role = self.role.map_or(account_role, |own| Ord::min(own, account_role));
        Actor::Account(Caller {
            id: self.account_id,
            role,
            may_publish: self.may_publish,
            translates: self.translates,
            translates_only: self.translates_only,
            credential,
        })
    }
}

impl App {
    /// Takes the lock and reads the caller again, since a request can outlast its account's rights.
    /// From here on, ask [`Write::actor`].
    pub(super) async fn write_as(&self, actor: Actor, lock: Lock) -> Result<Write> {
        let credential = actor.signed_in()?.credential;
        let mut write = self.store.write(lock).await?;
        match credential {
            Credential::Guest { token_id } | Credential::Session { token_id } | Credential::Key { token_id, .. } => {
                let holder = Holder::by_id(&write, token_id).await?;
                let holder = holder.ok_or(INVALID_TOKEN)?.under(self.config.second_factor);
                write.act_as(holder.actor(), holder.name);
            }
            Credential::Operator | Credential::Clock => write.act_as(actor, None),
        }
        if lock == Lock::State {
            self.follow_model(write.db()).await?;
        }
        Ok(write)
    }

    /// Opens a write under the state lock. It checks that `actor` is allowed `action` before the lock and under it.
    pub(super) async fn write_for(&self, actor: Actor, action: Action) -> Result<Write> {
        actor.require(action)?;
        let write = self.write_as(actor, Lock::State).await?;
        write.actor().require(action).map(|_| write)
    }
}
