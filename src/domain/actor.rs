//! Who is asking. What they may do is the policy's to say.

use super::{Channel, Error, Result, Role, message};

#[derive(Clone, Copy, Debug)]
pub enum Actor {
    Anyone,
    Account(Caller),
}

#[derive(Clone, Copy, Debug)]
pub struct Caller {
    /// The account's id; 0 for the operator and the clock when they act in no account's name.
    pub id: i64,
    /// The role in effect. For a key, it is the lower of the key's own role and its account's.
    pub role: Role,
    /// Whether the caller may publish. A key may only if its account may too.
    pub may_publish: bool,
    /// Whether the account has locales that it translates.
    pub translates: bool,
    pub translates_only: bool,
    pub credential: Credential,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credential {
    Session {
        token_id: i64,
    },
    Key {
        token_id: i64,
        account_role: Role,
    },
    /// A session made from a token that was meant for another program. It has only a reader's rights.
    Guest {
        token_id: i64,
    },
    /// Someone at the command line, who holds the database itself.
    Operator,
    Clock,
}

/// Who staged or approved a text. A person, each of their keys and the commands in their name all differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature {
    pub account_id: i64,
    /// The key that signed: `None` for a session, and 0 for a command or the clock.
    pub key_id: Option<i64>,
}

impl Caller {
    /// A caller with exactly the rights that `role` gives.
    pub const fn new(id: i64, role: Role, credential: Credential) -> Self {
        Self { id, role, may_publish: true, translates: false, translates_only: false, credential }
    }

    pub fn signature(self) -> Signature {
        let key_id = match self.credential {
            Credential::Key { token_id, .. } => Some(token_id),
            Credential::Operator | Credential::Clock => Some(0),
            Credential::Session { .. } | Credential::Guest { .. } => None,
        };
        Signature { account_id: self.id, key_id }
    }
}

impl Actor {
    /// The operator, for work that is done in no account's name.
    pub const OPERATOR: Self = Self::operator(0);
    /// The actor for scheduled work.
    pub const CLOCK: Self = Self::Account(Caller::new(0, Role::Admin, Credential::Clock));

    /// The operator, with an admin's rights, acting in the name of an account.
    pub const fn operator(account_id: i64) -> Self {
        Self::Account(Caller::new(account_id, Role::Admin, Credential::Operator))
    }

    pub fn caller(self) -> Option<Caller> {
        match self {
            Self::Anyone => None,
            Self::Account(caller) => Some(caller),
        }
    }

    pub fn signed_in(self) -> Result<Caller> {
        self.caller().ok_or(Error::Unauthenticated(message!("sign-in-needed")))
    }

    pub fn account_id(self) -> Option<i64> {
        self.caller().map(|caller| caller.id).filter(|&id| id != 0)
    }

    pub fn channel(self) -> Channel {
        match self.caller().map(|caller| caller.credential) {
            Some(Credential::Operator) => Channel::Command,
            Some(Credential::Clock) => Channel::Clock,
            _ => Channel::Request,
        }
    }
}
