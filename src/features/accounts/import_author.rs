//! The account that owns imported records.

use super::{
    MAX_NAME_CHARS,
    create::{Prepared, insert},
    email::Email,
};
use crate::{
    domain::{Actor, Field, Result, Role, text},
    store::Write,
};

/// An account, named by its e-mail address. Where there is none, an author is made who cannot sign in
/// until an admin says so, since the address may be that of a guest of long ago.
#[derive(Clone)]
pub struct ImportAuthor {
    pub email: String,
    pub name: String,
}

impl ImportAuthor {
    /// Makes `write` act as a command run in this account's name, and returns the account's id.
    /// `write` is the record's own transaction, so a failed record or a dry run leaves no account behind.
    pub(in crate::features) async fn act_in(&self, write: &mut Write) -> Result<i64> {
        write.act_as(Actor::OPERATOR, None);
        let id = self.find_or_create(write).await?;
        write.act_as(Actor::operator(id), None);
        Ok(id)
    }

    async fn find_or_create(&self, write: &mut Write) -> Result<i64> {
        let email = Email::parse(&self.email).field("author")?;
        if let Some(id) = email.holder_id(write.db()).await? {
            return Ok(id);
        }
        let name = text::required(&self.name, MAX_NAME_CHARS).field("author")?;
        Ok(insert(write, Prepared { awaits_invitation: true, ..Prepared::new(email, name, None) }, Role::Author)
            .await?
            .id)
    }
}
