//! Signs an event and sends it, to public addresses only.

use std::{sync::OnceLock, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use chrono::DateTime;
use entity::webhook;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{
    StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    header::RETRY_AFTER,
};
use sha2::Sha256;

use crate::{
    domain::{AttemptOutcome, Destination, HOUR, Problem, ProblemKind, Time, message, network},
    features::{App, outbound},
    store::outbox::PATIENCE,
};

const SECRET_PREFIX: &str = "whsec_";

#[derive(Debug, thiserror::Error)]
#[error("its name leads to an address that is not public")]
struct NotPublic;

/// The client, made at the first event because loading the system's certificates would slow every start.
#[derive(Default)]
pub struct Sender(OnceLock<Result<reqwest::Client, String>>);

/// What came of one try.
pub struct Verdict {
    pub outcome: AttemptOutcome,
    pub status: Option<StatusCode>,
    /// What went wrong, worded for an admin.
    pub error: Option<String>,
    pub retry_after: Option<Duration>,
}

/// A resolver that refuses non-public addresses. It checks those that are connected to, so DNS cannot change between.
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

pub(super) async fn send(app: &App, webhook: &webhook::Model, message_id: &str, body: &str) -> Verdict {
    // The address is checked again, because the setting may have changed, and no resolver sees a literal IP address.
    let url = match check_address(app, &webhook.url) {
        Ok(url) => url,
        Err(problem) => return Verdict::unanswered(AttemptOutcome::NotPublic, problem),
    };
    let client = app.webhooks.0.get_or_init(|| {
        let builder = outbound::client().no_proxy().timeout(PATIENCE);
        let builder = if app.config.webhook_allow_private { builder } else { builder.dns_resolver(PublicOnly) };
        builder.build().map_err(outbound::cause)
    });
    let timestamp = app.clock.now().utc().timestamp();
    let request = match (client, sign(&webhook.secret, &format!("{message_id}.{timestamp}.{body}"))) {
        (Ok(client), Some(signature)) => client.post(url).header("webhook-signature", signature),
        (Err(cause), _) => return Verdict::unanswered(AttemptOutcome::Unreachable, cause),
        (_, None) => return Verdict::unanswered(AttemptOutcome::Unreachable, "The stored secret is damaged."),
    };
    let request = request.header("content-type", "application/json").header("webhook-id", message_id);
    match request.header("webhook-timestamp", timestamp).body(body.to_owned()).send().await {
        Ok(response) => Verdict::answered(&response, app.clock.now()),
        Err(error) => {
            let is_untrusted = |tls: &rustls::Error| matches!(tls, rustls::Error::InvalidCertificate(_));
            let outcome = match () {
                () if error.is_timeout() => AttemptOutcome::TimedOut,
                () if outbound::causes(&error).any(|cause| cause.is::<NotPublic>()) => AttemptOutcome::NotPublic,
                () if outbound::causes(&error).filter_map(|cause| cause.downcast_ref()).any(is_untrusted) => {
                    AttemptOutcome::Untrusted
                }
                () => AttemptOutcome::Unreachable,
            };
            Verdict::unanswered(outcome, format!("The endpoint did not answer: {}.", outbound::cause(error)))
        }
    }
}

impl Verdict {
    pub fn unanswered(outcome: AttemptOutcome, error: impl ToString) -> Self {
        Self { outcome, status: None, error: Some(error.to_string()), retry_after: None }
    }

    fn answered(response: &reqwest::Response, now: Time) -> Self {
        let status = response.status();
        if status.is_success() {
            return Self { outcome: AttemptOutcome::Delivered, status: Some(status), error: None, retry_after: None };
        }
        let asked = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        Self {
            outcome: AttemptOutcome::Refused,
            status: Some(status),
            error: Some(format!("The endpoint answered {status}.")),
            retry_after: asked.and_then(|asked| read_retry_after(asked, now)),
        }
    }

    pub fn is_gone(&self) -> bool {
        self.status == Some(StatusCode::GONE)
    }
}

/// Reads `Retry-After`, which is seconds or a date, as a wait of an hour at most.
fn read_retry_after(text: &str, now: Time) -> Option<Duration> {
    let until_date = || Some(now.seconds_until(Time(DateTime::parse_from_rfc2822(text).ok()?.timestamp_millis())));
    text.parse().ok().or_else(until_date).map(|seconds| Duration::from_secs(seconds).min(HOUR))
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let key = STANDARD.decode(secret.strip_prefix(SECRET_PREFIX)?).ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?.chain_update(content);
    Some(format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes())))
}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !addresses.iter().all(|address| network::is_public_address(address.ip())) {
                return Err(NotPublic.into());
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

    #[test]
    fn retry_after_is_seconds_or_a_date_and_an_hour_at_most() {
        let now = Time::parse("2030-01-31T09:00:00Z").unwrap();
        let waits = ["120", "Thu, 31 Jan 2030 09:10:00 GMT", "999999", "soon"]
            .map(|text| read_retry_after(text, now).map(|wait| wait.as_secs()));
        assert_eq!(waits, [Some(120), Some(600), Some(3600), None]);
    }
}
