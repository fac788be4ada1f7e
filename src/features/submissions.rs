//! Lets a form act once, however often it is sent and to whichever server.
//!
//! An outcome can hold a session or a new key, so only the form itself can decrypt it.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::submission;
use rand::distr::{Alphanumeric, SampleString};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, sea_query::OnConflict};
use sha2::{Digest, Sha256};

use super::App;
use crate::{
    domain::{Error, HOUR, Result, message},
    store::{Lock, Write},
};

/// No request takes longer, so an action that has no outcome by then lost its server.
const LONGEST_ACTION: Duration = Duration::from_secs(25);
const POLL: Duration = Duration::from_millis(40);

pub struct Submission {
    id: String,
    key: LessSafeKey,
}

/// The random field that a form is shown with.
pub fn new_token() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 24)
}

impl Submission {
    /// Derives a submission's id and key from `path` and `sent`, which is the whole form, with its token.
    pub fn new(path: &str, sent: &[u8]) -> Self {
        let whole = Sha256::new().chain_update(path).chain_update("?").chain_update(sent);
        let [id, key] = ["id", "key"].map(|purpose| whole.clone().chain_update(purpose).finalize());
        let key = UnboundKey::new(&CHACHA20_POLY1305, &key).expect("a hash has a key's length");
        Self { id: STANDARD.encode(id), key: LessSafeKey::new(key) }
    }

    /// Waits for the outcome of an earlier sending. On `None` there was none: the caller acts, and calls [`Self::end`].
    pub async fn begin(&self, app: &App) -> Result<Option<String>> {
        loop {
            let write = app.store.write(Lock::Nothing).await?;
            let is_first = self.is_first(&write).await?;
            write.commit().await?;
            if is_first {
                return Ok(None);
            }
            if let Some(outcome) = self.earlier_outcome(app).await? {
                return Ok(Some(outcome));
            }
        }
    }

    pub async fn earlier_outcome(&self, app: &App) -> Result<Option<String>> {
        while let Some(row) = submission::Entity::find_by_id(&self.id).one(app.store.read()).await? {
            match row.outcome {
                Some(sealed) => {
                    return self.open(&sealed).map(Some).ok_or_else(|| Error::internal("an outcome is damaged"));
                }
                None if app.clock.now() < row.created_at + LONGEST_ACTION => tokio::time::sleep(POLL).await,
                None => return Err(Error::Conflict { field: "once", message: message!("outcome-unknown") }),
            }
        }
        Ok(None)
    }

    /// Stores the outcome. A form that did nothing has no `outcome`, and may be sent again.
    pub async fn end(&self, app: &App, outcome: Option<String>) -> Result<()> {
        let (write, own) = (app.store.write(Lock::Nothing).await?, submission::Column::Id.eq(&self.id));
        match outcome {
            Some(outcome) => {
                let store =
                    submission::Entity::update_many().col_expr(submission::Column::Outcome, self.seal(outcome)?.into());
                store.filter(own).exec(write.db()).await.map(drop)?
            }
            None => submission::Entity::delete_many().filter(own).exec(write.db()).await.map(drop)?,
        }
        write.commit().await
    }

    /// Records a sending, and says if it is the first. That suffices for an action wholly in `write`, with one outcome.
    pub(super) async fn is_first(&self, write: &Write) -> Result<bool> {
        let row = submission::ActiveModel { id: Set(self.id.clone()), created_at: Set(write.now), outcome: Set(None) };
        let unless_known = OnConflict::column(submission::Column::Id).do_nothing().to_owned();
        Ok(submission::Entity::insert(row).on_conflict(unless_known).exec_without_returning(write.db()).await? > 0)
    }

    fn seal(&self, outcome: String) -> Result<String> {
        let (nonce, mut bytes) = (rand::random::<[u8; NONCE_LEN]>(), outcome.into_bytes());
        self.key
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .map_err(Error::internal)?;
        Ok(STANDARD.encode([&nonce[..], &bytes].concat()))
    }

    fn open(&self, sealed: &str) -> Option<String> {
        let mut sealed = STANDARD.decode(sealed).ok()?;
        let (nonce, bytes) = sealed.split_first_chunk_mut()?;
        let outcome = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), bytes).ok()?;
        String::from_utf8(outcome.to_vec()).ok()
    }
}

pub(super) async fn forget_old(write: &Write) -> Result<u64> {
    let old = submission::Entity::delete_many().filter(submission::Column::CreatedAt.lte(write.now - HOUR));
    Ok(old.exec(write.db()).await?.rows_affected)
}
