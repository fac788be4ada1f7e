//! One link: its address, its QR code and its clicks.

use askama::Template;
use axum::{
    extract::Path,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};

use crate::{
    console::{
        activity::History,
        articles::{picked, recent},
        form::Form,
        ui::Ui,
    },
    domain::{Error, Problem, Result, Time},
    features::{
        articles::Article,
        links::{self, Link, LinkChanges, LinkStatus, clicks},
    },
};

const CHART_DAYS: i32 = 30;
const CHART_HEIGHT: i64 = 100;

#[derive(Template)]
#[template(path = "console/links/detail.html")]
struct Detail<'a> {
    ui: &'a Ui,
    form: &'a Form,
    short_url: String,
    link: Link,
    bars: Vec<Bar>,
    most: i64,
    history: History,
    articles: Vec<Article>,
}

struct Bar {
    date: String,
    clicks: i64,
    height: i64,
}

pub async fn show(ui: Ui, Path(code): Path<String>) -> Result<Response> {
    page(&ui, &code, Form::default()).await
}

pub async fn act(ui: Ui, Path(code): Path<String>, form: Form) -> Result<Response> {
    let outcome = match form.get("action") {
        "follow" => follow_article(&ui, &code, &form).await,
        switch @ ("on" | "off") => links::set_active(&ui.app, ui.actor, &code, switch == "on").await,
        "never-expire" => {
            links::update(&ui.app, ui.actor, &code, LinkChanges { expires_at: Some(None), ..Default::default() }).await
        }
        _ => {
            let changes = LinkChanges {
                destination: form.changed("destination"),
                label: Some(form.given("label")),
                expires_at: form.time("expiresAt").map(Some),
                ..Default::default()
            };
            links::update(&ui.app, ui.actor, &code, changes).await
        }
    };
    match outcome {
        Ok(_) => Ok(ui.done()),
        Err(error) => page(&ui, &code, form.failed(&ui, &error)).await,
    }
}

async fn follow_article(ui: &Ui, code: &str, form: &Form) -> Result<Link> {
    let id = picked(ui, form, "articleId").await?.ok_or(Problem::required().at("articleId"))?;
    links::update(&ui.app, ui.actor, code, LinkChanges { article_id: Some(id), ..Default::default() }).await
}

pub async fn qr(ui: Ui, Path(code): Path<String>) -> Result<Response> {
    Ok(([(CONTENT_TYPE, "image/svg+xml")], links::qr_svg(&ui.app, &find(&ui, &code).await?).await?).into_response())
}

async fn page(ui: &Ui, code: &str, mut form: Form) -> Result<Response> {
    let link = find(ui, code).await?;
    form.fill_shown("destination", &link.destination);
    form.fill("label", link.stored.label.as_deref().unwrap_or_default());
    let rows = clicks::recent(&ui.app, &[link.stored.id]).await?.remove(&link.stored.id).unwrap_or_default();
    let days = clicks::daily(&ui.app, &rows, CHART_DAYS)?;
    let most = days.iter().map(|&(_, clicks)| clicks).max().unwrap_or(0);
    // A day without clicks keeps a sliver, so that the days can be counted.
    let bar = |(day, clicks): (Time, i64)| Bar {
        date: day.utc().date_naive().to_string(),
        clicks,
        height: 1 + clicks * (CHART_HEIGHT - 1) / most.max(1),
    };
    let (short_url, bars) = (ui.app.addresses.short_link(&link.stored.code), days.into_iter().map(bar).collect());
    let history = History::of_link(ui, link.stored.id).await?;
    Ok(form.show(Detail { ui, form: &form, history, short_url, link, bars, most, articles: recent(ui).await? }))
}

async fn find(ui: &Ui, code: &str) -> Result<Link> {
    links::by_code(&ui.app, ui.actor, code).await?.ok_or(Error::NotFound("short link"))
}
