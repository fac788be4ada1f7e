//! The links that lead nowhere, and the addresses that are the front end's own.

use askama::Template;
use axum::response::Response;

use super::{
    action::{Acted, Done, conclude},
    form::Form,
    ui::Ui,
};
use crate::{
    domain::{Action, Page, Result, SiteUrl, message, site_url::decode},
    features::addresses::text_links::{self, BrokenLink, front_end},
};

#[derive(Template)]
#[template(path = "console/broken_links.html")]
struct BrokenLinks<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<BrokenLink>,
    marked: Vec<SiteUrl>,
}

impl BrokenLinks<'_> {
    /// The path that a link leads to, unless it is to a file.
    fn path(&self, link: &BrokenLink) -> Option<String> {
        let url = SiteUrl::of_link(&link.article.text.url(&self.ui.app), &link.href)?;
        crate::domain::media::mentions(&url.path).next().is_none().then(|| url.path.clone())
    }

    fn readable(&self, url: &SiteUrl) -> String {
        decode(&url.to_string())
    }
}

pub async fn show(ui: Ui) -> Result<Response> {
    page(&ui, Form::default()).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = mark(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn mark(ui: &Ui, form: &Form) -> Acted {
    let is_own = form.get("action") != "unmark";
    let address = decode(&front_end::mark(&ui.app, ui.actor, form.get("address"), is_own).await?);
    Ok(Done::new(if is_own {
        message!("done-marked", address = address)
    } else {
        message!("done-unmarked", address = address)
    }))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    let page = text_links::broken_links(&ui.app, ui.actor, ui.page("after")).await?;
    Ok(form.show(BrokenLinks { ui, form: &form, page, marked: front_end::list(&ui.app, ui.actor).await? }))
}
