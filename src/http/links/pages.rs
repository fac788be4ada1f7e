//! The pages that visitors see. None has a script.

use std::borrow::Cow;

use askama::Template;
use axum::{
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use crate::{
    domain::{Error, Host, Language, Preference, RequestId, Result},
    features::links::ResolvedLink,
    http::reply::Reply,
};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

/// A report that was just sent.
pub struct Sent {
    pub reason: String,
    pub outcome: Result<()>,
}

#[derive(Template)]
#[template(path = "http/links/preview.html")]
struct Preview<'a> {
    language: &'static Language,
    host: String,
    destination: &'a str,
    onward: &'a str,
    reported: bool,
    /// What went wrong with a report, and what was typed.
    problem: Option<(Cow<'static, str>, String)>,
}

#[derive(Template)]
#[template(path = "http/links/notice.html")]
struct Notice {
    language: &'static Language,
    heading: Cow<'static, str>,
    advice: Cow<'static, str>,
}

pub fn preview(request: &HeaderMap, link: &ResolvedLink, onward: &str, sent: Option<Sent>) -> Response {
    let language = best_language(request);
    let reported = sent.as_ref().is_some_and(|sent| sent.outcome.is_ok());
    let failure = sent.and_then(|sent| Some((sent.outcome.err()?, sent.reason)));
    let status = failure.as_ref().map_or(StatusCode::OK, |(error, _)| error.http_status());
    let problem = failure.map(|(error, reason)| match error {
        Error::Invalid(_) => (language.t("visitor-bad-reason"), reason),
        _ => (language.t("visitor-try-later"), reason),
    });
    let host = Host::of_stored(&link.destination).map(|host| host.to_string()).unwrap_or_default();
    let preview = Preview { language, host, destination: &link.destination, onward, reported, problem };
    page(status, preview.to_string())
}

/// The 404 page, which is the same for every link that does not work, whatever the reason.
pub fn not_found(request: &HeaderMap) -> Response {
    let language = best_language(request);
    let notice =
        Notice { language, heading: language.t("visitor-not-found"), advice: language.t("visitor-not-found-advice") };
    page(StatusCode::NOT_FOUND, notice.to_string())
}

/// An error as a page for a browser, and as JSON for anyone else.
pub fn failure(request: &HeaderMap, error: Error, id: RequestId) -> Response {
    let is_limited = matches!(error, Error::RateLimited { .. });
    let mut response = Reply::failure(error, id).into_response();
    if request.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html")) {
        let language = best_language(request);
        let heading = if is_limited { language.t("visitor-too-many") } else { language.t("visitor-unavailable") };
        let (own, body) =
            page(response.status(), Notice { language, heading, advice: language.t("visitor-wait") }.to_string())
                .into_parts();
        response.headers_mut().extend(own.headers);
        *response.body_mut() = body;
    }
    response
}

pub fn wanted(request: &HeaderMap) -> Preference {
    Preference::of_header(request.get(header::ACCEPT_LANGUAGE).map(HeaderValue::as_bytes))
}

pub fn best_language(request: &HeaderMap) -> &'static Language {
    wanted(request).language(Language::all())
}

fn page(status: StatusCode, html: String) -> Response {
    (status, [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "no-referrer")], Html(html))
        .into_response()
}
