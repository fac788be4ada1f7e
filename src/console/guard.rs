//! What every request to the console goes through: its origin, its session, its errors and its policy.

use std::sync::Arc;

use askama::Template;
use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};

use super::{
    session,
    ui::{Ui, render},
};
use crate::{
    domain::{Error, Result, Visit},
    features::App,
};

/// Images may come from elsewhere, for the preview of an article.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https: data:; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "console/error.html")]
struct ErrorPage<'a> {
    ui: &'a Ui,
    message: String,
}

pub async fn guard(
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    request: Request,
    next: Next,
) -> Response {
    let mut ui = Ui::new(app, visit, request.uri(), request.headers());
    let mut response = admit(&mut ui, request, next).await.unwrap_or_else(IntoResponse::into_response);
    if let Some(error) = response.extensions_mut().remove::<Error>() {
        error.log(visit.id);
        response = (response.status(), render(ErrorPage { ui: &ui, message: ui.describe(&error) })).into_response();
    }
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY)),
        (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}

async fn admit(ui: &mut Ui, mut request: Request, next: Next) -> Result<Response> {
    if !request.method().is_safe() && !is_same_origin(request.headers()) {
        return Err(Error::Forbidden("This form was sent from another site."));
    }
    if let Some(token) = session::cookie(request.headers(), session::COOKIE).map(String::from) {
        ui.sign_in_with(&token).await?;
    }
    if ui.account.is_none() && !matches!(request.uri().path(), "/admin/sign-in" | "/admin/language") {
        return Ok(Redirect::to("/admin/sign-in").into_response());
    }
    request.extensions_mut().insert(ui.clone());
    Ok(next.run(request).await)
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
