//! Reads `Authorization: Bearer`. No other header says who is asking.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};

use super::{Web, reply::Reply};
use crate::{
    domain::{Actor, Error, Result, TokenKind, Visit, message},
    features::{App, accounts::tokens},
};

/// Who is asking. A token that is present but not valid fails the whole request.
#[derive(Clone, Copy)]
pub struct Requester {
    pub actor: Actor,
    pub visit: Visit,
}

impl FromRequestParts<Arc<Web>> for Requester {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, web: &Arc<Web>) -> Result<Self, Reply> {
        let visit = *parts.extensions.get::<Visit>().expect("every request is given a visit");
        Self::of(web, visit, parts).await
    }
}

impl Requester {
    pub async fn of(web: &Web, visit: Visit, parts: &Parts) -> Result<Self, Reply> {
        let actor = match parts.extensions.get::<Actor>() {
            Some(&actor) => actor,
            None => authenticate(&web.app, &parts.headers).await.map_err(|error| Reply::failure(error, visit.id))?,
        };
        Ok(Self { actor, visit })
    }
}

pub async fn authenticate(app: &App, headers: &HeaderMap) -> Result<Actor> {
    match token(headers)? {
        Some(token) => Box::pin(tokens::authenticate(app, token)).await,
        None => Ok(Actor::Anyone),
    }
}

pub fn is_key(headers: &HeaderMap) -> bool {
    token(headers).is_ok_and(|token| token.is_some_and(|token| tokens::is_of_kind(token, TokenKind::Key)))
}

fn token(headers: &HeaderMap) -> Result<Option<&str>> {
    let Some(header) = headers.get(AUTHORIZATION).filter(|header| !header.is_empty()) else { return Ok(None) };
    match header.to_str().ok().and_then(|header| header.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Some(token.trim())),
        // Basic credentials are meant for a proxy in front of us, as on a staging site.
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("basic") => Ok(None),
        _ => Err(Error::Unauthenticated(message!("token-misplaced"))),
    }
}
