//! Accounts, their roles, and the tokens that stand for them.

mod address_limits;
pub mod bios;
mod create;
mod credentials;
pub mod earlier_emails;
mod email;
mod grants;
mod id_token;
mod import_author;
pub mod keys;
pub mod mail;
pub mod password_links;
mod passwords;
mod provider;
mod read;
pub mod second_factor;
pub mod sessions;
pub mod sign_on;
mod smtp;
pub mod tokens;
mod update;

use std::time::Duration;

pub use create::{FirstAdmin, NewAccount, create, create_first_admin, sign_up};
pub use grants::Grants;
pub use import_author::ImportAuthor;
pub(super) use read::find;
pub use read::{Account, any, authors, by_email, by_id, first_admin, heirs, list, translated_locales, viewer};
pub(super) use update::ensure_another_admin;
pub use update::{AccountChanges, remember_language, rename, update};

use super::attempts::Attempts;
use crate::{
    config::Config,
    domain::{Client, message},
};

const MAX_NAME_CHARS: usize = 100;

pub(super) struct Shared {
    hasher: passwords::Hasher,
    provider: Option<provider::Provider>,
    mailer: Option<smtp::Mailer>,
    /// Keys that were used today, and whose rows do not say so yet.
    used_keys: std::sync::Mutex<std::collections::HashSet<i64>>,
    address_limits: address_limits::AddressLimits,
    /// Wrong passwords, by client, folded e-mail and any password hash. An unknown e-mail is limited like a known one.
    failures: Attempts<(String, Client)>,
}

impl Shared {
    pub(super) fn new(config: &Config) -> anyhow::Result<Self> {
        anyhow::ensure!(
            config.passwords || config.oidc_issuer.is_some(),
            "Without passwords, nobody could sign in. Set PERENE_OIDC_ISSUER"
        );
        let failures = Attempts::new(10, Duration::from_secs(15 * 60), message!("api-wrong-for-account"));
        Ok(Self {
            provider: provider::Provider::new(config)?,
            mailer: smtp::Mailer::new(config)?,
            used_keys: Default::default(),
            hasher: passwords::Hasher::new(),
            address_limits: address_limits::AddressLimits::new(),
            failures,
        })
    }
}

impl super::App {
    pub fn has_sign_on(&self) -> bool {
        self.accounts.provider.is_some()
    }

    pub fn has_mail(&self) -> bool {
        self.accounts.mailer.is_some() && self.config.passwords
    }
}
