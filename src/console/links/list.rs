//! Making a link, and the list of links.

use askama::Template;
use axum::response::Response;

use crate::{
    console::{
        action::{Acted, Done, conclude},
        form::Form,
        picker::picked,
        ui::Ui,
    },
    domain::{Action, Error, Page, Problem, ProblemKind, Result, message},
    features::links::{self, Filter, Link, LinkStatus, Listing, NewLink},
};

#[derive(Template)]
#[template(path = "console/links/list.html")]
struct List<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Link>,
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
        expires_at: form.future_time("expiresAt", ui.app.clock.now())?.map(|time| time.to_string()),
    };
    let link = links::create(&ui.app, ui.actor, new).await.map_err(in_the_forms_words)?;
    let said = message!("done-link-made", status = ui.link_status(&link.status));
    Ok(Done::new(said).at(format!("/admin/links/{}", link.stored.code)))
}

fn in_the_forms_words(error: Error) -> Error {
    match &error {
        Error::Invalid(fields) if matches!(&fields[..], [bad] if bad.problem.kind == ProblemKind::Required) => {
            Problem::invalid(message!("destination-or-article")).at("destination")
        }
        _ => error,
    }
}

async fn page(ui: &Ui, form: Form) -> Result<Response> {
    ui.actor.require(Action::MakeLinks)?;
    // People paste the whole short address.
    let text = ui.given("q").map(|text| text.trim_start_matches(&ui.app.addresses.short_link("")).into());
    let page = Listing::new(ui.actor, Filter { text, ..Default::default() }, ui.page("after"))?.page(&ui.app).await?;
    Ok(form.show(List { ui, form: &form, page }))
}
