//! Webhooks, for admins.

use askama::Template;
use axum::response::Response;

use super::{form::Form, ui::Ui};
use crate::{
    domain::Result,
    features::webhooks::{self, Webhook},
};

#[derive(Template)]
#[template(path = "console/webhooks.html")]
struct Webhooks<'a> {
    ui: &'a Ui,
    form: &'a Form,
    webhooks: Vec<Webhook>,
    secret: Option<String>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default(), None).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let outcome = match form.get("action") {
        "delete" => webhooks::delete(&ui.app, ui.actor, form.get("id")).await.map(|_| None),
        _ => webhooks::create(&ui.app, ui.actor, form.get("url")).await.map(|(_, secret)| Some(secret)),
    };
    match outcome {
        Ok(None) => Ok(ui.done()),
        Ok(secret) => page(&ui, Form::default(), secret).await,
        Err(error) => page(&ui, form.failed(&ui, &error), None).await,
    }
}

async fn page(ui: &Ui, form: Form, secret: Option<String>) -> Result<Response> {
    Ok(form.show(Webhooks { ui, form: &form, webhooks: webhooks::list(&ui.app, ui.actor).await?, secret }))
}
