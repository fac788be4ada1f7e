//! The console's cookies: the session, the chosen language, a sign-in at the provider, known accounts, and the
//! last action's notice.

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

/// Followed by an account's id.
const KNOWN: &str = "perene_known_";
pub const YEAR_IN_SECONDS: u64 = 365 * 24 * 60 * 60;

pub fn get(headers: &HeaderMap, name: &str) -> Option<String> {
    all(headers).find(|cookie| cookie.name() == name).map(|cookie| cookie.value().into())
}

/// The marks of the accounts that this browser has signed in to.
pub fn browser_marks(headers: &HeaderMap) -> Vec<String> {
    all(headers).filter(|cookie| cookie.name().starts_with(KNOWN)).map(|cookie| cookie.value().into()).collect()
}

fn all(headers: &HeaderMap) -> impl Iterator<Item = Cookie<'_>> {
    let lines = headers.get_all(header::COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines.flat_map(Cookie::split_parse).flatten()
}

pub fn set(app: &App, name: &str, value: &str, seconds: u64, response: &mut Response) {
    let paths = match name {
        FLOW => &["/auth"][..],
        LANGUAGE => &["/admin", "/auth"],
        _ => &["/admin"],
    };
    for &path in paths {
        let cookie = Cookie::build((name, value))
            .path(path)
            .max_age(Duration::seconds(seconds as i64))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(app.addresses.public.is_https());
        if let Ok(cookie) = HeaderValue::try_from(cookie.to_string()) {
            response.headers_mut().append(header::SET_COOKIE, cookie);
        }
    }
}

pub fn clear(app: &App, name: &str, response: &mut Response) {
    set(app, name, "", 0, response);
}

pub fn set_session(app: &App, session: &Session, response: &mut Response) {
    set(app, SESSION, &session.token, app.clock.now().seconds_until(session.expires_at), response);
    if let Some(mark) = &session.browser_mark {
        set(app, &format!("{KNOWN}{}", session.account.id), mark, YEAR_IN_SECONDS, response);
    }
}
