//! The console's cookies: the session, the chosen language, a sign-in at the provider, and what the last action has to say.

use axum::{
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};

use crate::features::{App, accounts::sessions::Session};

pub const SESSION: &str = "perene_session";
pub const LANGUAGE: &str = "perene_language";
pub const NOTICE: &str = "perene_notice";

pub const FLOW: &str = "perene_flow";

pub fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    lines
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

pub fn set(app: &App, name: &str, value: &str, seconds: u64, response: &mut Response) {
    let secure = if app.addresses.public.is_https() { "; Secure" } else { "" };
    let path = if name == FLOW { "/auth" } else { "/admin" };
    let cookie = format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    if let Ok(cookie) = HeaderValue::try_from(cookie) {
        response.headers_mut().append(header::SET_COOKIE, cookie);
    }
}

pub fn clear(app: &App, name: &str, response: &mut Response) {
    set(app, name, "", 0, response);
}

pub fn set_session(app: &App, session: &Session, response: &mut Response) {
    set(app, SESSION, &session.token, app.clock.now().seconds_until(session.expires_at), response);
}
