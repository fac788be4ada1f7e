//! Reads one GraphQL request from a body or a query string.

use async_graphql::Request;
use async_graphql_axum::{GraphQLRequest, rejection::GraphQLRejection};
use axum::{
    body::{Body, Bytes},
    extract::FromRequest,
    http::Uri,
};

use crate::{domain::message, features::App, http::reply::Refusal};

#[derive(Clone, Copy)]
pub enum Carrier<'a> {
    Address(&'a Uri),
    Body(&'a Bytes),
}

impl<'a> Carrier<'a> {
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Address(uri) => uri.query().unwrap_or_default().as_bytes(),
            Self::Body(bytes) => bytes,
        }
    }

    pub fn is_get(self) -> bool {
        matches!(self, Self::Address(_))
    }

    pub fn asks_anything(self) -> bool {
        self.parameter("query").or_else(|| self.parameter("extensions")).is_some()
    }

    fn parameter(self, name: &str) -> Option<String> {
        let mut parameters = url::form_urlencoded::parse(self.bytes());
        parameters.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into())
    }

    /// Parses the request. serde_json itself refuses nesting past 128 levels, with an error that says so.
    pub async fn parse(self, app: &App) -> Result<Request, Refusal> {
        let unreadable = |cause: String| Refusal::bad(message!("api-not-a-request", cause = cause));
        match self {
            Self::Address(uri) => {
                // async-graphql takes an empty `variables=` for bad JSON.
                let given = uri
                    .query()
                    .unwrap_or_default()
                    .split('&')
                    .filter(|pair| !matches!(*pair, "variables=" | "extensions="));
                let request = axum::extract::Request::get(format!("/?{}", given.collect::<Vec<_>>().join("&")));
                let request = request.body(Body::empty()).map_err(|cause| unreadable(cause.to_string()))?;
                let parsed = GraphQLRequest::<GraphQLRejection>::from_request(request, &()).await;
                let mut request = parsed.map_err(|rejection| unreadable(rejection.0.to_string()))?.into_inner();
                // async-graphql looks for `operation_name`, which no client sends.
                request.operation_name = self.parameter("operationName");
                Ok(request)
            }
            Self::Body(bytes) if bytes.trim_ascii_start().starts_with(b"[") => Err(Refusal::bad(message!("api-batch"))),
            Self::Body(bytes) => {
                let bytes = bytes.clone();
                let parsed = app.compute_on(bytes.len(), move || serde_json::from_slice(&bytes)).await;
                parsed.map_err(|error| unreadable(error.to_string()))?.map_err(|cause| unreadable(cause.to_string()))
            }
        }
    }
}
