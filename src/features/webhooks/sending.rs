//! Signs an event and sends it, to public addresses only.

use std::{sync::OnceLock, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use entity::{delivery, webhook};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use sha2::Sha256;

use crate::{
    domain::{Destination, Problem, ProblemKind, message, network},
    features::{App, outbound},
};

const SECRET_PREFIX: &str = "whsec_";
pub const PATIENCE: Duration = Duration::from_secs(10);

/// The client, made at the first event because loading the system's certificates would slow every start.
#[derive(Default)]
pub struct Sender(OnceLock<Result<reqwest::Client, String>>);

/// Judges the very addresses that are then connected to, so a name cannot change its answer in between.
struct PublicOnly;

pub fn new_secret() -> String {
    format!("{SECRET_PREFIX}{}", STANDARD.encode(rand::random::<[u8; 32]>()))
}

pub fn check_address(app: &App, text: &str) -> Result<String, Problem> {
    let url = Destination::parse_any_host(text)?;
    match Destination::parse(text) {
        Err(Problem { kind: ProblemKind::NotAllowed, .. }) if !app.config.webhook_allow_private => {
            Err(Problem::not_allowed(message!("webhook-not-public")))
        }
        _ => Ok(url.into()),
    }
}

/// The error is for an admin to read.
pub(super) async fn send(app: &App, webhook: &webhook::Model, event: &delivery::Model) -> Result<(), String> {
    // Checked again, because the setting may have changed, and no resolver sees a literal address.
    let url = check_address(app, &webhook.url).map_err(|problem| problem.to_string())?;
    let client = app.webhooks.0.get_or_init(|| {
        let builder = outbound::client().no_proxy().timeout(PATIENCE);
        let builder = if app.config.webhook_allow_private { builder } else { builder.dns_resolver(PublicOnly) };
        builder.build().map_err(outbound::cause)
    });
    let timestamp = app.clock.now().utc().timestamp();
    let request = client.clone()?.post(url).header("content-type", "application/json");
    let request = request
        .header("webhook-id", &event.message_id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", sign(&webhook.secret, event, timestamp).ok_or("The stored secret is damaged.")?);
    match request.body(event.body.clone()).send().await {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("The endpoint answered {}.", response.status())),
        Err(error) => Err(format!("The endpoint did not answer: {}.", outbound::cause(error))),
    }
}

fn sign(secret: &str, event: &delivery::Model, timestamp: i64) -> Option<String> {
    let key = STANDARD.decode(secret.strip_prefix(SECRET_PREFIX)?).ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(&key)
        .ok()?
        .chain_update(format!("{}.{timestamp}.{}", event.message_id, event.body));
    Some(format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes())))
}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !addresses.iter().all(|address| network::is_public_address(address.ip())) {
                return Err("its name leads to an address that is not public".into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_that_leads_to_loopback_is_refused_before_any_connection() {
        let refusal = PublicOnly.resolve("localhost".parse().unwrap()).await.err().unwrap();
        assert!(refusal.to_string().contains("not public"));
    }
}
