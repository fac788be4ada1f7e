//! Setting up the viewer's second factor, and removing it.

use askama::Template;
use axum::response::Response;
use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Error, Problem, Result, message},
    features::accounts::{
        Account,
        second_factor::{self, Setup},
    },
};

#[derive(Template)]
#[template(path = "console/second_factor.html")]
struct Page<'a> {
    ui: &'a Ui,
    form: &'a Form,
    account: &'a Account,
    /// The secret that waits for its first code, and its QR code in base 64.
    setup: Option<(String, String)>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor, code) = (&*ui.app, ui.actor, form.get("factor"));
    Ok(match form.get("action") {
        "confirm" => {
            let codes = second_factor::confirm(app, actor, code).await.map_err(|error| error.about("factor"))?;
            Done::new(message!("done-factor")).with_secret(codes.join("\n"))
        }
        "remove" => {
            let id = actor.signed_in()?.id.to_string();
            second_factor::remove(app, actor, &id, Some(code)).await.map_err(|error| error.about("factor"))?;
            Done::new(message!("done-factor-removed"))
        }
        _ => match second_factor::begin(app, actor, ui.visit.client, form.text("current")).await {
            Err(Error::Unauthenticated(_)) => {
                return Err(Problem::invalid(message!("current-password-wrong")).at("current").into());
            }
            setup => Done::new(message!("done-factor-begun")).with_secret(setup?.secret),
        },
    })
}

/// The secret comes with the notice or the form, and never from the database, so seeing it takes the password.
async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let account = ui.account.as_ref().ok_or(Error::NotFound("account"))?;
    let secret = form
        .given("secret")
        .or_else(|| ui.notice.as_ref()?.secret.clone())
        .filter(|own| !account.has_second_factor && own.len() < 100);
    let setup = secret.map(|own| Setup::of(&ui.app, &account.email, own)).transpose()?;
    Ok(form.show(Page { ui, form: &form, account, setup: setup.map(|own| (own.secret, STANDARD.encode(own.qr_svg))) }))
}
