//! Accounts, their roles, and the tokens that stand for them.

mod address_limits;
pub mod bios;
mod create;
mod credentials;
mod email;
mod grants;
pub mod keys;
mod owner;
mod passwords;
mod read;
pub mod sessions;
pub mod tokens;
mod update;

use std::time::Duration;

pub use create::{FirstAdmin, NewAccount, create, create_first_admin, sign_up};
pub use grants::Grants;
pub use owner::Owner;
pub(super) use read::find;
pub use read::{Account, Author, any, authors, by_email, by_id, first_admin, list, translated_locales, viewer};
pub use update::{AccountChanges, update};

use super::attempts::Attempts;
use crate::domain::Client;

const MAX_NAME_CHARS: usize = 100;

pub(super) struct Shared {
    hasher: passwords::Hasher,
    address_limits: address_limits::AddressLimits,
    /// By folded e-mail address and any password hash, so that an unknown one is answered like a known one.
    failures: Attempts<(String, Client)>,
}

impl Shared {
    pub(super) fn new() -> Self {
        let failures = Attempts::new(10, Duration::from_secs(15 * 60), "Too many wrong passwords for this account.");
        Self { hasher: passwords::Hasher::new(), address_limits: address_limits::AddressLimits::new(), failures }
    }
}
