//! The queue of reports, and blocked hosts.

use askama::Template;
use axum::response::Response;

use super::{form::Form, ui::Ui};
use crate::{
    domain::{Page, Result},
    features::links::{
        self,
        hosts::{self, BlockedHost},
        reports::{self, Report},
    },
};

#[derive(Template)]
#[template(path = "console/moderation.html")]
struct Moderation<'a> {
    ui: &'a Ui,
    form: &'a Form,
    reports: Page<Report>,
    hosts: Page<BlockedHost>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let (app, actor) = (&*ui.app, ui.actor);
    let outcome = match form.get("action") {
        "resolve" => reports::resolve(app, actor, form.get("id")).await.map(drop),
        "off" => links::set_active(app, actor, form.get("code"), false).await.map(drop),
        "unblock" => hosts::unblock(app, actor, form.get("blocked")).await.map(drop),
        _ => hosts::block(app, actor, form.get("host")).await.map(drop),
    };
    match outcome {
        Ok(()) => Ok(ui.done()),
        Err(error) => page(&ui, form.failed(&ui, &error)).await,
    }
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let reports = reports::list(&ui.app, ui.actor, false, ui.page("reports")).await?;
    let hosts = hosts::list(&ui.app, ui.actor, ui.page("hosts")).await?;
    Ok(form.show(Moderation { ui, form: &form, reports, hosts }))
}
