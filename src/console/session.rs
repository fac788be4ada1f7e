//! Signing in and out, and the console's two cookies.

use askama::Template;
use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
};

use super::{form::Form, ui::Ui, words::LANGUAGES};
use crate::{
    domain::Result,
    features::accounts::sessions::{self, Session},
};

pub const COOKIE: &str = "perene_session";
pub const LANGUAGE_COOKIE: &str = "perene_language";
const YEAR_IN_SECONDS: u64 = 365 * 24 * 60 * 60;

#[derive(Template)]
#[template(path = "console/sign_in.html")]
struct SignIn<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

/// Someone who followed a link to one article or short link comes back to it.
pub fn to_sign_in(request: &axum::extract::Request) -> Redirect {
    let path = request.uri().path();
    if request.method().is_safe() && path.matches('/').count() > 2 {
        let back: String = url::form_urlencoded::byte_serialize(path.as_bytes()).collect();
        return Redirect::to(&format!("/admin/sign-in?back={back}"));
    }
    Redirect::to("/admin/sign-in")
}

pub async fn show(ui: Ui) -> Response {
    let mut form = Form::default();
    form.set("back", ui.parameter("back"));
    form.show(SignIn { ui: &ui, form: &form })
}

pub async fn sign_in(ui: Ui, mut form: Form) -> Response {
    match sessions::sign_in(&ui.app, ui.visit.client, form.get("email"), form.text("password")).await {
        Ok(session) => with_session(&ui, &session, back(&form)),
        Err(error) => {
            form.fail(&ui, &error);
            form.show(SignIn { ui: &ui, form: &form })
        }
    }
}

pub async fn sign_out(ui: Ui) -> Result<Response> {
    sessions::sign_out(&ui.app, ui.actor).await?;
    Ok(with_cookie(&ui, COOKIE, "", 0, Redirect::to("/admin/sign-in")))
}

pub async fn set_language(ui: Ui, form: Form) -> Response {
    let language = LANGUAGES.into_iter().find(|&language| language == form.get("language")).unwrap_or(ui.language);
    with_cookie(&ui, LANGUAGE_COOKIE, language, YEAR_IN_SECONDS, back(&form))
}

/// To the page that the form names, if that is the console's.
fn back(form: &Form) -> Redirect {
    let path = form.get("back");
    let is_ours =
        path.starts_with("/admin/") && !path.contains("..") && path.bytes().all(|byte| byte.is_ascii_graphic());
    Redirect::to(if is_ours { path } else { "/admin" })
}

pub fn with_session(ui: &Ui, session: &Session, response: impl IntoResponse) -> Response {
    with_cookie(ui, COOKIE, &session.token, ui.app.clock.now().seconds_until(session.expires_at), response)
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    lines
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

fn with_cookie(ui: &Ui, name: &str, value: &str, seconds: u64, response: impl IntoResponse) -> Response {
    let secure = if ui.app.addresses.public.is_https() { "; Secure" } else { "" };
    let cookie = format!("{name}={value}; Path=/admin; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], response).into_response()
}
