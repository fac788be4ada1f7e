//! `/{code}`, the short-link redirect, and `/{code}+`, its preview.

pub mod pages;
mod visitors;

use std::{borrow::Cow, sync::Arc};

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use pages::Sent;
use percent_encoding::percent_decode_str;

use super::{Web, body};
use crate::{
    domain::{Result, ShortCode, Visit, utm},
    features::{
        links::{self, Named, ResolvedLink, reports},
        submissions::Submission,
    },
};

const REPORTED: &str = "reported";
/// Room for the longest reason, percent-encoded.
const MAX_FORM_BYTES: usize = 64 * 1024;

pub async fn get(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Response {
    answer(&web, visit, &request.into_parts().0).await
}

pub async fn answer(web: &Web, visit: Visit, request: &Parts) -> Response {
    let (code, is_preview) = read_path(request);
    match follow(web, &code, request).await {
        Ok(Some(link)) if is_preview => {
            let sent = (request.uri.query() == Some(REPORTED)).then(|| Sent { reason: String::new(), outcome: Ok(()) });
            pages::preview(&request.headers, &link, &onward(web, &code, request), sent)
        }
        Ok(Some(link)) => {
            visitors::count_if_person(&web.app, link.link_id, request);
            let no_store = [(header::CACHE_CONTROL, HeaderValue::from_static("no-store"))];
            (StatusCode::FOUND, no_store, [(header::LOCATION, link.destination)]).into_response()
        }
        Ok(None) => pages::not_found(&request.headers),
        Err(error) => pages::failure(&request.headers, error, visit.id),
    }
}

/// Handles the preview page's form for reporting abuse.
pub async fn post(State(web): State<Arc<Web>>, Extension(visit): Extension<Visit>, request: Request) -> Response {
    let (request, form) = request.into_parts();
    let (code, is_preview) = read_path(&request);
    let link = match follow(&web, &code, &request).await {
        Ok(Some(link)) if is_preview => link,
        Ok(_) => return pages::not_found(&request.headers),
        Err(error) => return pages::failure(&request.headers, error, visit.id),
    };
    let form = match body::read(form, MAX_FORM_BYTES).await {
        Ok(form) => form,
        Err(refusal) => return refusal.reply(super::reply::JSON, visit.id).into_response(),
    };
    let field =
        |wanted: &str| url::form_urlencoded::parse(&form).find(|(name, _)| name == wanted).map(|(_, value)| value);
    // Browsers count a line break as one character, and send it as two.
    let reason = field("reason").map(|reason| reason.replace("\r\n", "\n")).unwrap_or_default();
    let submission = field("once").map(|_| Submission::new(request.uri.path(), &form));
    let is_from_our_page = submission.is_some();
    let named = Named { code: &code, domain: Some(domain(&web, &request)).filter(|domain| !domain.is_empty()) };
    let outcome = reports::report(&web.app, visit.client, named, &reason, submission).await;
    match outcome.inspect_err(|error| error.log(visit.id)) {
        Ok(()) if is_from_our_page => Redirect::to(&format!("?{REPORTED}")).into_response(),
        outcome => {
            pages::preview(&request.headers, &link, &onward(&web, &code, &request), Some(Sent { reason, outcome }))
        }
    }
}

/// The code, and whether its preview is asked for.
fn read_path(request: &Parts) -> (Cow<'_, str>, bool) {
    let path = ShortCode::trim_punctuation(request.uri.path().strip_prefix('/').unwrap_or_default());
    let previewed = ["+", "%2B", "%2b"].iter().find_map(|plus| path.strip_suffix(plus));
    (percent_decode_str(previewed.unwrap_or(path)).decode_utf8_lossy(), previewed.is_some())
}

async fn follow(web: &Web, code: &str, request: &Parts) -> Result<Option<ResolvedLink>> {
    let Some(code) = ShortCode::asked(code) else { return Ok(None) };
    let link = links::follow(&web.app, domain(web, request), &code, || pages::wanted(&request.headers)).await?;
    Ok(link.map(|link| match request.uri.query().filter(|_| link.forwards_utm) {
        Some(query) => ResolvedLink { destination: utm::forward(link.destination, query), ..link },
        None => link,
    }))
}

fn domain<'a>(web: &'a Web, request: &Parts) -> &'a str {
    let host = request.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    web.app.addresses.link_domain_of_request(host.unwrap_or_default())
}

/// The link's own path, which the preview's button takes so that its click counts.
fn onward(web: &Web, code: &str, request: &Parts) -> String {
    let whole = web.app.addresses.short_link(domain(web, request), code);
    let path = whole.splitn(4, '/').last().unwrap_or_default();
    request
        .uri
        .query()
        .filter(|&query| query != REPORTED)
        .map_or(format!("/{path}"), |query| format!("/{path}?{query}"))
}
