//! `POST /api/mcp`: the agents' protocol over streamable HTTP, for an API key.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

use super::{
    Web,
    bearer::{self, Requester},
    body,
    reply::{JSON, Reply},
};
use crate::{
    domain::{Error, Result, message},
    mcp::{self, Answer},
};

pub async fn post(State(web): State<Arc<Web>>, Requester { visit, .. }: Requester, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let answer = async {
        if text(header::ORIGIN.as_str()).is_some_and(|origin| origin != web.app.addresses.public.origin()) {
            return Err(Error::Forbidden(message!("other-origin")));
        } else if !bearer::is_key(&parts.headers) {
            return Err(Error::Unauthenticated(message!("api-needs-key")));
        } else if text("mcp-protocol-version").is_some_and(|version| !mcp::VERSIONS.contains(&version)) {
            return Err(Error::Refused(message!("api-mcp-version", versions = mcp::VERSIONS.join(", "))));
        }
        let body = match body::read(body, web.app.config.max_request_bytes()).await {
            Ok(body) => body,
            Err(refusal) => return Ok(refusal.reply(JSON, visit.id).into_response()),
        };
        // The key is read after the body, so that holding that back keeps no lost rights alive.
        let actor = bearer::authenticate(&web.app, &parts.headers).await?;
        Result::Ok(match mcp::answer(&web.app, actor, visit.id, &body).await {
            Answer::Reply(reply) => Reply::json(StatusCode::OK, JSON, &reply).into_response(),
            Answer::Accepted => StatusCode::ACCEPTED.into_response(),
            Answer::Malformed(reply) => Reply::json(StatusCode::BAD_REQUEST, JSON, &reply).into_response(),
        })
    };
    answer.await.unwrap_or_else(|error| Reply::failure(error, visit.id).into_response())
}
