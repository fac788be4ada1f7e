//! The console's two cookies: the session, and the chosen language.

use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};

use crate::features::{App, accounts::sessions::Session};

pub const SESSION: &str = "perene_session";
pub const LANGUAGE: &str = "perene_language";

pub fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    lines
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

pub fn set(app: &App, name: &str, value: &str, seconds: u64, response: impl IntoResponse) -> Response {
    let secure = if app.addresses.public.is_https() { "; Secure" } else { "" };
    let cookie = format!("{name}={value}; Path=/admin; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], response).into_response()
}

pub fn set_session(app: &App, session: &Session, response: impl IntoResponse) -> Response {
    set(app, SESSION, &session.token, app.clock.now().seconds_until(session.expires_at), response)
}
