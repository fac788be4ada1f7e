//! Webhooks, for admins.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};

use super::{form::Form, ui::Ui};
use crate::{
    domain::{AttemptOutcome, Result, message},
    features::webhooks::{self, Attempt, Webhook},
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
        "test" => match webhooks::test(&ui.app, ui.actor, form.get("id")).await {
            // The attempt itself says how it went.
            Ok(webhook) => return Ok(Redirect::to(&format!("{}#webhook-{}", ui.path, webhook.id)).into_response()),
            Err(error) => Err(error),
        },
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

fn outcome(ui: &Ui, attempt: &Attempt) -> String {
    let status = attempt.status.unwrap_or_default();
    ui.say(&match attempt.outcome {
        AttemptOutcome::Delivered => message!("attempt-delivered", status = status),
        AttemptOutcome::Refused => message!("attempt-refused", status = status),
        AttemptOutcome::NotPublic => message!("attempt-not-public"),
        AttemptOutcome::Untrusted => message!("attempt-untrusted"),
        AttemptOutcome::TimedOut => message!("attempt-timed-out"),
        AttemptOutcome::Unreachable => message!("attempt-unreachable"),
        AttemptOutcome::Interrupted => message!("attempt-interrupted"),
    })
}
