//! Per-address limits on password checks, sign-ups and mails, since all sign-ins queue for one hasher.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tokio::sync::Mutex;

use crate::{
    domain::{Actor, Client, Error, HOUR, Result, message},
    features::{App, attempts::Attempts},
};

pub struct AddressLimits {
    failures: Attempts<Client>,
    sign_ups: Attempts<Client>,
    mails: Attempts<Client>,
    /// An address has one password checked at a time, so that it has one place in the hasher's queue.
    gates: [Mutex<()>; 256],
    gate_of: RandomState,
}

impl AddressLimits {
    pub fn new() -> Self {
        Self {
            failures: Attempts::new(30, Duration::from_secs(15 * 60), message!("api-wrong-from-address")),
            sign_ups: Attempts::new(10, HOUR, message!("api-limit-of-sign-ups")),
            mails: Attempts::new(30, HOUR, message!("api-limit-of-mails")),
            gates: std::array::from_fn(|_| Mutex::new(())),
            gate_of: RandomState::new(),
        }
    }
}

/// Runs the check of a password, unless the address has sent too many wrong ones.
pub async fn guess<T>(app: &App, actor: Actor, client: Client, check: impl Future<Output = Result<T>>) -> Result<T> {
    if is_exempt(app, actor) {
        return check.await;
    }
    let AddressLimits { failures, gates, gate_of, .. } = &app.accounts.address_limits;
    let _gate = gates[gate_of.hash_one(client) as usize % gates.len()].lock().await;
    failures.spend(client, app.clock.now())?;
    let outcome = check.await;
    if !matches!(outcome, Err(Error::Unauthenticated(_))) {
        failures.refund(&client);
    }
    outcome
}

pub fn spend_sign_up(app: &App, actor: Actor, client: Client) -> Result<()> {
    if is_exempt(app, actor) { Ok(()) } else { app.accounts.address_limits.sign_ups.spend(client, app.clock.now()) }
}

pub fn spend_mail(app: &App, actor: Actor, client: Client) -> Result<()> {
    if is_exempt(app, actor) { Ok(()) } else { app.accounts.address_limits.mails.spend(client, app.clock.now()) }
}

/// Staff keys are exempt, since a front end's server signs all its visitors in from one address, with a key.
fn is_exempt(app: &App, actor: Actor) -> bool {
    app.config.rate_limit == 0 || actor.is_staff_key()
}
