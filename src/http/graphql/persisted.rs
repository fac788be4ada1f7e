//! Apollo's automatic persisted queries, in bounded memory.

use std::sync::Arc;

use async_graphql::{Request, from_value};
use axum::http::StatusCode;
use quick_cache::{Weighter, sync::Cache};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    domain::message,
    http::reply::{Refusal, Reply},
};

const MAX_BYTES: u64 = 4 << 20;

/// Queries by their hash.
pub struct Persisted(Cache<String, Arc<str>, ByLength>);

#[derive(PartialEq)]
pub enum Found {
    /// The request has its query, either sent with it or found by its hash.
    Query,
    Registered,
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    version: u8,
    sha256_hash: String,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<String, Arc<str>> for ByLength {
    fn weight(&self, _: &String, query: &Arc<str>) -> u64 {
        query.len() as u64 + 256
    }
}

impl Persisted {
    pub fn new() -> Self {
        Self(Cache::with_weighter(1000, MAX_BYTES, ByLength))
    }

    pub fn resolve(&self, request: &mut Request) -> Result<Found, Refusal> {
        let Some(extension) = request.extensions.remove("persistedQuery") else {
            return if request.query.is_empty() {
                Err(Refusal::bad(message!("api-query-missing")))
            } else {
                Ok(Found::Query)
            };
        };
        let hash = match from_value(extension) {
            Ok(Extension { version: 1, sha256_hash }) => sha256_hash.to_ascii_lowercase(),
            _ => return Err(Refusal::bad(message!("api-persisted-malformed"))),
        };
        if request.query.is_empty() {
            let Some(query) = self.0.get(&hash) else { return Ok(Found::Unknown) };
            request.query = query.to_string();
            return Ok(Found::Query);
        }
        let real: String = Sha256::digest(&request.query).iter().map(|byte| format!("{byte:02x}")).collect();
        if hash != real {
            return Err(Refusal::bad(message!("api-hash-differs")));
        }
        self.0.insert(hash, request.query.as_str().into());
        Ok(Found::Registered)
    }
}

/// The reply on which Apollo's clients send the query itself.
pub fn not_found(content_type: &'static str) -> Reply {
    let error = json!({ "message": "PersistedQueryNotFound", "extensions": { "code": "PERSISTED_QUERY_NOT_FOUND" } });
    Reply::json(StatusCode::OK, content_type, &json!({ "errors": [error] }))
}
