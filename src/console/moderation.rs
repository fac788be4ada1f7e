//! The queue of reports, and blocked hosts.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude, confirm},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Action, Error, Page, Result, SiteUrl, message},
    features::{
        destinations::hosts::{self, BlockedHost},
        links::{
            self, Named,
            reports::{self, Report},
        },
    },
};

#[derive(Template)]
#[template(path = "console/moderation.html")]
struct Moderation<'a> {
    ui: &'a Ui,
    form: &'a Form,
    resolved: bool,
    reports: Page<(Report, Vec<String>)>,
    hosts: Page<BlockedHost>,
}

impl Moderation<'_> {
    /// Whether a block of this address's host would stop anything. Links to our own articles follow no host.
    fn is_elsewhere(&self, address: &str) -> bool {
        SiteUrl::parse(address).is_some_and(|url| !self.ui.app.addresses.is_on_site(&url))
    }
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
            let link = reports::resolve_with_earlier(app, actor, form.get("id")).await?.link.stored;
            message!("done-resolved", link = format!("{}/{}", link.domain, link.code))
        }
        "off" => {
            let domain = form.given("domain");
            let named = Named { code: form.get("code"), domain: domain.as_deref() };
            let link = links::set_active(app, actor, named, false).await?.stored;
            message!("done-link-off", link = format!("{}/{}", link.domain, link.code))
        }
        "unblock" => match hosts::unblock(app, actor, form.get("blocked")).await {
            Ok(_) | Err(Error::NotFound(_)) => match hosts::blocked_above(app, form.get("blocked")).await? {
                Some(above) => {
                    let said = message!("still-blocked", host = form.get("blocked"), above = above);
                    return Ok(Done::new(said).warning_if(true));
                }
                None => message!("done-unblocked", host = form.get("blocked")),
            },
            Err(error) => return Err(error.into()),
        },
        action => {
            let field = if action == "block-reported" { "reported" } else { "host" };
            let (host, count) = hosts::reach_of_block(app, actor, form.get(field)).await?;
            confirm(form, message!("confirm-block", host = host, count = count))?;
            message!("done-blocked", host = hosts::block(app, actor, host.as_str()).await?.host)
        }
    }))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    ui.actor.require(Action::Moderate)?;
    let resolved = ui.given("resolved").is_some();
    let reports = reports::grouped(&ui.app, ui.actor, resolved, ui.page("reports")).await?;
    let hosts = hosts::list(&ui.app, ui.actor, ui.page("hosts")).await?;
    Ok(form.show(Moderation { ui, form: &form, resolved, reports, hosts }))
}
