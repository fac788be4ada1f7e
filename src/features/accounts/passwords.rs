//! Hashes passwords with Argon2id, off the async threads and a few at a time.

use std::{sync::Arc, thread::available_parallelism, time::Duration};

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    domain::{Error, Problem, Result, message, text},
    features::App,
};

const MIN_CHARS: usize = 15;
const MAX_CHARS: usize = 256;
const LONGEST_QUEUE: Duration = Duration::from_secs(10);

pub struct Password(String);

/// Each hash takes 19 MiB and a core, so a flood of sign-ins must queue.
pub struct Hasher(Arc<Semaphore>);

/// The right to compute one hash.
pub struct HashPermit(OwnedSemaphorePermit);

pub fn ensure_on(app: &App) -> Result<()> {
    if app.config.passwords { Ok(()) } else { Err(Error::Forbidden(message!("passwords-off"))) }
}

impl Password {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        text::at_most(text, MAX_CHARS)?;
        match text.chars().count() {
            _ if text.trim().is_empty() => Err(Problem::required()),
            ..MIN_CHARS => Err(Problem::too_short(MIN_CHARS)),
            _ => Ok(Self(text.into())),
        }
    }
}

impl Hasher {
    pub fn new() -> Self {
        let half_the_cores = available_parallelism().map_or(1, |cores| cores.get() / 2);
        Self(Arc::new(Semaphore::new(half_the_cores.clamp(1, 4))))
    }

    pub async fn permit(&self) -> Result<HashPermit> {
        match tokio::time::timeout(LONGEST_QUEUE, self.0.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(HashPermit(permit)),
            _ => Err(Error::RateLimited { limit: message!("api-busy-with-sign-ins"), retry_after: 5 }),
        }
    }

    pub async fn hash(&self, password: Password) -> Result<String> {
        self.permit().await?.run(move || hash(&password.0)).await?
    }
}

impl HashPermit {
    /// Takes as long without a stored hash as with one, so that timing does not tell which accounts exist.
    pub async fn verify(self, password: String, stored: Option<String>) -> Result<bool> {
        self.run(move || match stored.and_then(|stored| PasswordHash::new(&stored).ok()) {
            Some(stored) => Ok(Argon2::default().verify_password(password.as_bytes(), &stored).is_ok()),
            None => hash(&password).map(|_| false),
        })
        .await?
    }

    async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        // The permit moves into the task, because the work goes on when a client hangs up.
        let finished = tokio::task::spawn_blocking(move || (work(), self.0).0);
        finished.await.map_err(Error::internal)
    }
}

fn hash(password: &str) -> Result<String> {
    Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()).map_err(Error::internal)
}
