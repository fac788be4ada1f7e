//! Signing in and out, and choosing a language.

use askama::Template;
use axum::response::{Redirect, Response};
use url::{Position, Url};

use super::{cookies, form::Form, ui::Ui};
use crate::{
    domain::{Language, Result},
    features::accounts::sessions,
};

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
    match sessions::sign_in(&ui.app, ui.actor, ui.visit.client, form.get("email"), form.text("password")).await {
        Ok(session) => cookies::set_session(&ui.app, &session, back(&form)),
        Err(error) => {
            form.fail(&ui, &error);
            form.show(SignIn { ui: &ui, form: &form })
        }
    }
}

pub async fn sign_out(ui: Ui) -> Result<Response> {
    sessions::sign_out(&ui.app, ui.actor).await?;
    Ok(cookies::set(&ui.app, cookies::SESSION, "", 0, Redirect::to("/admin/sign-in")))
}

pub async fn set_language(ui: Ui, form: Form) -> Response {
    let language = Language::of_console().find(|language| language.tag == form.get("language")).unwrap_or(ui.language);
    cookies::set(&ui.app, cookies::LANGUAGE, language.tag, YEAR_IN_SECONDS, back(&form))
}

/// To the page that the form names, if that is the console's.
fn back(form: &Form) -> Redirect {
    // Judged as a browser will read it, for which `%2e%2e` and `\` are steps too.
    let url = form
        .get("back")
        .strip_prefix("/admin/")
        .and_then(|rest| Url::parse(&format!("http://console/admin/{rest}")).ok());
    let url = url.filter(|url| url.path().starts_with("/admin/"));
    Redirect::to(url.as_ref().map_or("/admin", |url| &url[Position::BeforePath..]))
}
