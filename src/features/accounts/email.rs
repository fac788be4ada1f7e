//! E-mail addresses, which name accounts.

use crate::{
    domain::{Error, Problem, Result, message, text},
    store::{Db, sql},
};

const MAX_CHARS: usize = 254;

pub struct Email {
    pub spelled: String,
    /// Without case.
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

    /// `own_id` is the account that may have it already.
    pub async fn ensure_free(&self, db: &Db, own_id: Option<i64>) -> Result<()> {
        match db.value::<i64>(sql!("SELECT id FROM accounts WHERE email_key = ?", &self.key)).await? {
            Some(id) if Some(id) != own_id => Err(Error::Conflict { field: "email", message: message!("email-taken") }),
            _ => Ok(()),
        }
    }
}
