//! The model, for admins. What a change would do is shown before it is applied.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Done, conclude},
    form::{Form, digest},
    ui::Ui,
};
use crate::{
    domain::{Action, Error, Result, message, model::Change},
    features::remodelling::{self, Options},
};

#[derive(Template)]
#[template(path = "console/model.html")]
struct Page<'a> {
    ui: &'a Ui,
    form: &'a Form,
    /// What the model in the form would change, once that was asked.
    changes: Option<Vec<Change>>,
    /// The stored model, where a colleague has changed it meanwhile.
    rival: Option<String>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default(), None).await
}

pub async fn act(ui: Ui, mut form: Form) -> Result<Response> {
    // A model is applied only as it was when its changes were shown.
    let was_shown = form.get("action") == "apply" && form.get("checked") == digest(form.get("sdl"));
    let options = Options {
        dry_run: !was_shown,
        allow_breaking: form.given("breaking").is_some(),
        expected_version: form.get("version").parse().ok(),
    };
    let acted = match remodelling::set(&ui.app, ui.actor, form.get("sdl"), options).await {
        Ok(changes) if !was_shown && !changes.is_empty() => {
            form.set("checked", digest(form.get("sdl")));
            return page(&ui, form, Some(changes)).await;
        }
        Ok(changes) => Ok(Done::unless_unchanged(!changes.is_empty(), message!("done-model"))),
        Err(error @ Error::Forbidden(_)) => return Err(error),
        Err(error) => Err(error.into()),
    };
    conclude(&ui, form, acted, |form| page(&ui, form, None)).await
}

async fn page(ui: &Ui, mut form: Form, changes: Option<Vec<Change>>) -> Result<Response> {
    ui.actor.require(Action::SetModel)?;
    let model = ui.app.model();
    let rival = form.error("version").map(|_| model.sdl.clone());
    if rival.is_some() || !form.has("version") {
        form.set("version", model.version);
    }
    form.fill("sdl", &model.sdl);
    Ok(form.show(Page { ui, form: &form, changes, rival }))
}
