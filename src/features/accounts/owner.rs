//! Whose imported records are.

use super::{
    MAX_NAME_CHARS,
    create::{Prepared, insert},
    email::Email,
};
use crate::{
    domain::{Field, Result, Role, text},
    store::{Write, sql},
};

/// An account by its address. Where there is none, an author without a password is made.
#[derive(Clone)]
pub struct Owner {
    pub email: String,
    pub name: String,
}

impl Owner {
    /// In the record's own transaction, so that a failed record or a dry run leaves no account behind.
    pub(in crate::features) async fn id(&self, write: &Write) -> Result<i64> {
        let email = Email::parse(&self.email).field("author")?;
        if let Some(id) = write.value(sql!("SELECT id FROM accounts WHERE email_key = ?", &email.key)).await? {
            return Ok(id);
        }
        let name = text::required(&self.name, MAX_NAME_CHARS).field("author")?;
        Ok(insert(write, Prepared { email, name, password_hash: None }, Role::Author).await?.id)
    }
}
