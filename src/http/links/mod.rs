//! `/{code}`, the short-link redirect, and `/{code}+`, its preview.

mod pages;
mod visitors;

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use pages::Sent;

use super::{Web, body, reply::Reply};
use crate::{
    domain::{Preference, Result, ShortCode, Visit},
    features::links::{self, ResolvedLink, clicks, reports},
};

/// Room for the longest reason, percent-encoded.
const MAX_FORM_BYTES: usize = 64 * 1024;

pub async fn get(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let (code, is_preview) = read_path(&request);
    match follow(&web, code, &request).await {
        Ok(Some(link)) if is_preview => pages::preview(&wanted(&request), &link, None),
        Ok(Some(link)) => {
            if visitors::is_person(&request) {
                clicks::count(&web.app, link.link_id);
            }
            let no_store = [(header::CACHE_CONTROL, HeaderValue::from_static("no-store"))];
            (StatusCode::FOUND, no_store, [(header::LOCATION, link.destination)]).into_response()
        }
        Ok(None) => pages::not_found(&wanted(&request)),
        Err(error) => Reply::failure(error, visit.id).into_response(),
    }
}

/// The preview's form for reporting abuse.
pub async fn post(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Response {
    let (request, form) = request.into_parts();
    let (code, is_preview) = read_path(&request);
    let link = match follow(&web, code, &request).await {
        Ok(Some(link)) if is_preview => link,
        Ok(_) => return pages::not_found(&wanted(&request)),
        Err(error) => return Reply::failure(error, visit.id).into_response(),
    };
    let form = match body::read(form, MAX_FORM_BYTES).await {
        Ok(form) => form,
        Err(refusal) => return refusal.reply(super::reply::JSON, visit.id).into_response(),
    };
    let reason = url::form_urlencoded::parse(&form).find(|(name, _)| name == "reason");
    // Browsers count a line break as one character, and send it as two.
    let reason = reason.map(|(_, reason)| reason.replace("\r\n", "\n")).unwrap_or_default();
    let outcome = reports::report(&web.app, visit.client, code, &reason).await.inspect_err(|error| error.log(visit.id));
    pages::preview(&wanted(&request), &link, Some(Sent { reason, outcome }))
}

/// The code, and whether its preview is asked for.
fn read_path(request: &Parts) -> (&str, bool) {
    let path = ShortCode::trim_punctuation(request.uri.path().strip_prefix('/').unwrap_or_default());
    let previewed = ["+", "%2B", "%2b"].iter().find_map(|plus| path.strip_suffix(plus));
    (previewed.unwrap_or(path), previewed.is_some())
}

async fn follow(web: &Web, code: &str, request: &Parts) -> Result<Option<ResolvedLink>> {
    let Some(code) = ShortCode::asked(code) else { return Ok(None) };
    links::follow(&web.app, &code, || wanted(request)).await
}

fn wanted(request: &Parts) -> Preference {
    Preference::of_header(request.headers.get(header::ACCEPT_LANGUAGE).map(HeaderValue::as_bytes))
}
