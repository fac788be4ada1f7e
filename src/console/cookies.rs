//! The console's cookies: the session, the chosen language, a sign-in at the provider, and the last action's notice.

use axum::{
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};
use cookie::{Cookie, SameSite, time::Duration};

use crate::features::{App, accounts::sessions::Session};

pub const SESSION: &str = "perene_session";
pub const LANGUAGE: &str = "perene_language";
pub const NOTICE: &str = "perene_notice";

pub const FLOW: &str = "perene_flow";

pub fn get(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().into())
}

pub fn set(app: &App, name: &str, value: &str, seconds: u64, response: &mut Response) {
    let cookie = Cookie::build((name, value))
        .path(if name == FLOW { "/auth" } else { "/admin" })
        .max_age(Duration::seconds(seconds as i64))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.addresses.public.is_https())
        .to_string();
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
