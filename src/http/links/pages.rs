//! The two pages that visitors see. Neither has a script.

use std::borrow::Cow;

use askama::Template;
use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use crate::{
    domain::{Error, Host, Language, Preference, Result},
    features::links::{ResolvedLink, reports::MAX_REASON_CHARS},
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
    reported: bool,
    /// What went wrong with a report, and what was typed.
    problem: Option<(Cow<'static, str>, String)>,
    max_reason_chars: usize,
}

#[derive(Template)]
#[template(path = "http/links/not_found.html")]
struct NotFound {
    language: &'static Language,
}

pub fn preview(wanted: &Preference, link: &ResolvedLink, sent: Option<Sent>) -> Response {
    let language = best_language(wanted);
    let reported = sent.as_ref().is_some_and(|sent| sent.outcome.is_ok());
    let failure = sent.and_then(|sent| Some((sent.outcome.err()?, sent.reason)));
    let status = failure.as_ref().map_or(200, |(error, _)| error.http_status());
    let problem = failure.map(|(error, reason)| match error {
        Error::Invalid(_) => (language.t("visitor-bad-reason"), reason),
        _ => (language.t("visitor-try-later"), reason),
    });
    let host = Host::of_stored(&link.destination).map(|host| host.to_string()).unwrap_or_default();
    let preview = Preview {
        language,
        host,
        destination: &link.destination,
        reported,
        problem,
        max_reason_chars: MAX_REASON_CHARS,
    };
    page(StatusCode::from_u16(status).unwrap_or_default(), preview.to_string())
}

/// The same for every link that does not work, whatever the reason.
pub fn not_found(wanted: &Preference) -> Response {
    page(StatusCode::NOT_FOUND, NotFound { language: best_language(wanted) }.to_string())
}

fn best_language(wanted: &Preference) -> &'static Language {
    Language::best(Language::all(), wanted)
}

fn page(status: StatusCode, html: String) -> Response {
    (status, [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "no-referrer")], Html(html))
        .into_response()
}
