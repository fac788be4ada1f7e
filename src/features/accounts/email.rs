//! E-mail addresses, which name accounts.

use entity::account;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Select};

use crate::{
    domain::{Error, Problem, Result, message, text},
    store::Db,
};

const MAX_CHARS: usize = 254;

pub struct Email {
    pub spelled: String,
    /// The address in lower case, for comparing.
    pub key: String,
}

impl Email {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let spelled = text::required(text, MAX_CHARS)?;
        let has_both_parts = spelled
            .split_once('@')
            .is_some_and(|(name, domain)| !name.is_empty() && !domain.is_empty() && !domain.contains('@'));
        if !has_both_parts || spelled.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(Problem::invalid(message!("email-malformed")));
        }
        Ok(Self { key: spelled.to_lowercase(), spelled })
    }

    pub fn holder(&self) -> Select<account::Entity> {
        account::Entity::find().filter(account::Column::EmailKey.eq(&self.key))
    }

    pub async fn holder_id(&self, db: &Db) -> Result<Option<i64>> {
        db.value(self.holder(), account::Column::Id).await
    }

    /// Fails if an account other than `own_id` has this address.
    pub async fn ensure_free(&self, db: &Db, own_id: Option<i64>) -> Result<()> {
        match self.holder_id(db).await? {
            Some(id) if Some(id) != own_id => Err(Error::Conflict { field: "email", message: message!("email-taken") }),
            _ => Ok(()),
        }
    }
}
