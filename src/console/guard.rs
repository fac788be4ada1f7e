//! What every request to the console goes through: its origin, its session, its errors and its policy.

use std::sync::Arc;

use askama::Template;
use axum::{
    Extension,
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{
    cookies,
    form::Form,
    session,
    ui::{Ui, render},
};
use crate::{
    domain::{Error, Result, Visit, message},
    features::App,
};

/// Images, sound and video may come from elsewhere, for the preview of an article.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https: data:; \
                      media-src 'self' https:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "console/error.html")]
struct ErrorPage<'a> {
    ui: &'a Ui,
    message: String,
    is_missing: bool,
    /// A form with an article's text in it, which must not be lost with its page.
    writing: Option<Form>,
}

pub async fn guard(
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    request: Request,
    next: Next,
) -> Response {
    let mut ui = Ui::new(app, visit, request.uri(), request.headers());
    let mut sent = Bytes::new();
    let mut response = admit(&mut ui, &mut sent, request, next).await.unwrap_or_else(IntoResponse::into_response);
    if let Some(error) = response.extensions_mut().remove::<Error>() {
        error.log(visit.id);
        let page = ErrorPage {
            ui: &ui,
            message: ui.describe(&error),
            is_missing: matches!(error, Error::NotFound(_)),
            writing: writing(&sent),
        };
        response = (response.status(), render(page)).into_response();
    }
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY)),
        (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}

/// Leaves the form of one of our own pages in `sent`. Another site's is never shown, nor offered to be sent again.
async fn admit(ui: &mut Ui, sent: &mut Bytes, mut request: Request, next: Next) -> Result<Response> {
    if !request.method().is_safe() {
        if !is_same_origin(request.headers()) {
            return Err(Error::Forbidden(message!("other-origin")));
        }
        let (parts, body) = request.into_parts();
        match Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await {
            Ok(bytes) => *sent = bytes,
            Err(rejection) => return Ok(rejection.into_response()),
        }
        request = Request::from_parts(parts, sent.clone().into());
    }
    if let Some(token) = cookies::get(request.headers(), cookies::SESSION).map(String::from) {
        ui.sign_in_with(&token).await?;
    }
    if ui.account.is_none() && !matches!(request.uri().path(), "/admin/sign-in" | "/admin/language") {
        return match writing(sent) {
            Some(_) => Err(Error::Unauthenticated(message!("session-ended"))),
            None => Ok(session::to_sign_in(&request).into_response()),
        };
    }
    request.extensions_mut().insert(ui.clone());
    Ok(next.run(request).await)
}

fn writing(sent: &[u8]) -> Option<Form> {
    Some(Form::parse(sent)).filter(|form| form.given("body").is_some())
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

/// Leaves the page to [`guard`], which knows the language and the account.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (StatusCode::from_u16(self.http_status()).unwrap_or_default(), Extension(self)).into_response()
    }
}
