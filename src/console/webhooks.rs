//! Webhooks, for admins.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude, confirm},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{AttemptOutcome, Error, Result, message},
    features::webhooks::{self, Attempt, Webhook},
};

#[derive(Template)]
#[template(path = "console/webhooks.html")]
struct Webhooks<'a> {
    ui: &'a Ui,
    form: &'a Form,
    webhooks: Vec<Webhook>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor) = (&*ui.app, ui.actor);
    Ok(match form.get("action") {
        "test" => {
            let webhook = webhooks::test(app, actor, form.get("id")).await?;
            let attempt = webhook.attempts.first().ok_or(Error::NotFound("attempt"))?;
            Done::new(message!("done-test", outcome = outcome(ui, attempt))).warning_if(attempt.error.is_some())
        }
        "delete" => {
            let webhook =
                webhooks::list(app, actor).await?.into_iter().find(|one| one.id.to_string() == form.get("id"));
            confirm(form, message!("ask-delete-webhook", url = webhook.ok_or(Error::NotFound("webhook"))?.url))?;
            webhooks::delete(app, actor, form.get("id")).await?;
            Done::new(message!("done-webhook-deleted"))
        }
        _ => Done::new(message!("done-webhook")).with_secret(webhooks::create(app, actor, form.get("url")).await?.1),
    })
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    Ok(form.show(Webhooks { ui, form: &form, webhooks: webhooks::list(&ui.app, ui.actor).await? }))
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
