//! Making a link, and the list of links.

use askama::Template;
use axum::response::Response;

use crate::{
    console::{
        articles::{picked, recent},
        form::Form,
        ui::{Ui, done_at},
    },
    domain::{Action, Error, Page, Problem, ProblemKind, Result, message},
    features::{
        articles::Article,
        links::{self, Filter, Link, LinkStatus, Listing, NewLink},
    },
};

#[derive(Template)]
#[template(path = "console/links/list.html")]
struct List<'a> {
    ui: &'a Ui,
    form: &'a Form,
    page: Page<Link>,
    articles: Vec<Article>,
}

pub async fn show(ui: Ui) -> Result<Response> {
    let mut form = Form::default();
    form.set("articleId", ui.parameter("article"));
    page(&ui, form).await
}

pub async fn create(ui: Ui, form: Form) -> Result<Response> {
    let create = async {
        let new = NewLink {
            destination: form.given("destination"),
            article_id: picked(&ui, &form, "articleId").await?,
            query: form.given("query"),
            code: form.given("code"),
            label: form.given("label"),
            expires_at: form.time("expiresAt"),
        };
        links::create(&ui.app, ui.actor, new).await
    };
    match create.await {
        Ok(link) => Ok(done_at(&format!("/admin/links/{}", link.stored.code))),
        Err(error) => page(&ui, form.failed(&ui, &in_the_forms_words(error))).await,
    }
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
    Ok(form.show(List { ui, form: &form, page, articles: recent(ui).await? }))
}
