//! Asking for a link to set a password, and the page that the link opens.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Result, message},
    features::accounts::{mail, password_links},
};

#[derive(Template)]
#[template(path = "console/password.html")]
struct Page<'a> {
    ui: &'a Ui,
    form: &'a Form,
    has_link: bool,
    needs_code: bool,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    if let Some(token) = ui.given("token") {
        let session = password_links::reset(&ui.app, &token, form.get("password"), Some(form.get("factor"))).await?;
        return Ok(Done::new(message!("done-password")).with_session(session).at("/admin/account".into()));
    }
    mail::request_reset(&ui.app, ui.actor, ui.visit.client, form.get("email"), Some(ui.language)).await?;
    Ok(Done::new(message!("done-reset-asked")).at("/admin/sign-in".into()))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let needs_code = match ui.given("token") {
        Some(token) => password_links::needs_code(&ui.app, &token).await?,
        None => false,
    };
    Ok(form.show(Page { ui, form: &form, has_link: ui.given("token").is_some(), needs_code }))
}
