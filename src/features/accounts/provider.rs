//! The OpenID provider: its metadata and keys, and the code flow.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::{sync::Mutex, time::Instant};
use url::{Url, form_urlencoded};

use super::id_token::{IdToken, Parties, Person};
use crate::{
    config::{Config, Secret},
    domain::{Error, HOUR, Result, Time, message, network},
    features::outbound,
};

const PATIENCE: Duration = Duration::from_secs(5);
/// The least time between fetches of the provider's keys, since strangers can send tokens with unknown keys.
const BETWEEN_FETCHES: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 1 << 20;

pub struct Provider {
    parties: Parties,
    secret: Option<Secret>,
    http: reqwest::Client,
    /// When the provider's metadata was last fetched, and the result.
    known: Mutex<Option<(Instant, Result<Arc<Metadata>>)>>,
}

struct Metadata {
    document: Value,
    keys: Vec<Value>,
}

/// What a browser holds while it is at the provider, so that any server can finish the sign-in.
#[derive(Serialize, Deserialize)]
pub struct Flow {
    state: String,
    nonce: String,
    verifier: String,
}

/// Logs why a sign-in is refused. The person is told no more than that.
pub fn refused(cause: &str) -> Error {
    tracing::warn!(cause, "a single sign-on was refused");
    Error::Unauthenticated(message!("id-token-refused"))
}

impl Provider {
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let Some(issuer) = config.oidc_issuer.clone() else { return Ok(None) };
        let client_id = config.oidc_client_id.clone().context("PERENE_OIDC_ISSUER needs PERENE_OIDC_CLIENT_ID")?;
        Ok(Some(Self {
            parties: Parties { issuer, client_id, audiences: config.oidc_audiences.clone() },
            secret: config.oidc_client_secret.clone(),
            http: outbound::client()
                .timeout(PATIENCE)
                .build()
                .context("PERENE_OIDC_ISSUER needs the system's CA certificates")?,
            known: Mutex::default(),
        }))
    }

    /// Starts the code flow. Returns where to send the browser, and what it must keep meanwhile.
    pub async fn begin(&self, callback: &str) -> Result<(String, Flow)> {
        let [state, nonce, verifier] = [(); 3].map(|()| URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()));
        let mut url = endpoint(&self.metadata(HOUR).await?.document["authorization_endpoint"])?;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.parties.client_id),
            ("redirect_uri", callback),
            ("scope", "openid email profile"),
            ("state", &state),
            ("nonce", &nonce),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok((url.into(), Flow { state, nonce, verifier }))
    }

    pub async fn finish(&self, callback: &str, flow: Flow, [state, code]: [&str; 2], now: Time) -> Result<Person> {
        if state != flow.state || code.is_empty() {
            return Err(refused("the browser came back with another state, or without a code"));
        }
        let metadata = self.metadata(HOUR).await?;
        let tokens = self.exchange(&metadata, callback, code, &flow.verifier).await?;
        let mut claims = self.claims(tokens["id_token"].as_str().unwrap_or_default()).await?;
        if claims["nonce"] != flow.nonce {
            return Err(refused("the ID token has another nonce"));
        }
        let lacks_address =
            claims["email"].is_null() || claims["email_verified"].is_null() && claims["xms_edov"].is_null();
        if lacks_address && metadata.document["userinfo_endpoint"].is_string() {
            let request = self.http.get(endpoint(&metadata.document["userinfo_endpoint"])?);
            let (_, more) = call(request.bearer_auth(tokens["access_token"].as_str().unwrap_or_default())).await?;
            if more["sub"].is_null() {
                tracing::warn!("the provider's userinfo gave no subject, so only the ID token counts");
            } else if more["sub"] != claims["sub"] {
                return Err(refused("userinfo names another subject"));
            } else {
                // The token's proof does not count for another address.
                let is_another = !more["email"].is_null() && more["email"] != claims["email"];
                for name in ["email", "email_verified", "xms_edov", "name"] {
                    if is_another || claims[name].is_null() {
                        claims[name] = more[name].clone();
                    }
                }
            }
        }
        let person = self.parties.person(&claims, now).map_err(refused)?;
        if person.is_guest { Err(refused("the ID token was issued to another client")) } else { Ok(person) }
    }

    pub async fn read(&self, token: &str, now: Time) -> Result<Person> {
        self.parties.person(&self.claims(token).await?, now).map_err(refused)
    }

    async fn exchange(&self, metadata: &Metadata, callback: &str, code: &str, verifier: &str) -> Result<Value> {
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", callback),
            ("code_verifier", verifier),
        ];
        let (id, mut request) =
            (&self.parties.client_id, self.http.post(endpoint(&metadata.document["token_endpoint"])?));
        let methods = metadata.document["token_endpoint_auth_methods_supported"].as_array();
        let takes = |method: &str| methods.is_some_and(|all| all.iter().any(|own| own == method));
        match self.secret.as_ref().map(Secret::expose) {
            Some(secret) if takes("client_secret_post") && !takes("client_secret_basic") => {
                form.extend([("client_id", id.as_str()), ("client_secret", secret)]);
            }
            Some(secret) => {
                let [id, secret] =
                    [id, secret].map(|own| form_urlencoded::byte_serialize(own.as_bytes()).collect::<String>());
                request = request.basic_auth(id, Some(secret));
            }
            None => form.push(("client_id", id)),
        }
        match call(request.form(&form)).await? {
            (200, tokens) => Ok(tokens),
            (_, refusal) if refusal["error"] == "invalid_grant" => Err(refused("the provider does not take the code")),
            // Only the error's name is quoted, since a reply may hold tokens.
            (status, refusal) => {
                Err(unavailable(format!("it answered {status} {:.50}", refusal["error"].as_str().unwrap_or_default())))
            }
        }
    }

    /// The claims of a token that the provider has signed.
    async fn claims(&self, token: &str) -> Result<Value> {
        let token = IdToken::parse(token).ok_or_else(|| refused("the ID token is missing or malformed"))?;
        // A key that is not known may be a new one.
        for max_age in [HOUR, BETWEEN_FETCHES] {
            if token.is_signed_by(&self.metadata(max_age).await?.keys) {
                return Ok(token.claims);
            }
        }
        Err(refused("the ID token is not signed with a key of the provider's"))
    }

    /// The provider's metadata, fetched anew once older than `max_age`. While the provider is down, the old copy holds.
    async fn metadata(&self, max_age: Duration) -> Result<Arc<Metadata>> {
        let mut known = self.known.lock().await;
        let is_recent = |(at, said): &&(Instant, Result<_>)| {
            at.elapsed() < if said.is_ok() { max_age } else { BETWEEN_FETCHES / 10 }
        };
        if let Some((_, said)) = known.as_ref().filter(is_recent) {
            return said.clone();
        }
        let said =
            self.discover().await.or_else(|error| known.take().and_then(|(_, earlier)| earlier.ok()).ok_or(error));
        known.insert((Instant::now(), said)).1.clone()
    }

    async fn discover(&self) -> Result<Arc<Metadata>> {
        let issuer = &self.parties.issuer;
        let (status, document) =
            call(self.http.get(format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))).await?;
        if document["issuer"] != *issuer {
            return Err(unavailable(format!(
                "its metadata ({status}) names the issuer {:.200}",
                document["issuer"].to_string()
            )));
        }
        let (_, published) = call(self.http.get(endpoint(&document["jwks_uri"])?)).await?;
        let keys = published["keys"].as_array().cloned().ok_or_else(|| unavailable("it publishes no keys"))?;
        Ok(Metadata { document, keys }.into())
    }
}

fn endpoint(address: &Value) -> Result<Url> {
    let url = address.as_str().and_then(|own| Url::parse(own).ok());
    url.filter(network::is_private_channel).ok_or_else(|| unavailable("it names no endpoint, or one without https"))
}

async fn call(request: RequestBuilder) -> Result<(u16, Value)> {
    outbound::json(request, MAX_REPLY_BYTES).await.map_err(unavailable)
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable { what: "The provider of sign-ins", cause: cause.to_string() }
}
