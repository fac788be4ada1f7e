//! A finished reply, which can be cached, and the headers that say who else may keep it.

use std::sync::{Arc, OnceLock};

use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use headers::{HeaderMapExt, IfNoneMatch};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{
    Web,
    compression::{self, Compressible},
    lanes::Lease,
};
use crate::{
    domain::{Error, MAX_REPLY_BYTES, Message, RequestId},
    graphql::Outcome,
    store::Weigh,
};

pub const JSON: &str = "application/json; charset=utf-8";
pub const PRIVATE: HeaderValue = HeaderValue::from_static("private, no-store");

#[derive(Clone)]
pub struct Reply {
    pub status: StatusCode,
    content_type: &'static str,
    body: Bytes,
    headers: Vec<(HeaderName, HeaderValue)>,
    /// The compressed body, made on demand. Absent if the reply is short, or may hold a secret.
    gzipped: Option<Arc<OnceLock<Bytes>>>,
    /// Whether a reader's token would have changed the reply.
    pub is_personal: bool,
}

struct Leased {
    body: Bytes,
    _lease: Lease,
}

/// A request that is malformed as HTTP.
pub struct Refusal {
    status: StatusCode,
    message: Message,
}

impl Reply {
    pub fn new(status: StatusCode, content_type: &'static str, body: Vec<u8>) -> Self {
        // Boxed, so that a cached reply holds no spare capacity.
        let body = Bytes::from(body.into_boxed_slice());
        let gzipped = (body.len() > compression::MIN_BYTES).then(Arc::default);
        Self { status, content_type, body, headers: Vec::new(), gzipped, is_personal: false }
    }

    pub fn json(status: StatusCode, content_type: &'static str, value: &impl Serialize) -> Self {
        Self::new(status, content_type, serde_json::to_vec(value).expect("replies have only text as keys"))
    }

    /// A GraphQL reply. One to a request that was not executed has no `data` at all.
    pub fn graphql(status: StatusCode, content_type: &'static str, outcome: &Outcome) -> Self {
        if !outcome.executed {
            return Self::json(status, content_type, &serde_json::json!({ "errors": outcome.response.errors }));
        }
        // The buffer has room for escapes, since growing it would hold a long reply twice.
        let mut body = Vec::with_capacity(outcome.text_bytes.min(MAX_REPLY_BYTES) / 8 * 9 + 128);
        serde_json::to_writer(&mut body, &outcome.response).expect("replies have only text as keys");
        let reply = Self::new(status, content_type, body);
        // Private replies are not compressed. They are for a mutation or a preview, and only those can hold a secret.
        Self { gzipped: reply.gzipped.filter(|_| !outcome.is_private), is_personal: outcome.is_personal, ..reply }
    }

    /// An error that fails a whole request, in the shape of a GraphQL error on every route.
    pub fn failure(error: Error, id: RequestId) -> Self {
        let extra = match &error {
            Error::Unauthenticated(_) => Some((header::WWW_AUTHENTICATE, "Bearer".into())),
            Error::RateLimited { retry_after, .. } => Some((header::RETRY_AFTER, retry_after.to_string())),
            _ => None,
        };
        let reply = Self::graphql(error.http_status(), JSON, &Outcome::failed(error, id));
        extra.into_iter().fold(reply, |reply, (name, value)| reply.with(name, value))
    }

    /// Attaches a lane's lease to the body, so that its memory stays reserved until the last byte is sent.
    pub fn holding(mut self, lease: Option<Lease>) -> Self {
        if let Some(mut lease) = lease {
            lease.shrink_to(self.body.len());
            self.body = Bytes::from_owner(Leased { body: self.body, _lease: lease });
        }
        self
    }

    pub fn with(mut self, name: HeaderName, value: impl TryInto<HeaderValue>) -> Self {
        self.headers.extend(value.try_into().map(|value| (name, value)));
        self
    }

    /// Marks a reply to a GET as the same for everyone without a token, so that a CDN may keep it.
    pub fn public(self, web: &Web) -> Self {
        let body = self.body.clone();
        self.public_as(web, &body)
    }

    /// Like [`Self::public`], for a body that is yet to come, and that changes only when `version` does.
    pub fn public_as(self, web: &Web, version: &[u8]) -> Self {
        let etag = format!("\"{}\"", URL_SAFE_NO_PAD.encode(&Sha256::digest(version)[..15]));
        let policy = match web.app.config.cdn_max_age {
            0 => "public, max-age=0, must-revalidate".into(),
            seconds => format!("public, max-age=0, s-maxage={seconds}"),
        };
        self.with(header::ETAG, etag).with(header::CACHE_CONTROL, policy).with(header::VARY, "Authorization, Accept")
    }

    /// Removes the headers that [`Self::public`] added.
    pub fn private(mut self) -> Self {
        if self.headers.iter().any(|(name, _)| name == header::ETAG) {
            self.headers.retain(|(name, _)| ![header::ETAG, header::CACHE_CONTROL, header::VARY].contains(name));
        }
        self
    }

    /// Turns the reply into a 304 if the client has it already.
    pub fn unless_known(self, request: &HeaderMap) -> Self {
        let etag = self.headers.iter().find(|(name, _)| name == header::ETAG).and_then(|(_, etag)| etag.to_str().ok());
        let is_known = etag.is_some_and(|etag| is_known(etag, request));
        if is_known { Self { status: StatusCode::NOT_MODIFIED, body: Bytes::new(), ..self } } else { self }
    }
}

pub fn is_known(etag: &str, request: &HeaderMap) -> bool {
    request
        .typed_get::<IfNoneMatch>()
        .zip(etag.parse().ok())
        .is_some_and(|(known, etag)| !known.precondition_passes(&etag))
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let compressible = self.gzipped.map(|gzipped| Compressible { plain: self.body.clone(), gzipped });
        let mut response = Response::new(Body::from(self.body));
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers.extend(self.headers);
        if let Some(compressible) = compressible {
            headers.append(header::VARY, HeaderValue::from_static("Accept-Encoding"));
            response.extensions_mut().insert(compressible);
        }
        response
    }
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

impl Weigh for Reply {
    fn bytes(&self) -> usize {
        // The extra half allows for the body's compressed form.
        self.body.len() * 3 / 2 + self.headers.iter().map(|(_, value)| value.len() + 128).sum::<usize>()
    }
}

impl Refusal {
    pub fn new(status: StatusCode, message: Message) -> Self {
        Self { status, message }
    }

    pub fn bad(message: Message) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn reply(self, content_type: &'static str, id: RequestId) -> Reply {
        Reply::graphql(self.status, content_type, &Outcome::failed(Error::Refused(self.message), id))
    }
}
