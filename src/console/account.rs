//! The viewer's own password and API keys.

use askama::Template;
use axum::response::Response;

use super::{cookies, form::Form, ui::Ui};
use crate::{
    domain::{Error, Problem, Result, message},
    features::accounts::{
        keys::{self, ApiKey},
        sessions,
    },
};

#[derive(Template)]
#[template(path = "console/account.html")]
struct MyAccount<'a> {
    ui: &'a Ui,
    form: &'a Form,
    keys: Vec<ApiKey>,
    secret: Option<String>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default(), None).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    match perform(&ui, &form).await {
        Ok(response) => Ok(response),
        Err(Error::Unauthenticated(_)) => {
            page(&ui, form.failed(&ui, &Problem::invalid(message!("current-password-wrong")).at("current")), None).await
        }
        Err(error) => page(&ui, form.failed(&ui, &error), None).await,
    }
}

async fn perform(ui: &Ui, form: &Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    match form.get("action") {
        "password" => {
            let session =
                sessions::change_password(app, actor, ui.visit.client, form.text("current"), form.get("new")).await?;
            Ok(cookies::set_session(app, &session, ui.done()))
        }
        "revoke" => keys::revoke(app, actor, form.get("id")).await.map(|_| ui.done()),
        _ => page(ui, Form::default(), Some(keys::create(app, actor, form.get("name"), form.role()?).await?.1)).await,
    }
}

async fn page(ui: &Ui, form: Form, secret: Option<String>) -> Result<Response> {
    let id = ui.actor.signed_in()?.id;
    let keys = keys::of_accounts(&ui.app, &[id]).await?.remove(&id).unwrap_or_default();
    Ok(form.show(MyAccount { ui, form: &form, keys, secret }))
}
