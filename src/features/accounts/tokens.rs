//! Bearer tokens: random, and stored only as hashes.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use entity::token;
use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ActiveValue::Set, EntityTrait};
use sha2::{Digest, Sha256};

use crate::{
    domain::{Actor, Caller, Credential, Error, Result, Role, Time, message},
    features::App,
    store::{Write, sql},
};

/// 40 letters and digits are 238 bits, so a plain hash is enough to store.
const RANDOM_CHARS: usize = 40;

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Session,
    Key,
    Preview,
}

/// Who a valid token stands for.
pub struct Holder {
    pub actor: Actor,
    /// What a preview token shows.
    pub article_id: Option<i64>,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// A token says what it is, which also lets secret scanners find a leaked one.
    pub fn is_kind_of(self, token: &str) -> bool {
        let random = token.strip_prefix("perene_").and_then(|rest| rest.strip_prefix(self.as_str()));
        random.is_some_and(|random| random.len() == 1 + RANDOM_CHARS)
    }
}

pub async fn authenticate(app: &App, token: &str) -> Result<Actor> {
    let holder = holder(app, token, &[Kind::Session, Kind::Key]).await?;
    let invalid = Error::Unauthenticated(message!("token-invalid"));
    holder.map(|holder| holder.actor).ok_or(invalid)
}

pub async fn holder(app: &App, token: &str, kinds: &[Kind]) -> Result<Option<Holder>> {
    let Some(&kind) = kinds.iter().find(|kind| kind.is_kind_of(token)) else { return Ok(None) };
    let select = sql!(
        "SELECT k.id, k.role, u.id, u.role, k.article_id FROM tokens k JOIN accounts u ON u.id = k.account_id
         WHERE k.hash = ? AND NOT u.disabled AND (k.expires_at IS NULL OR k.expires_at > ?)",
        hash(token),
        app.clock.now(),
    );
    let row = app.store.read().value::<(i64, Option<Role>, i64, Role, Option<i64>)>(select).await?;
    Ok(row.map(|(token_id, own_role, id, account_role, article_id)| {
        let credential = match kind {
            Kind::Session => Credential::Session { token_id },
            _ => Credential::Key { account_role },
        };
        let role = own_role.map_or(account_role, |own| own.min(account_role));
        Holder { actor: Actor::Account(Caller { id, role, credential }), article_id }
    }))
}

/// Stores a new token, with the columns that `details` sets, and returns its id and its only clear copy.
pub async fn issue(
    write: &Write,
    kind: Kind,
    account_id: i64,
    expires_at: Option<Time>,
    details: token::ActiveModel,
) -> Result<(i64, String)> {
    let token = format!("perene_{}_{}", kind.as_str(), Alphanumeric.sample_string(&mut rand::rng(), RANDOM_CHARS));
    let row = token::ActiveModel {
        account_id: Set(account_id),
        kind: Set(kind.as_str().into()),
        hash: Set(hash(&token)),
        created_at: Set(write.now.0),
        expires_at: Set(expires_at.map(|time| time.0)),
        ..details
    };
    Ok((token::Entity::insert(row).exec(&**write).await?.last_insert_id, token))
}

pub async fn forget_expired(write: &Write) -> Result<u64> {
    write.run(sql!("DELETE FROM tokens WHERE expires_at <= ?", write.now)).await
}

fn hash(token: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}
