//! What every request to the console goes through: its origin, its session, its errors and its policy.

use std::sync::Arc;

use askama::Template;
use axum::{
    Extension,
    body::Bytes,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{
    cookies,
    form::Form,
    notice::Notice,
    once, session,
    ui::{Ui, render},
};
use crate::{
    config::ROOM_FOR_STAFF,
    domain::{Error, Problem, Result, Visit, message},
    features::{App, submissions::Submission},
};

/// The Content-Security-Policy. Images, sound and video may come from other sites, for an article's preview.
fn policy(Ui { app, nonce, .. }: &Ui) -> String {
    let (media, frames) = (app.addresses.media.origin(), app.addresses.preview_origin().unwrap_or("'none'".into()));
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' https: data: {media}; \
         media-src 'self' https: {media}; frame-src {frames}; connect-src 'self'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'"
    )
}

#[derive(Template)]
#[template(path = "console/error.html")]
struct ErrorPage<'a> {
    ui: &'a Ui,
    message: String,
    is_missing: bool,
    needs_sign_in: bool,
    /// A form that may yet go through, and must not be lost with its page.
    kept: Option<Form>,
}

pub async fn guard(
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    request: Request,
    next: Next,
) -> Response {
    let (mut ui, mut sent) = (Ui::new(app, visit, request.uri(), request.headers()), None);
    let mut response = admit(&mut ui, &mut sent, request, next).await.unwrap_or_else(IntoResponse::into_response);
    if let Some(error) = error_in(&mut response) {
        error.log(visit.id);
        let (is_missing, needs_sign_in) = (
            matches!(error, Error::NotFound(_)),
            matches!(error, Error::Unauthenticated(_) | Error::NeedsCode(_))
                || sent.as_ref().is_some_and(|form: &Form| ui.account.is_none() && form.has("sign_in_email")),
        );
        let may_pass = needs_sign_in || error.http_status().is_server_error();
        let kept = sent.filter(|form: &Form| may_pass || form.given("body").is_some());
        let page = ErrorPage { ui: &ui, message: ui.describe(&error), is_missing, needs_sign_in, kept };
        *response.body_mut() = render(page).into_body();
        response.headers_mut().remove(header::CONTENT_LENGTH);
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    }
    let policy = HeaderValue::try_from(policy(&ui)).expect("an origin is ASCII");
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}

/// Puts the posted form in `sent` only if it is from our own page, so another site's is never shown or sent again.
async fn admit(ui: &mut Ui, sent: &mut Option<Form>, mut request: Request, next: Next) -> Result<Response> {
    let signed_in = ui.sign_in_with(cookies::get(request.headers(), cookies::SESSION)).await;
    if request.method().is_safe() {
        return show(ui, request, next, signed_in).await;
    }
    if !is_same_origin(request.headers()) {
        return Err(Error::Forbidden(message!("other-origin")));
    }
    if [super::UPLOAD_PATH, super::XLIFF_PATH].contains(&ui.path.as_str()) {
        signed_in.and(ui.actor.signed_in())?;
        request.extensions_mut().insert(ui.clone());
        return Ok(next.run(request).await);
    }
    let limit = ui.app.config.max_request_bytes() * if ui.actor.is_staff() { ROOM_FOR_STAFF } else { 1 };
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, limit).await else {
        let error = Problem::invalid(message!("form-too-large", max = ui.app.config.max_body_chars)).at("body");
        return Ok((StatusCode::PAYLOAD_TOO_LARGE, error).into_response());
    };
    let form = sent.insert(Form::parse(&body));
    (ui.sent_form, ui.sent_once) = (Some(form.text("form")), form.text("once"));
    signed_in?;
    act(ui, form, Request::from_parts(parts, body.clone().into()), body, next).await
}

async fn show(ui: &mut Ui, mut request: Request, next: Next, signed_in: Result<()>) -> Result<Response> {
    signed_in?;
    if ui.account.is_none() && !session::is_open_to_all(&ui.path) {
        return Ok(session::to_sign_in(ui).into_response());
    }
    ui.notice = Notice::find(request.headers(), &ui.path);
    request.extensions_mut().insert(ui.clone());
    let mut response = next.run(request).await;
    if ui.notice.is_some() {
        cookies::clear(&ui.app, cookies::NOTICE, &mut response);
    }
    Ok(response)
}

async fn act(ui: &mut Ui, form: &Form, mut request: Request, body: Bytes, next: Next) -> Result<Response> {
    let is_open = session::is_open_to_all(&ui.path);
    let submission = form
        .given("once")
        .filter(|_| !is_open || ui.path == "/admin/password")
        .map(|_| Submission::new(&ui.path, &body));
    let mut new_session = None;
    if ui.account.is_none() && !is_open {
        // The form's first submission may itself have ended the session, as a password change does.
        if let Some(submission) = &submission
            && let Some(outcome) = submission.earlier_outcome(&ui.app).await?
        {
            return Ok(once::replay(&outcome));
        }
        new_session = Some(session::sign_in_again(ui, form).await?);
    }
    request.extensions_mut().insert(ui.clone());
    let mut response = match submission {
        Some(submission) => once::run(ui.app.clone(), submission, next.run(request)).await.into_response(),
        None => next.run(request).await,
    };
    if let Some(session) = new_session {
        cookies::set_session(&ui.app, &session, &mut response);
    }
    Ok(response)
}

/// The error in a response: an [`Error`] of ours, or the router's bare refusal of an address or a method.
fn error_in(response: &mut Response) -> Option<Error> {
    let is_page =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    let is_bare = response.status().is_client_error() && !is_page;
    response.extensions_mut().remove().or(is_bare.then_some(Error::NotFound("page")))
}

/// A request with neither header is not a browser's, and so carries nobody's cookie unasked.
fn is_same_origin(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, host)| Some(host) == text("host")),
        (None, None) => true,
    }
}

/// Sets only the status and attaches the error. [`guard`] renders the page, since it knows the language and account.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.http_status(), Extension(self)).into_response()
    }
}
