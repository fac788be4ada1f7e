//! The OpenID provider: its published keys, the code flow, and the check of an ID token.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use openidconnect::{
    AuthorizationCode, ClaimsVerificationError, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RequestTokenError, Scope, TokenResponse,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreIdToken, CoreIdTokenClaims, CoreIdTokenVerifier,
        CoreJwsSigningAlgorithm as Algorithm, CoreProviderMetadata,
    },
};
use serde::{Deserialize, Serialize};
use tokio::{sync::Mutex, time::Instant};

use crate::{
    config::Config,
    domain::{Error, HOUR, Result, Time, message, network},
    features::outbound,
};

const PATIENCE: Duration = Duration::from_secs(5);
/// The least time between fetches of the provider's keys, since strangers can send tokens with unknown keys.
const BETWEEN_FETCHES: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_TOKEN_BYTES: usize = 32 << 10;
/// The accepted signature algorithms: never `none`, nor one with a shared secret.
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RsaSsaPkcs1V15Sha256,
    Algorithm::RsaSsaPkcs1V15Sha384,
    Algorithm::RsaSsaPkcs1V15Sha512,
    Algorithm::RsaSsaPssSha256,
    Algorithm::RsaSsaPssSha384,
    Algorithm::RsaSsaPssSha512,
    Algorithm::EcdsaP256Sha256,
    Algorithm::EcdsaP384Sha384,
    Algorithm::EdDsa,
];
pub const REFUSED: Error = Error::Unauthenticated(message!("id-token-refused"));

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Provider {
    issuer: IssuerUrl,
    id: ClientId,
    secret: Option<ClientSecret>,
    audiences: Vec<String>,
    http: Caller,
    /// When the provider's metadata was last fetched, and the result.
    known: Mutex<Option<(Instant, Result<Arc<CoreProviderMetadata>>)>>,
}

/// What a browser holds while it is at the provider, so that any server can finish the sign-in.
#[derive(Serialize, Deserialize)]
pub struct Flow {
    state: String,
    nonce: String,
    verifier: String,
}

pub struct Person {
    pub issuer: String,
    pub subject: String,
    pub verified_email: Option<String>,
    pub name: Option<String>,
    /// Whether the ID token was issued to another client of the provider.
    pub is_guest: bool,
}

impl Provider {
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let Some(issuer) = config.oidc_issuer.clone() else { return Ok(None) };
        Ok(Some(Self {
            issuer: IssuerUrl::new(issuer)?,
            id: ClientId::new(config.oidc_client_id.clone().context("PERENE_OIDC_ISSUER needs PERENE_OIDC_CLIENT_ID")?),
            secret: config.oidc_client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose().into())),
            audiences: config.oidc_audiences.clone(),
            http: outbound::client()
                .timeout(PATIENCE)
                .build()
                .map(Caller)
                .context("PERENE_OIDC_ISSUER needs the system's CA certificates")?,
            known: Mutex::default(),
        }))
    }

    /// Starts the code flow. Returns where to send the browser, and what it must keep meanwhile.
    pub async fn begin(&self, callback: String) -> Result<(String, Flow)> {
        let (client, (challenge, verifier)) = (self.client(callback).await?, PkceCodeChallenge::new_random_sha256());
        let request =
            client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random);
        let (url, state, nonce) = request
            .add_scopes(["email", "profile"].map(|name| Scope::new(name.into())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url.into(),
            Flow { state: state.secret().clone(), nonce: nonce.secret().clone(), verifier: verifier.secret().clone() },
        ))
    }

    pub async fn finish(&self, callback: String, flow: Flow, [state, code]: [&str; 2], now: Time) -> Result<Person> {
        if state != flow.state || code.is_empty() {
            return Err(REFUSED);
        }
        let client = self.client(callback).await?;
        let request = client.exchange_code(AuthorizationCode::new(code.into())).map_err(unavailable)?;
        let reply = request
            .set_pkce_verifier(PkceCodeVerifier::new(flow.verifier))
            .request_async(&self.http)
            .await
            .map_err(|error| match error {
                RequestTokenError::ServerResponse(refusal) if refusal.error().as_ref() == "invalid_grant" => REFUSED,
                RequestTokenError::ServerResponse(refusal) => unavailable(refusal.error()),
                RequestTokenError::Request(cause) => cause,
                // The reply is not quoted, since it may hold tokens.
                _ => unavailable("a reply that is no token"),
            })?;
        let person = self.check(reply.id_token().ok_or(REFUSED)?, Some(&flow.nonce), now).await?;
        if person.is_guest { Err(REFUSED) } else { Ok(person) }
    }

    pub async fn read(&self, token: &str, now: Time) -> Result<Person> {
        let token =
            Some(token.trim()).filter(|token| token.len() <= MAX_TOKEN_BYTES).and_then(|token| token.parse().ok());
        self.check(&token.ok_or(REFUSED)?, None, now).await
    }

    async fn check(&self, token: &CoreIdToken, nonce: Option<&str>, now: Time) -> Result<Person> {
        let verify = |metadata: Arc<CoreProviderMetadata>| {
            let verifier =
                CoreIdTokenVerifier::new_public_client(self.id.clone(), self.issuer.clone(), metadata.jwks().clone());
            let verifier =
                verifier.set_allowed_algs(ALGORITHMS).require_audience_match(false).set_time_fn(move || now.utc());
            let has_nonce = |own: Option<&Nonce>| match nonce {
                Some(nonce) if own.is_none_or(|own| own.secret() != nonce) => Err(String::from("another nonce")),
                _ => Ok(()),
            };
            token.claims(&verifier, has_nonce).cloned()
        };
        let claims = match verify(self.metadata(HOUR).await?) {
            Err(ClaimsVerificationError::SignatureVerification(_)) => verify(self.metadata(BETWEEN_FETCHES).await?),
            checked => checked,
        };
        claims.ok().and_then(|claims| self.person(&claims)).ok_or(REFUSED)
    }

    fn person(&self, claims: &CoreIdTokenClaims) -> Option<Person> {
        let is_for = |id: &str| claims.audiences().iter().any(|audience| audience.as_str() == id);
        // Where a token has several audiences, `azp` names the client that it was issued to.
        let is_ours = is_for(&self.id)
            && claims.authorized_party().map_or(claims.audiences().len() == 1, |party| *party == self.id);
        let subject = Some(claims.subject().to_string())
            .filter(|subject| (1..=255).contains(&subject.len()) && !subject.contains('\0'))?;
        (is_for(&self.id) || self.audiences.iter().any(|id| is_for(id))).then(|| Person {
            issuer: self.issuer.as_str().to_owned(),
            subject,
            verified_email: claims
                .email()
                .filter(|_| claims.email_verified() == Some(true))
                .map(|email| email.to_string()),
            name: claims.name().and_then(|name| name.get(None)).map(|name| name.to_string()),
            is_guest: !is_ours,
        })
    }

    async fn client(&self, callback: String) -> Result<Client> {
        let metadata = CoreProviderMetadata::clone(&*self.metadata(HOUR).await?);
        let client = CoreClient::from_provider_metadata(metadata, self.id.clone(), self.secret.clone());
        Ok(client.set_redirect_uri(RedirectUrl::new(callback).map_err(Error::internal)?))
    }

    /// The provider's metadata, fetched anew once older than `max_age`. While the provider is down, the old copy holds.
    async fn metadata(&self, max_age: Duration) -> Result<Arc<CoreProviderMetadata>> {
        let mut known = self.known.lock().await;
        let is_recent = |(at, said): &&(Instant, Result<_>)| {
            at.elapsed() < if said.is_ok() { max_age } else { BETWEEN_FETCHES / 10 }
        };
        if let Some((_, said)) = known.as_ref().filter(is_recent) {
            return said.clone();
        }
        let fetched = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http)
            .await
            .map(Arc::new)
            .map_err(|error| match error {
                openidconnect::DiscoveryError::Request(cause) => cause,
                other => unavailable(other),
            });
        let said = fetched.or_else(|error| known.take().and_then(|(_, earlier)| earlier.ok()).ok_or(error));
        known.insert((Instant::now(), said)).1.clone()
    }
}

struct Caller(reqwest::Client);

impl<'c> openidconnect::AsyncHttpClient<'c> for Caller {
    type Error = Error;
    type Future = futures_util::future::BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let failed = |error| unavailable(outbound::cause(error));
        Box::pin(async move {
            let request = reqwest::Request::try_from(request).map_err(failed)?;
            if !network::is_private_channel(request.url()) {
                return Err(unavailable("it names an endpoint without https"));
            }
            let (mut reply, mut whole) = (self.0.execute(request).await.map_err(failed)?, HttpResponse::default());
            (*whole.status_mut(), *whole.headers_mut()) = (reply.status(), reply.headers().clone());
            while let Some(part) = reply.chunk().await.map_err(failed)?.filter(|_| whole.body().len() < MAX_REPLY_BYTES)
            {
                whole.body_mut().extend(part);
            }
            Ok(whole)
        })
    }
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable { what: "The provider of sign-ins", cause: cause.to_string() }
}
