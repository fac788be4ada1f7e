//! The queue of reports, and blocked hosts.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Action, Error, Page, Result, message},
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
    let acted = perform(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn perform(ui: &Ui, form: &Form) -> Acted {
    let (app, actor) = (&*ui.app, ui.actor);
    Ok(Done::new(match form.get("action") {
        "resolve" => {
            message!("done-resolved", code = reports::resolve(app, actor, form.get("id")).await?.link.stored.code)
        }
        "off" => {
            message!("done-link-off", code = links::set_active(app, actor, form.get("code"), false).await?.stored.code)
        }
        "unblock" => match hosts::unblock(app, actor, form.get("blocked")).await {
            Ok(_) | Err(Error::NotFound(_)) => message!("done-unblocked", host = form.get("blocked")),
            Err(error) => return Err(error.into()),
        },
        _ => message!("done-blocked", host = hosts::block(app, actor, form.get("host")).await?.host),
    }))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    ui.actor.require(Action::Moderate)?;
    let reports = reports::list(&ui.app, ui.actor, false, ui.page("reports")).await?;
    let hosts = hosts::list(&ui.app, ui.actor, ui.page("hosts")).await?;
    Ok(form.show(Moderation { ui, form: &form, reports, hosts }))
}
