//! Making a link, and the list of links.

use askama::Template;
use axum::response::Response;

use super::{confirm_one_address, in_the_forms_words};
use crate::{
    console::{
        action::{Acted, Done, conclude},
        form::Form,
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Page, Result, message},
    features::links::{self, Filter, Link, LinkStatus, Listing, NewLink},
};

#[derive(Template)]
#[template(path = "console/links/list.html")]
struct List<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Link>,
    count: u64,
}

pub async fn show(ui: Ui) -> Result<Response> {
    let mut form = Form::default();
    form.set("articleId", ui.parameter("article"));
    page(&ui, form).await
}

pub async fn act(ui: Ui, form: Form) -> Result<Response> {
    let acted = create(&ui, &form).await;
    conclude(&ui, form, acted, |form| page(&ui, form)).await
}

async fn create(ui: &Ui, form: &Form) -> Acted {
    let new = NewLink {
        destination: form.given("destination"),
        article_id: picked(ui, form, "articleId").await?.map(|article| article.head.id.to_string()),
        query: form.given("query"),
        code: form.given("code"),
        label: form.given("label"),
        campaign: form.given("campaign"),
        domain: form.given("domain"),
        forward_utm: form.given("forwardUtm").is_some(),
        expires_at: form.future_time("expiresAt", ui.app.clock.now())?.map(|time| time.to_string()),
    };
    confirm_one_address(form, new.destination.as_deref())?;
    let link = links::create(&ui.app, ui.actor, new).await.map_err(in_the_forms_words)?;
    let said = message!("done-link-made", status = ui.link_status(&link.status));
    Ok(Done::new(said).at(ui.link_page(&link, "")))
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    ui.actor.require(Action::MakeLinks)?;
    let listing =
        Listing::new(&ui.app, ui.actor, Filter { text: ui.given("q"), ..Default::default() }, ui.page("after"))?;
    Ok(form.show(List { ui, form: &form, page: listing.page(&ui.app).await?, count: listing.count(&ui.app).await? }))
}
