//! Signing in and out, and choosing a language.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use url::{Position, Url};

use super::{cookies, form::Form, ui::Ui};
use crate::{
    domain::{Error, Language, Result, message},
    features::accounts::{
        self,
        sessions::{self, Proof, Session},
    },
};

#[derive(Template)]
#[template(path = "console/sign_in.html")]
struct SignIn<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

impl SignIn<'_> {
    fn back_in_query(&self) -> String {
        url::form_urlencoded::byte_serialize(self.form.get("back").as_bytes()).collect()
    }
}

/// Whether `path` needs no session.
pub fn is_open_to_all(path: &str) -> bool {
    matches!(path, "/admin/sign-in" | "/admin/sign-out" | "/admin/language" | "/admin/password")
        || path.starts_with("/auth/")
}

/// Redirects to the sign-in page, which then leads back to the current page.
pub fn to_sign_in(ui: &Ui) -> Redirect {
    let back: String = url::form_urlencoded::byte_serialize(ui.here.as_bytes()).collect();
    Redirect::to(&if ui.here == "/admin" { "/admin/sign-in".into() } else { format!("/admin/sign-in?back={back}") })
}

pub async fn show(ui: Ui) -> Response {
    let mut form = Form::default();
    form.set("back", ui.parameter("back"));
    form.show(SignIn { ui: &ui, form: &form })
}

pub async fn sign_in(ui: Ui, mut form: Form) -> Response {
    match with_fields(&ui, &form, "").await {
        Ok(session) => welcome(&ui, &session, form.get("back")).await,
        Err(error) => {
            form.fail(&ui, &error);
            form.show(SignIn { ui: &ui, form: &form })
        }
    }
}

/// Signs in with the fields whose names begin with `prefix`.
async fn with_fields(ui: &Ui, form: &Form, prefix: &str) -> Result<Session> {
    let [email, password, code] = ["email", "password", "factor"].map(|name| form.get(&format!("{prefix}{name}")));
    let proof = Proof { email, password: password.into(), code: Some(code), browser_marks: &ui.browser_marks };
    sessions::sign_in(&ui.app, ui.actor, ui.visit.client, proof).await
}

/// Sets the session's cookie and redirects to `page`.
pub async fn welcome(ui: &Ui, session: &Session, page: &str) -> Response {
    accounts::remember_language(&ui.app, session.account.id, ui.language).await.ok();
    let mut response = back(page);
    cookies::set_session(&ui.app, session, &mut response);
    response
}

/// Signs in from the extra fields of a form that is sent again after its session ended, so that it can go on.
pub async fn sign_in_again(ui: &mut Ui, form: &Form) -> Result<Session> {
    form.given("sign_in_email").ok_or(Error::Unauthenticated(message!("session-ended")))?;
    let session = with_fields(ui, form, "sign_in_").await?;
    ui.sign_in_with(Some(session.token.clone())).await.map(|()| session)
}

pub async fn sign_out(ui: Ui) -> Result<Response> {
    match sessions::sign_out(&ui.app, ui.actor).await {
        Ok(()) | Err(Error::Unauthenticated(_)) => {}
        Err(error) => return Err(error),
    }
    let mut response = Redirect::to("/admin/sign-in").into_response();
    cookies::clear(&ui.app, cookies::SESSION, &mut response);
    Ok(response)
}

pub async fn set_language(ui: Ui, form: Form) -> Response {
    let language = Language::of_console().find(|language| language.tag == form.get("language")).unwrap_or(ui.language);
    if let Some(id) = ui.actor.account_id() {
        accounts::remember_language(&ui.app, id, language).await.ok();
    }
    let mut response = back(form.get("back"));
    cookies::set(&ui.app, cookies::LANGUAGE, language.tag, cookies::YEAR_IN_SECONDS, &mut response);
    response
}

/// Redirects to `page` if it is within the console, and otherwise to `/admin`.
fn back(page: &str) -> Response {
    // The path is checked as a browser will resolve it, where `%2e%2e` is `..` and `\` is `/`.
    let rest = page.strip_prefix("/admin/");
    let url = rest.and_then(|rest| Url::parse(&format!("http://console/admin/{rest}")).ok());
    let url = url.filter(|url| url.path().starts_with("/admin/"));
    Redirect::to(url.as_ref().map_or("/admin", |url| &url[Position::BeforePath..])).into_response()
}
