//! Who is asking, and what their role lets them do.

use super::{Error, Result, message};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Reader,
    Author,
    Editor,
    Admin,
}

#[derive(Clone, Copy, Debug)]
pub enum Actor {
    Anyone,
    Account(Caller),
}

#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub id: i64,
    /// For a key, the lower of its own role and its account's.
    pub role: Role,
    pub credential: Credential,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credential {
    Session {
        token_id: i64,
    },
    Key {
        account_role: Role,
    },
    /// Someone at the command line, who holds the database itself.
    Operator,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Actor {
    /// The operator, for work that is done in no account's name.
    pub const OPERATOR: Self = Self::operator(0);

    /// The operator, with an admin's rights, acting in the name of an account.
    pub const fn operator(account_id: i64) -> Self {
        Self::Account(Caller { id: account_id, role: Role::Admin, credential: Credential::Operator })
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

    pub fn is(self, role: Role) -> bool {
        self.caller().is_some_and(|caller| caller.role >= role)
    }

    pub fn require(self, role: Role) -> Result<Caller> {
        let caller = self.signed_in()?;
        if caller.role >= role {
            return Ok(caller);
        }
        Err(Error::Forbidden(match role {
            Role::Reader | Role::Author => message!("needs-author"),
            Role::Editor => message!("needs-editor"),
            Role::Admin => message!("needs-admin"),
        }))
    }

    /// Keys end up in build scripts and front ends, so a leaked one must not reach credentials.
    pub fn require_session(self, role: Role) -> Result<Caller> {
        match self.require(role)? {
            Caller { credential: Credential::Key { .. }, .. } => Err(Error::Forbidden(message!("needs-session"))),
            caller => Ok(caller),
        }
    }

    /// Whether this actor may see and change the articles and links of `owner`.
    pub fn may_edit(self, owner: i64) -> bool {
        self.is(Role::Editor) || self.caller().is_some_and(|caller| caller.role == Role::Author && caller.id == owner)
    }

    /// A site build makes many requests with a staff account's key, whatever the key's own role.
    pub fn is_staff_key(self) -> bool {
        matches!(self.caller(), Some(Caller { credential: Credential::Key { account_role }, .. }) if account_role >= Role::Author)
    }
}
